"""The live list of public rooms, and of the bots that can be challenged."""

from collections.abc import Callable
from itertools import islice

from tailchase_server.play.client import Client
from tailchase_server.play.clock import Throttle
from tailchase_server.play.room_index import RoomIndex
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.messages import Rooms
from tailchase_shared.protocol.rooms import ROOMS_LISTED, ConnectedBotInfo, appeal

_GAP_SECONDS = 0.25
# More browsers than this take turns.
_SENDS_AT_ONCE = 100


class Listing:
    """Keeps browsing clients up to date, a few times a second however often rooms change."""

    def __init__(
        self,
        rooms: RoomIndex,
        online: Callable[[], int],
        bots: Callable[[], tuple[ConnectedBotInfo, ...]],
    ) -> None:
        self._rooms, self._online, self._bots = rooms, online, bots
        # The last list that each browser was sent, longest ago first.
        self._browsers: dict[Client, bytes] = {}
        self._update = Throttle(self._send_changes, lambda: _GAP_SECONDS)
        # The rooms of the site's other nodes.
        self._remote = Rooms((), 0)

    def show_remote(self, rooms: Rooms) -> None:
        if rooms != self._remote:
            self._remote = rooms
            self.changed()

    def add(self, client: Client) -> None:
        self._browsers[client] = b""
        self._send(client, self._frame())

    def remove(self, client: Client) -> None:
        self._browsers.pop(client, None)

    def changed(self) -> None:
        if self._browsers:
            self._update.ask()

    def _frame(self) -> bytes:
        own = islice(self._rooms.summaries(), ROOMS_LISTED)
        rooms = sorted([*own, *self._remote.rooms], key=appeal, reverse=True)
        total = self._rooms.public + self._remote.total
        online = self._online() + (self._remote.online or 0)
        bots = self._bots() + self._remote.bots
        return encode(Rooms(tuple(rooms[:ROOMS_LISTED]), total, online, bots))

    def _send_changes(self) -> None:
        frame = self._frame()
        stale = [client for client, last in self._browsers.items() if last != frame]
        for client in stale[:_SENDS_AT_ONCE]:
            self._send(client, frame)
        if len(stale) > _SENDS_AT_ONCE:
            self.changed()

    def _send(self, client: Client, frame: bytes) -> None:
        last = self._browsers.pop(client)
        sent = client.offer(frame)
        self._browsers[client] = frame if sent else last
