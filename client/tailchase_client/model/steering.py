"""A player's turns that the server has not played yet."""

from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Death, Diff
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.turns import QueuedTurn, TurnQueue

# A late turn is named as the cause of a death this many ticks after it was played.
_BLAME_TICKS = 3
_CRASHES = (Cause.WALL, Cause.SELF, Cause.BODY, Cause.HEAD_ON)


class Steering:
    """A copy of the server's queue for one seat, kept right by the moves that the server plays.

    A turn that misses its tick is expected on the next, until it is played or given up.
    """

    def __init__(self, seat: int) -> None:
        self._seat = seat
        self._queue = TurnQueue()
        # The tick that each waiting turn was first meant for.
        self._meant: list[int] = []
        self._played_late: int | None = None
        self.died_late = False

    @property
    def waiting(self) -> list[QueuedTurn]:
        return self._queue.waiting

    def press(self, board: Board, turn: Direction, tick: int) -> int | None:
        """Queue a turn for `tick` or the first free tick after it, and return which. None means
        that the server would drop it."""
        if not self._queue.push(board, self._seat, turn, tick):
            return None
        self._meant.append(self.waiting[-1].tick)
        return self._meant[-1]

    def aim(self, board: Board, turn: Direction) -> None:
        """During the countdown, each key replaces the one before."""
        if not board.is_reversal(self._seat, turn):
            self._drop(len(self.waiting))
            self.press(board, turn, board.tick + 1)

    def confirm(self, board: Board, diff: Diff, patience: int) -> None:
        """Note a diff that the board has just applied. Turns are given up once the first is
        `patience` ticks late."""
        for death in diff.deaths:
            if death.seat == self._seat:
                self.died_late = death.cause in _CRASHES and self._was_late(board, death)
                self._drop(len(self.waiting))
        if not self.waiting:
            return
        if diff.moves[self._seat] == self.waiting[0].direction:
            self._played_late = board.tick if board.tick > self._meant[0] else None
            self._drop(1)
        elif board.tick - self._meant[0] >= patience:
            self._drop(len(self.waiting))
        for place, (direction, tick) in enumerate(self.waiting):
            self.waiting[place] = QueuedTurn(direction, max(tick, board.tick + 1 + place))

    def skip_to(self, board: Board) -> None:
        """A snapshot does not say which turns were played, so those that were due are dropped."""
        self._drop(sum(tick <= board.tick for tick in self._meant))

    def _was_late(self, board: Board, death: Death) -> bool:
        if self.waiting and self._meant[0] <= board.tick:
            # A fatal move is not in the diff, but the cell shows whether it was this turn.
            aimed = board.grid.step(board.snakes[self._seat].head, self.waiting[0].direction)
            return self._meant[0] < board.tick or death.cell != aimed
        return self._played_late is not None and board.tick - self._played_late <= _BLAME_TICKS

    def _drop(self, count: int) -> None:
        del self.waiting[:count], self._meant[:count]
