"""Which puzzles a player wants."""

from enum import StrEnum
from typing import NamedTuple

from tailchase_shared.game.puzzle import Goal, Grade


class Kind(StrEnum):
    """The sets that a player can choose between."""

    GET_OUT = Goal.GET_OUT.value
    TRAP = Goal.TRAP.value
    BLUNDERS = "blunders"


class Wanted(NamedTuple):
    """None stands for any."""

    kind: Kind | None = None
    grade: Grade | None = None
