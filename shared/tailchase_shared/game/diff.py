"""What one tick changes. Diffs travel on the wire and lie in replays: only append fields."""

from enum import IntEnum

from msgspec import Struct

from tailchase_shared.game.geometry import Cell, Direction


class Cause(IntEnum):
    """Why a snake died."""

    WALL = 0
    SELF = 1
    BODY = 2
    HEAD_ON = 3
    LEFT = 4
    STARVED = 5
    HAZARD = 6


class Ending(IntEnum):
    """Why a game ended. The first three are for a snake alone."""

    FILLED = 0
    DIED = 1
    STALLED = 2
    LAST_ALIVE = 3
    ALL_DIED = 4
    TARGET = 5
    TIME = 6


class Death(Struct, frozen=True, array_like=True):
    """`cell` is the one it tried to enter, if any; `by` is the other snake's seat, if any."""

    seat: int
    cause: Cause
    cell: Cell | None = None
    by: int | None = None


class Outcome(Struct, frozen=True, array_like=True):
    """With several snakes, no winner means a draw."""

    ending: Ending
    winner: int | None = None


class Diff(Struct, frozen=True, array_like=True, omit_defaults=True):
    """Fields run from common to rare, because trailing defaults are not sent."""

    # One a seat. None for a snake that is dead or dies now: its body stays where it was.
    moves: tuple[Direction | None, ...]
    scored: tuple[int, ...] = ()
    # Seats whose tail stays put on this move.
    grown: tuple[int, ...] = ()
    food_gone: tuple[Cell, ...] = ()
    food_new: tuple[Cell, ...] = ()
    deaths: tuple[Death, ...] = ()
    outcome: Outcome | None = None
    # One a seat, under rules that have health.
    health: tuple[int, ...] = ()
    # Seats whose last segment is doubled after this move.
    stacked: tuple[int, ...] = ()
    # Replaces all hazards. A cell listed twice hurts twice.
    hazards: tuple[Cell, ...] | None = None
