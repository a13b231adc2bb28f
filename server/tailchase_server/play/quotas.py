"""Whether a new room may open."""

import logging
import time
from collections import Counter

from msgspec import Struct

from tailchase_server import metrics
from tailchase_server.bots.roster import Roster
from tailchase_server.play.bot_use import BotUse
from tailchase_server.play.client import Client
from tailchase_server.play.connected_bots import ConnectedBots
from tailchase_server.play.daily_courses import check_recent
from tailchase_server.play.room_index import RoomIndex
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.daily.days import check_begun, parse_day
from tailchase_shared.protocol.dial_in import MAX_CHALLENGES
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.rooms import RoomOptions

log = logging.getLogger(__name__)

_LOG_GAP_SECONDS = 60.0
_JOIN_ONE = "Join one, or try again later."
_FEWER_BOTS = "Try fewer or easier bots, a lower speed, or again later."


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
        # For each limit, when a refusal may next be logged.
        self._quiet_until: dict[str, float] = {}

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

    def bot_use(self, options: RoomOptions) -> BotUse:
        return BotUse.of(options, self._roster)

    def space(self, rooms: RoomIndex) -> int:
        """How many more rooms the server's limit allows."""
        return max(0, self._limits.max_rooms - len(rooms))

    def check_capacity(self, rooms: RoomIndex, creator: Client, wanted: RoomOptions) -> None:
        """Raise RefusedError if one more room would pass a limit."""
        limits, member = self._limits, creator.member
        if not self.space(rooms):
            raise self._full("max_rooms", f"The server has its limit of {limits.max_rooms} rooms.")
        # A room counts against its present owner, since nobody can close one that they have left.
        given_up = int(creator.room is not None and creator.room.owner.id == member.id)
        if rooms.by_address[member.address] - given_up >= limits.max_rooms_per_address:
            problem = f"Your address has its limit of {limits.max_rooms_per_address} rooms."
            raise self._full("max_rooms_per_address", problem)
        own = rooms.by_identity[member.identity] - given_up
        if member.identity is not None and own >= limits.max_rooms_per_client:
            problem = f"You have your limit of {limits.max_rooms_per_client} rooms open."
            raise self._full("max_rooms_per_client", problem)
        self.check_bots(rooms.bots, wanted)

    def check_bots(self, others: BotUse, wanted: RoomOptions) -> None:
        """Raise RefusedError if these options' bots, beside the others, would pass a limit."""
        own, limit = self.bot_use(wanted), self._limits.max_bots
        if not own.weight:
            return
        if own.weight + others.weight > limit or own.ai_only + others.ai_only > limit // 2:
            raise self._full("max_bots", "The server has no AI time to spare for another room.")
        if self._shared and not self._pool.has_time_for(own.demands, others.demands):
            problem = "The server is too busy to play those bots at their full strength."
            raise self._full("workers", problem, _FEWER_BOTS)

    def _full(self, limit: str, problem: str, advice: str = _JOIN_ONE) -> RefusedError:
        """`limit` is the option that the host would have to raise."""
        metrics.ROOMS_REFUSED.labels(limit).inc()
        if (now := time.monotonic()) >= self._quiet_until.get(limit, now):
            self._quiet_until[limit] = now + _LOG_GAP_SECONDS
            log.warning('A room was refused because of the option %s: "%s"', limit, problem)
        return RefusedError(Reason.FULL, f"{problem} {advice}")
