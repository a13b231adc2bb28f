"""Judging the moves of a puzzle."""

from msgspec import Struct

from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.puzzle import Puzzle
from tailchase_shared.protocol.coach.base import Question


class MoveVerdict(Struct, frozen=True):
    move: Direction
    works: bool
    # Best play from this move on: the rest of a solution, or else the refutation.
    line: tuple[Diff, ...]
    # If the refutation ends with the player sealed in, the cells that are left.
    pocket: tuple[Cell, ...] = ()


class MoveVerdicts(Struct, frozen=True, tag=True):
    """One for each move but a reversal, best first."""

    moves: tuple[MoveVerdict, ...]


class JudgeMoves(Question[MoveVerdicts], frozen=True):
    puzzle: Puzzle
    played: tuple[Diff, ...] = ()
