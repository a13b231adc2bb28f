"""Analysing a replay. A position is a place on its timeline, and rounds count from 1."""

from enum import StrEnum

from msgspec import Struct

from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.puzzle import Puzzle
from tailchase_shared.protocol.coach.base import Question


class Escape(Struct, frozen=True):
    """The last way out before a death: `move`, from the board at `tick`."""

    seat: int
    tick: int
    move: Direction


class Fault(StrEnum):
    """What a death is put down to."""

    BLUNDER = "Blunder"
    LOST_GUESS = "Lost guess"
    BAD_LUCK = "Bad luck"
    NO_WAY_OUT = "No way out"
    LEFT = "Forfeit"


class DeathVerdict(Struct, frozen=True, tag=True):
    """Why one snake died. It replaces any earlier verdict on that death."""

    round: int
    seat: int
    # Of the way out if there is one, and otherwise of the death.
    position: int
    died_at: int
    fault: Fault
    sentence: str
    # Whether the way out is certain and no later one existed, or else that there was none.
    proven: bool
    # Whether it is the last that will be given.
    is_deep: bool
    escape: Escape | None = None
    # The way out's route, and the cells that it keeps.
    route: tuple[Cell, ...] = ()
    kept: tuple[Cell, ...] = ()

    @property
    def headline(self) -> str:
        if self.fault is Fault.LEFT:
            return self.fault.value
        return f"{self.fault.value}, {'proven' if self.proven else 'estimate'}"


class TurningPoint(Struct, frozen=True):
    """The board after which a snake's chances fell, or on which it set out on a detour."""

    seat: int
    position: int
    sentence: str
    # The cells of a better way, if one is known.
    route: tuple[Cell, ...] = ()
    headline: str = "Turning point"


class Graph(Struct, frozen=True, tag=True):
    """Each snake's chances through one round. It replaces any earlier graph of that round."""

    round: int
    # What the percentages are of: "chances", or "room" for a snake alone.
    measure: str
    positions: tuple[int, ...]
    ticks: tuple[int, ...]
    # For each seat, a percentage at each of those.
    percents: tuple[tuple[int, ...], ...]
    turning_points: tuple[TurningPoint, ...]


class Damage(Struct, frozen=True, tag=True):
    """A round can be read only up to the position `last`."""

    round: int
    last: int
    message: str


class PercentDone(Struct, frozen=True, tag=True):
    percent: int


class OwnPuzzle(Struct, frozen=True, tag=True):
    """A puzzle of the way out that the player missed. The move that they played fails in it."""

    round: int
    puzzle: Puzzle


Finding = DeathVerdict | Graph | Damage | PercentDone | OwnPuzzle


class Analyse(Question[Finding], frozen=True):
    """It is answered with quick findings about one round, and then with deeper ones."""

    replay: bytes
    round: int
    # The seat of whoever asks, if they played in it.
    you: int | None = None
