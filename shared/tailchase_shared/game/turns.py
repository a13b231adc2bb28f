"""A player's turns, waiting for their ticks."""

from typing import NamedTuple

from msgspec import Struct, field

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction

MAX_QUEUED_TURNS = 3


class QueuedTurn(NamedTuple):
    direction: Direction
    # The board's tick once this move has been played.
    tick: int


class TurnQueue(Struct):
    """Plays one turn a tick, so that two quick keys make a U-turn and not a reversal.

    A turn is played on the tick that it asks for or, if that has passed or is taken, on the first
    free one after it.
    """

    waiting: list[QueuedTurn] = field(default_factory=list)

    @property
    def next(self) -> Direction | None:
        return self.waiting[0].direction if self.waiting else None

    def push(self, board: Board, seat: int, turn: Direction, tick: int | None = None) -> bool:
        """Queue the turn, unless it repeats or reverses the one before, or would have to wait
        behind `MAX_QUEUED_TURNS` others."""
        snake, wanted = board.snakes[seat], max(tick or 0, board.tick + 1)
        if self.waiting:
            last, free = self.waiting[-1].direction, self.waiting[-1].tick + 1
            reverses = snake.length > 1 and turn == last.opposite
        else:
            last, free = snake.heading, wanted
            reverses = board.is_reversal(seat, turn)
        if turn == last or reverses or free - wanted >= MAX_QUEUED_TURNS:
            return False
        self.waiting.append(QueuedTurn(turn, max(wanted, free)))
        return True

    def pop(self, board: Board, seat: int) -> Direction:
        """The move for the board's next tick: the turn that is due, or straight on."""
        if self.waiting and self.waiting[0].tick <= board.tick + 1:
            return self.waiting.pop(0).direction
        return board.snakes[seat].heading

    def clear(self) -> None:
        self.waiting.clear()
