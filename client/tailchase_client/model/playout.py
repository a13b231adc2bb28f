"""Holding confirmed ticks back until it is time to show them."""

from collections import deque

from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff

# Nothing asks for frames while another screen covers the board.
_MAX_HELD = 128


class Playout:
    """A copy of the confirmed board that applies the same diffs, but only when asked."""

    def __init__(self, board: Board, last_diff: Diff | None) -> None:
        self.board, self.last_diff = Board(board.snapshot()), last_diff
        self._held: deque[Diff] = deque()
        # Whether the tick last asked for had not arrived.
        self.starved = False

    def add(self, diff: Diff) -> None:
        self._held.append(diff)
        if len(self._held) > _MAX_HELD:
            self.play_to(self.board.tick + 1)

    def play_to(self, tick: int) -> None:
        """Go as near to `tick` as the diffs allow. It never goes back."""
        while self._held and self.board.tick < tick:
            self.last_diff = self._held.popleft()
            self.board.apply(self.last_diff)
        self.starved = self.board.tick < tick
