"""A player's turns, waiting for their ticks."""

from msgspec import Struct, field

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction

MAX_QUEUED_TURNS = 3


class TurnQueue(Struct):
    """Plays one turn a tick, so that two quick keys make a U-turn and not a reversal."""

    waiting: list[Direction] = field(default_factory=list)

    @property
    def next(self) -> Direction | None:
        return self.waiting[0] if self.waiting else None

    def push(self, board: Board, seat: int, turn: Direction) -> bool:
        """Queue the turn, unless it repeats or reverses the one before, or the queue is full."""
        snake = board.snakes[seat]
        if self.waiting:
            last = self.waiting[-1]
            reverses = snake.length > 1 and turn == last.opposite
        else:
            last = snake.heading
            reverses = board.is_reversal(seat, turn)
        if turn == last or reverses or len(self.waiting) == MAX_QUEUED_TURNS:
            return False
        self.waiting.append(turn)
        return True

    def pop(self, heading: Direction) -> Direction:
        """The move for this tick: the oldest turn, or straight on."""
        return self.waiting.pop(0) if self.waiting else heading

    def clear(self) -> None:
        self.waiting.clear()
