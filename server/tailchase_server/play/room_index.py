"""What a server needs to know about all its rooms, kept up to date so that nothing scans them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from tailchase_server.play.bot_use import BotUse
from tailchase_server.room.room import Room
from tailchase_server.room.seats import Member
from tailchase_server.room.views import room_summary
from tailchase_shared.protocol.rooms import Phase, RoomOptions, RoomSummary, appeal

Key = TypeVar("Key")
Value = TypeVar("Value")


class _Counted(NamedTuple):
    """What a room last added to the totals, which is therefore what it takes away again."""

    owner: Member
    members: int
    # The options that `bots` was worked out from, if its bots count.
    options: RoomOptions | None
    bots: BotUse


class RoomIndex:
    """Totals and selections over the open rooms. No call's cost depends on how many there are.

    Only `add`, `changed` and `remove` write to it.
    """

    def __init__(self, bot_use: Callable[[RoomOptions], BotUse]) -> None:
        self._bot_use = bot_use
        self._counted: dict[Room, _Counted] = {}
        self.members = 0
        self.bots = BotUse()
        # How many rooms have an owner with each address, and with each identity.
        self.by_address: Counter[str] = Counter()
        self.by_identity: Counter[bytes | None] = Counter()
        # The quick matches in which someone who is connected waits for a second person.
        self.quick: dict[Room, bool] = {}
        # The id of each connected member who is alone in a quick match, waiting or playing its bot.
        self.seekers: dict[Room, int] = {}
        # The public rooms, by their appeal.
        self._listed: defaultdict[int, dict[Room, RoomSummary]] = defaultdict(dict)

    def __len__(self) -> int:
        return len(self._counted)

    @property
    def size(self) -> int:
        """Rooms, plus the people in them."""
        return len(self) + self.members

    @property
    def public(self) -> int:
        return sum(map(len, self._listed.values()))

    def summaries(self) -> Iterator[RoomSummary]:
        """Of the public rooms, the most appealing first."""
        for rank in sorted(self._listed, reverse=True):
            yield from self._listed[rank].values()

    def bots_without(self, room: Room) -> BotUse:
        return self.bots - self._counted[room].bots

    def add(self, room: Room) -> None:
        self._count(room, None, BotUse())

    def changed(self, room: Room) -> None:
        """Call this after any transition. It ignores a room that has been removed."""
        if room in self._counted:
            before = self._uncount(room)
            self._count(room, before.options, before.bots)

    def remove(self, room: Room) -> None:
        self.bots -= self._uncount(room).bots
        self.quick.pop(room, None)
        self.seekers.pop(room, None)
        for rooms in self._listed.values():
            rooms.pop(room, None)

    def _count(self, room: Room, last_options: RoomOptions | None, last_bots: BotUse) -> None:
        options, bots = None if _is_paired(room) else room.options, last_bots
        if options is not last_options:
            bots = BotUse() if options is None else self._bot_use(options)
            self.bots = self.bots - last_bots + bots
        self._counted[room] = counted = _Counted(room.owner, len(room.members), options, bots)
        self._tally(counted, 1)
        _select(self.quick, room, _awaits_rival(room) or None)
        _select(self.seekers, room, _seeker(room))
        if not room.options.private:
            summary = room_summary(room)
            own = self._listed[appeal(summary)]
            for rooms in self._listed.values():
                _select(rooms, room, summary if rooms is own else None)

    def _uncount(self, room: Room) -> _Counted:
        counted = self._counted.pop(room)
        self._tally(counted, -1)
        return counted

    def _tally(self, counted: _Counted, sign: int) -> None:
        self.members += sign * counted.members
        _step(self.by_address, counted.owner.address, sign)
        _step(self.by_identity, counted.owner.identity, sign)


def _is_paired(room: Room) -> bool:
    """Such a quick match seldom needs its substitute. Counting it would make `max_bots` a limit on
    matches between people."""
    return room.quick and not room.free_seats and not any(seat.bot for seat in room.seats)


def _awaits_rival(room: Room) -> bool:
    waiting = room.quick and room.phase is Phase.WAITING and not room.locked
    return waiting and room.free_seats > 0 and not room.held_until


def _seeker(room: Room) -> int | None:
    if not room.warming_up or room.locked:
        return None
    return next((seat.member.id for seat in room.people if seat.member and not seat.away), None)


def _select(selection: dict[Room, Value], room: Room, value: Value | None) -> None:
    """A room that stays in a selection keeps its place there."""
    if value is None:
        selection.pop(room, None)
    else:
        selection[room] = value


def _step(counter: Counter[Key], key: Key, by: int) -> None:
    counter[key] += by
    if not counter[key]:
        del counter[key]
