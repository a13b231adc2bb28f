"""A player's turns, waiting for their ticks."""

from collections import deque

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction

MAX_QUEUED_TURNS = 3


class TurnQueue:
    """Plays one turn a tick, so that two quick keys make a U-turn and not a reversal."""

    def __init__(self) -> None:
        self._turns: deque[Direction] = deque()

    @property
    def next(self) -> Direction | None:
        return self._turns[0] if self._turns else None

    def push(self, board: Board, seat: int, turn: Direction) -> bool:
        """Queue the turn, unless it repeats or reverses the one before, or the queue is full."""
        snake = board.snakes[seat]
        if self._turns:
            last = self._turns[-1]
            reverses = snake.length > 1 and turn == last.opposite
        else:
            last = snake.heading
            reverses = board.is_reversal(seat, turn)
        if turn == last or reverses or len(self._turns) == MAX_QUEUED_TURNS:
            return False
        self._turns.append(turn)
        return True

    def pop(self, heading: Direction) -> Direction:
        """The move for this tick: the oldest turn, or straight on."""
        return self._turns.popleft() if self._turns else heading

    def clear(self) -> None:
        self._turns.clear()
