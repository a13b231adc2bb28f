"""Whether a new room may open."""

import math
import time
from collections import Counter
from collections.abc import Collection

from msgspec import Struct

from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.roster import Roster
from tailchase_server.play.connected_bots import ConnectedBots
from tailchase_server.play.daily_courses import check_recent
from tailchase_server.room.room import Room
from tailchase_server.room.seats import Member
from tailchase_server.workers.capacity import Demand
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.daily.days import check_begun, parse_day
from tailchase_shared.protocol.dial_in import MAX_CHALLENGES
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.rooms import RoomOptions

# Each move costs the server's loop some time, and nothing slows a room with people. So there a bot
# counts once for each this many ticks a second.
TICKS_PER_BOT = 10
# A file has a process to itself, and a URL a connection, so each counts as at least this many.
EXTERNAL_BOT_WEIGHT = 8
# An HTTP request costs the loop about as much as this many moves through a worker.
_REQUEST_WEIGHT = 4


class RoomLimits(Struct, frozen=True):
    max_rooms: int
    max_rooms_per_address: int
    max_rooms_per_client: int
    max_bots: int


class Quotas:
    """Refuses a room that cannot be played, or that would take the server past a limit."""

    def __init__(
        self,
        limits: RoomLimits,
        roster: Roster,
        connected: ConnectedBots,
        pool: WorkerPool,
        *,
        shared: bool,
    ) -> None:
        """A server that is `shared` protects its rooms from each other. It refuses bots that the
        pool has no time for, and daily courses that it would have to draw."""
        self._limits, self._roster, self._pool, self._shared = limits, roster, pool, shared
        self._connected = connected

    def check_options(self, options: RoomOptions) -> None:
        """Raise SettingsError unless every line-up these options allow can be played."""
        # The day comes first, because checking the options draws its course.
        if options.is_daily and options.settings.day:
            day, now = parse_day(options.settings.day), time.time()
            check_begun(day, now)
            if self._shared:
                check_recent(day, now)
        options.check()
        connected = Counter(filter(None, map(self._connected.find, options.bots)))
        if max(connected.values(), default=0) > MAX_CHALLENGES:
            raise SettingsError(f"A connected bot takes at most {MAX_CHALLENGES} seats.")
        for name in (name for name in options.bots if self._connected.find(name) is None):
            if self._connected.has_left(name):
                raise SettingsError(f"{name} is no longer connected.")
            for snakes in {options.snakes, len(options.bots) + min(options.people, 1)}:
                self._roster[name].check(options.settings, snakes)
        if options.substitute is not None:
            if not options.people:
                raise SettingsError("A room without seats for people needs no substitute.")
            self._roster[options.substitute].check(options.settings, options.snakes)

    def check_capacity(self, rooms: Collection[Room], creator: Member, wanted: RoomOptions) -> None:
        """Raise RefusedError if one more room would pass a limit."""
        limits = self._limits
        if len(rooms) >= limits.max_rooms:
            raise _full(f"The server has its limit of {limits.max_rooms} rooms.")
        # A room counts against its present owner, since nobody can close one that they have left.
        owners = [room.owner for room in rooms if room.owner.id != creator.id]
        if sum(one.address == creator.address for one in owners) >= limits.max_rooms_per_address:
            raise _full(f"Your address has its limit of {limits.max_rooms_per_address} rooms.")
        own = sum(one.identity == creator.identity for one in owners)
        if creator.identity is not None and own >= limits.max_rooms_per_client:
            raise _full(f"You have your limit of {limits.max_rooms_per_client} rooms open.")
        self.check_bots(rooms, wanted)

    def check_bots(self, others: Collection[Room], wanted: RoomOptions) -> None:
        """Raise RefusedError if these options' bots, beside the others', would pass a limit."""
        if not self._bots(wanted):
            return
        rooms, limit = [wanted, *(room.options for room in others)], self._limits.max_bots
        ai_only = sum(self._bots(room) for room in rooms if not room.people)
        if sum(map(self._bots, rooms)) > limit or ai_only > limit // 2:
            raise _full("The server has no AI time to spare for another room.")
        held = [demand for room in others for demand in self._demands(room.options)]
        if self._shared and not self._pool.has_time_for(self._demands(wanted), held):
            raise RefusedError(
                Reason.FULL,
                "The server is too busy to play those bots at their full strength. "
                "Try fewer or easier bots, a lower speed, or again later.",
            )

    def _kinds(self, options: RoomOptions) -> list[BotKind]:
        substitutes = [options.substitute] * (options.people - 1) if options.substitute else []
        return [self._roster.seated(name) for name in (*options.bots, *substitutes)]

    def _bots(self, options: RoomOptions) -> int:
        rate = math.ceil(options.speed / TICKS_PER_BOT) if options.people else 1
        return sum(_weight(kind, rate) for kind in self._kinds(options))

    def _demands(self, options: RoomOptions) -> list[Demand]:
        """Without people a bot is waited for, so it can always have its time."""
        timed = [kind for kind in self._kinds(options) if options.people and not kind.external]
        return [Demand.of(kind, options.settings, options.speed) for kind in timed]


def _weight(kind: BotKind, rate: int) -> int:
    if not kind.external:
        return rate
    return max(EXTERNAL_BOT_WEIGHT, rate * _REQUEST_WEIGHT if kind.url else rate)


def _full(message: str) -> RefusedError:
    return RefusedError(Reason.FULL, f"{message} Join one, or try again later.")
