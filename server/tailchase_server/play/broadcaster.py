"""Telling a room's members what happens in it."""

import asyncio
import time
from collections.abc import Iterable

from tailchase_server import metrics
from tailchase_server.play.client import Client, Outlet
from tailchase_server.play.clock import Throttle
from tailchase_server.room.room import Room
from tailchase_server.room.seats import Member
from tailchase_server.room.views import room_state
from tailchase_shared.game.diff import Diff
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.messages import BoardState, Emoted, Notice, Ticks
from tailchase_shared.token_bucket import TokenBucket

TICKS_PER_CHECKSUM = 64
# Other rooms get their turn after this many sends.
_SENDS_AT_ONCE = 100
_STATE_GAP_SECONDS = 0.05
_STATE_GAP_PER_MEMBER = 0.002
_SPECTATORS_EMOTES_PER_SECOND = 1
_SPECTATORS_EMOTE_BURST = 5


class Broadcaster:
    """Encodes each frame once, and offers it to every member.

    Nothing is queued for a client that cannot take a frame. It is noted as behind, and gets the
    room as it then is once it can.
    """

    def __init__(self, room: Room) -> None:
        self._room = room
        self.clients: dict[int, Client] = {}
        self._diffs: list[Diff] = []
        self._behind: set[Client] = set()
        # Those of the clients who are not behind, or None if that may have changed.
        self._outlets: dict[Outlet, Client] | None = None
        self._spectators_emotes = TokenBucket(
            _SPECTATORS_EMOTES_PER_SECOND, _SPECTATORS_EMOTE_BURST
        )
        self.state = Throttle(self._send_state, self._state_gap)

    def catch_up(self, client: Client) -> None:
        """Send a member the room's state and board, and all that follows."""
        self.clients[client.id] = client
        self._fall_behind(client)
        self.retry()

    def retry(self) -> None:
        # While diffs are unsent, the board is ahead of everyone else's. `flush` comes back here.
        if self._behind and not self._diffs:
            self._send_present()

    def forget(self, client: Client) -> None:
        del self.clients[client.id]
        self._behind.discard(client)
        self._outlets = None

    def show_new_board(self) -> None:
        self.state.cancel()
        self._fall_behind(*self.clients.values())
        self.retry()

    def add(self, diff: Diff) -> None:
        self._diffs.append(diff)

    async def flush(self) -> None:
        """Send the diffs added since the last flush, in one frame."""
        if not self._diffs or self.flush_at_once():
            return
        frame, clients = self._ticks_frame(), list(self.clients.values())
        for start in range(0, len(clients), _SENDS_AT_ONCE):
            if start:
                await asyncio.sleep(0)
            self._offer(clients[start : start + _SENDS_AT_ONCE], frame)
        self._flushed()

    def flush_at_once(self) -> bool:
        """Flush one diff or more, and say so, unless the room is too large to do it in one go."""
        if len(self.clients) > _SENDS_AT_ONCE:
            return False
        if (outlets := self._outlets) is None:
            current = (one for one in self.clients.values() if one not in self._behind)
            outlets = {one.connection.outlet: one for one in current if one.connection}
            self._outlets = outlets
        frame = self._ticks_frame()
        for outlet in outlets:
            if not outlet.offer(frame):
                self._outlets = None
                self._offer([outlets[outlet]], frame)
        self._flushed()
        return True

    def explain(self, seat: int, reasoning: bytes) -> None:
        asking = [member for member, seats in self._room.explaining.items() if seat in seats]
        self._offer([self.clients[one] for one in asking if one in self.clients], reasoning)

    def notify(self, message: str) -> None:
        frame = encode(Notice(message))
        for client in self.clients.values():
            client.deliver(frame)

    def emote(self, member: Member, emote: str) -> None:
        """However many spectators there are, they share one limit. The rest are dropped."""
        if self._room.seats_of(member.id) or self._spectators_emotes.take():
            self._offer(list(self.clients.values()), encode(Emoted(member.id, member.name, emote)))

    def reveal(self, reasoning: bytes) -> None:
        """Send reasoning to everyone, whether or not they asked for it."""
        self._offer(list(self.clients.values()), reasoning)

    def _ticks_frame(self) -> bytes:
        board, diffs = self._room.board, self._diffs
        assert board is not None
        checked = board.outcome is not None or board.tick % TICKS_PER_CHECKSUM < len(diffs)
        return encode(Ticks(board.tick, tuple(diffs), board.checksum() if checked else None))

    def _fall_behind(self, *clients: Client) -> None:
        self._behind.update(clients)
        self._outlets = None

    def _flushed(self) -> None:
        self._diffs.clear()
        if self._behind:
            self._send_present()

    def _offer(self, clients: Iterable[Client], frame: bytes) -> None:
        room, behind = self._room, self._behind
        for client in clients:
            connection = client.connection
            if connection is None or client.room is not room or client in behind:
                continue
            if not connection.offer(frame):
                self._fall_behind(client)
                metrics.SKIPS.inc()

    def _send_state(self) -> None:
        self._offer(list(self.clients.values()), encode(room_state(self._room, time.monotonic())))

    def _send_present(self) -> None:
        room = self._room
        ready = [one for one in self._behind if one.connection and one.connection.writable]
        if not ready:
            return
        board = [BoardState(room.board.snapshot())] if room.board else []
        for frame in map(encode, [room_state(room, time.monotonic()), *board]):
            for client in ready:
                client.deliver(frame)
        self._behind.difference_update(ready)
        self._outlets = None

    def _state_gap(self) -> float:
        return max(_STATE_GAP_SECONDS, _STATE_GAP_PER_MEMBER * len(self.clients))
