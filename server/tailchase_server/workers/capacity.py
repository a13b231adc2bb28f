"""How much time bots need, and how much a worker really gives them.

A worker answers its bots in turn, and each has one question open at most. So none is late as long
as all their moves together fit into one tick of the fastest of their rooms.
"""

import math
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from tailchase_server.bots.catalog import BotKind
from tailchase_shared.game.settings import GameSettings

# The parts of that tick that bots may fill by choice, and with their floors.
THINKING_SHARE = 0.6
_FLOORS_SHARE = 0.8
# Rooms above this speed have workers of their own, or one would shorten every other's tick.
_FAST = 15
# So have boards of more cells than this, on which one move can take many times the usual.
_LARGE = 1600
_MEMORY_SECONDS = 5.0
# Until this much thinking has been seen, a machine is taken to be as fast as bots' costs assume.
_PRIOR_SECONDS = 0.05


class Lane(NamedTuple):
    """Built-in bots share a worker only within a lane, so that no compilation, AI-only room, fast
    room or large board makes an ordinary room's bot late."""

    # "untimed" without people. With them: "usual", "fast", "large" or "fast large".
    rooms: str
    kernel: str | None

    @classmethod
    def of(cls, kind: BotKind, settings: GameSettings, speed: int | None) -> "Lane":
        if speed is None:
            return cls("untimed", kind.kernel)
        marks = {"fast": speed > _FAST, "large": settings.width * settings.height > _LARGE}
        return cls(" ".join(mark for mark in marks if marks[mark]) or "usual", kind.kernel)


class Demand(NamedTuple):
    """What one built-in bot asks of its worker while people play it."""

    lane: Lane
    # The usual seconds for a move at its floor, and the seconds between moves.
    cost: float
    period: float
    uses_spare_time: bool

    @classmethod
    def of(cls, kind: BotKind, settings: GameSettings, speed: int) -> "Demand":
        return cls(
            Lane.of(kind, settings, speed),
            kind.floor_seconds(settings),
            1 / speed,
            kind.uses_spare_time,
        )


@dataclass(frozen=True)
class Demands:
    """A sum of demands, whose size does not grow with their number."""

    # How many bots there are with each lane and period.
    bots: Counter[tuple[Lane, float]] = field(default_factory=Counter)
    # Each lane's costs. Whole numbers can be added and taken away for ever without drifting.
    nanoseconds: Counter[Lane] = field(default_factory=Counter)

    @classmethod
    def of(cls, demands: Iterable[Demand]) -> "Demands":
        total = cls()
        for one in demands:
            total.bots[one.lane, one.period] += 1
            total.nanoseconds[one.lane] += round(one.cost * 1e9)
        return total

    def __add__(self, other: "Demands") -> "Demands":
        return Demands(self.bots + other.bots, self.nanoseconds + other.nanoseconds)

    def __sub__(self, other: "Demands") -> "Demands":
        """`other` must be a part of this sum."""
        return Demands(self.bots - other.bots, self.nanoseconds - other.nanoseconds)

    @property
    def lanes(self) -> set[Lane]:
        return {lane for lane, _ in self.bots}

    def fit(self, lane: Lane, slowness: float, workers: int) -> bool:
        """Whether that many workers can give all the lane's bots their floors in time."""
        by_period = {period: bots for (its, period), bots in self.bots.items() if its == lane}
        seconds = slowness * self.nanoseconds[lane] / 1e9 / min(workers, sum(by_period.values()))
        return seconds <= _FLOORS_SHARE * min(by_period)


class Workload(NamedTuple):
    """What one worker's bots ask of it. Every move needs this, so it is summed up beforehand."""

    cost: float
    shortest_period: float
    # How many of them use spare time.
    sharing: int

    @classmethod
    def of(cls, demands: Iterable[Demand]) -> "Workload":
        if not (columns := list(zip(*demands, strict=True))):
            return cls(0.0, math.inf, 0)
        _, costs, periods, sharing = columns
        return cls(sum(costs), min(periods), sum(sharing))


class Slowness:
    """How many times longer than usual bots have lately taken over their floors.

    It rises on a slower machine and on a busier one alike, and returns to 1 while nothing is seen.
    """

    def __init__(self) -> None:
        self._usual = self._taken = 0.0
        self._faded_at = time.monotonic()

    def note(self, usual: float, taken: float) -> None:
        self._fade()
        self._usual += usual
        self._taken += taken

    @property
    def factor(self) -> float:
        self._fade()
        return (self._taken + _PRIOR_SECONDS) / (self._usual + _PRIOR_SECONDS)

    def _fade(self) -> None:
        now = time.monotonic()
        kept = math.exp((self._faded_at - now) / _MEMORY_SECONDS)
        self._usual, self._taken, self._faded_at = self._usual * kept, self._taken * kept, now


def load(bots: Workload, slowness: float) -> float:
    """The part of their shortest tick that these bots' floors fill."""
    return slowness * bots.cost / bots.shortest_period


def budget(own: Demand, bots: Workload, slowness: float, busiest: float) -> float:
    """The seconds for a move: the bot's floor, and an equal part of what is spare.

    `busiest` is the highest load of any worker. They share the machine's cores, so no time is spare
    that another's floors may need.
    """
    if not own.uses_spare_time:
        return slowness * own.cost
    spare = max(0.0, THINKING_SHARE - busiest) * bots.shortest_period
    return slowness * own.cost + spare / bots.sharing
