"""The bot interface. A bot takes an ordinary seat and sees only the board."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.reasoning import Insight


class Limits(Struct, frozen=True):
    """How hard a searching bot may think about one move.

    With neither limit it uses its own fixed node budget, so that games repeat.
    """

    nodes: int | None = None
    seconds: float | None = None
    # It first does the least that its level promises, however long that takes.
    floor: bool = False


class Decision(NamedTuple):
    move: Direction
    # One plain sentence that fits 78 columns.
    reason: str
    # The cells it means to visit, starting with the one `move` enters.
    path: Sequence[Cell] = ()


class Bot(ABC):
    """Plays one seat for one game, and never changes the board.

    It may be created mid-game, may miss ticks, and may find that another move than its own was
    played. Whatever it remembers, it checks against the board.
    """

    # The part of the last decision's work that its floor asked for.
    floor_share = 1.0
    # Whether its code asks for its process to be kept for its next game.
    stays_loaded = False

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
