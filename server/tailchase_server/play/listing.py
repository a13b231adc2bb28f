"""The live list of public rooms."""

from collections.abc import Callable, Iterable

from tailchase_server.play.clock import Throttle
from tailchase_server.play.member import Member
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.messages import Rooms
from tailchase_shared.protocol.rooms import RoomSummary

ROOMS_LISTED = 60
_GAP_SECONDS = 0.25
# More browsers than this take turns.
_SENDS_AT_ONCE = 100


class Listing:
    def __init__(self, summaries: Callable[[], Iterable[RoomSummary]]) -> None:
        self._summaries = summaries
        # The last list that each browser was sent, longest ago first.
        self._browsers: dict[Member, bytes] = {}
        self._update = Throttle(self._send_changes, lambda: _GAP_SECONDS)
        # The rooms of the site's other nodes.
        self._remote = Rooms((), 0)

    def show_remote(self, rooms: Rooms) -> None:
        if rooms != self._remote:
            self._remote = rooms
            self.changed()

    def add(self, member: Member) -> None:
        self._browsers[member] = b""
        self._send(member, self._frame())

    def remove(self, member: Member) -> None:
        self._browsers.pop(member, None)

    def changed(self) -> None:
        if self._browsers:
            self._update.ask()

    def _frame(self) -> bytes:
        own = list(self._summaries())
        rooms = sorted([*own, *self._remote.rooms], key=appeal, reverse=True)
        return encode(Rooms(tuple(rooms[:ROOMS_LISTED]), len(own) + self._remote.total))

    def _send_changes(self) -> None:
        frame = self._frame()
        stale = [member for member, last in self._browsers.items() if last != frame]
        for member in stale[:_SENDS_AT_ONCE]:
            self._send(member, frame)
        if len(stale) > _SENDS_AT_ONCE:
            self.changed()

    def _send(self, member: Member, frame: bytes) -> None:
        last = self._browsers.pop(member)
        sent = member.line is not None and member.line.offer(frame)
        self._browsers[member] = frame if sent else last


def appeal(room: RoomSummary) -> int:
    """Being open counts most, then a free seat, then people."""
    return 4 * (not room.locked) + 2 * (room.free_seats > 0) + (room.people > 0)
