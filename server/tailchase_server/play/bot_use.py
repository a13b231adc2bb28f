"""What rooms' bots take of a server."""

import math
from dataclasses import dataclass, field

from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.roster import Roster
from tailchase_server.workers.capacity import Demand, Demands
from tailchase_shared.protocol.rooms import RoomOptions

# Each move costs the server's loop some time, and nothing slows a room with people. So there a bot
# counts once for each this many ticks a second.
TICKS_PER_BOT = 10
# A file has a process to itself, and a URL a connection, so each counts as at least this many.
EXTERNAL_BOT_WEIGHT = 8
# An HTTP request costs the loop about as much as this many moves through a worker.
_REQUEST_WEIGHT = 4


@dataclass(frozen=True)
class BotUse:
    """Of one room, or the sum of many."""

    # What they count for against `max_bots`, and the part of that which is in AI-only rooms.
    weight: int = 0
    ai_only: int = 0
    demands: Demands = field(default_factory=Demands)

    @classmethod
    def of(cls, options: RoomOptions, roster: Roster) -> "BotUse":
        substitutes = [options.substitute] * (options.people - 1) if options.substitute else []
        kinds = [roster.seated(name) for name in (*options.bots, *substitutes)]
        if not options.people:
            # Without people a bot is waited for, so it can always have its time.
            weight = sum(_weight(kind, 1) for kind in kinds)
            return cls(weight, ai_only=weight)
        rate = math.ceil(options.speed / TICKS_PER_BOT)
        timed = (kind for kind in kinds if not kind.external)
        demands = Demands.of(Demand.of(kind, options.settings, options.speed) for kind in timed)
        return cls(sum(_weight(kind, rate) for kind in kinds), demands=demands)

    def __add__(self, other: "BotUse") -> "BotUse":
        return BotUse(
            self.weight + other.weight, self.ai_only + other.ai_only, self.demands + other.demands
        )

    def __sub__(self, other: "BotUse") -> "BotUse":
        return BotUse(
            self.weight - other.weight, self.ai_only - other.ai_only, self.demands - other.demands
        )


def _weight(kind: BotKind, rate: int) -> int:
    if not kind.external:
        return rate
    return max(EXTERNAL_BOT_WEIGHT, rate * _REQUEST_WEIGHT if kind.url else rate)
