"""The bot interface. A bot takes an ordinary seat and sees only the board."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.reasoning import Explanation, Insight

# How long creating a bot may take. It may mean compiling, on a busy machine.
PREPARE_SECONDS = 600.0


class Limits(Struct, frozen=True):
    """How hard a searching bot may think about one move.

    With neither limit it uses its own fixed node budget, so that matches repeat.
    """

    nodes: int | None = None
    seconds: float | None = None


class Decision(NamedTuple):
    move: Direction
    # One plain sentence that fits 78 columns.
    reason: str
    # The cells it means to visit, starting with the one `move` enters.
    path: Sequence[Cell] = ()
    # Set when the bot failed or was late and `move` stands in: a short reason, or a traceback.
    fault: str | None = None

    def explained(self, seat: int, tick: int, seconds: float, insight: Insight) -> Explanation:
        micros = round(seconds * 1e6)
        return Explanation(seat, tick, self.move, self.reason, tuple(self.path), micros, insight)


def fault_kind(fault: str) -> str:
    """The same for faults that pass through the same lines, or differ only in their numbers."""
    frames = [line for line in fault.splitlines() if line.startswith("  File ")]
    return "\n".join(frames) or re.sub(r"0x[0-9a-fA-F]+|\d+", "", fault)


class FaultsSeen:
    """Picks the faults worth reporting: the first of each kind, up to a limit."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._kinds: set[str] = set()

    def admit(self, fault: str) -> bool:
        kind = fault_kind(fault)
        if kind in self._kinds or len(self._kinds) >= self._limit:
            return False
        self._kinds.add(kind)
        return True


class Bot(ABC):
    """Plays one seat for one match, and never changes the board.

    It may be created mid-match, may miss ticks, and may find that another move than its own was
    played. Whatever it remembers, it checks against the board.
    """

    def __init__(self, board: Board, seat: int, seed: int) -> None:
        """Slow preparation, such as compiling, belongs here: nobody's clock is running yet."""
        self.seat = seat

    @abstractmethod
    def decide(self, board: Board, limits: Limits) -> Decision:
        """Choose a move for a living snake. With no safe move, choose any."""

    def explain(self, board: Board) -> Insight:
        """The data behind the last decision, on the same board. Called only while someone is
        looking, and must not change any later decision."""
        return Insight()

    def fallback_path(self, board: Board, decision: Decision) -> Sequence[Cell]:
        """Cells to follow, from the last decision's move on, should no further one arrive."""
        return decision.path

    def finish(self, board: Board) -> None:  # noqa: B027
        """The match is over or abandoned: release whatever is held."""
