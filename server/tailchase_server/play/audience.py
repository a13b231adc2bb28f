"""Telling a room's members what happens in it."""

import asyncio

from tailchase_server import metrics
from tailchase_server.play.clock import Throttle
from tailchase_server.play.member import Member
from tailchase_server.play.room import Room
from tailchase_shared.game.diff import Diff
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.messages import BoardState, Ticks

TICKS_PER_CHECKSUM = 64
# Other rooms get their turn after this many sends.
_SENDS_AT_ONCE = 100
_STATE_GAP_SECONDS = 0.05
_STATE_GAP_PER_MEMBER = 0.002


class Audience:
    """Nothing is queued for a member who cannot take a frame. They are noted as behind, and get
    the room as it then is once they can."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._diffs: list[Diff] = []
        self._behind: set[Member] = set()
        self.state = Throttle(self._send_state, self._state_gap)

    def explained_seats(self) -> set[int]:
        members = self._room.members.values()
        return {seat for member in members if member.explaining for seat in member.explaining}

    def catch_up(self, member: Member) -> None:
        """Send a member the room's state and board."""
        self._behind.add(member)
        self.retry()

    def retry(self) -> None:
        # While diffs are unsent, the board is ahead of everyone else's. `flush` comes back here.
        if self._behind and not self._diffs:
            self._send_present()

    def forget(self, member: Member) -> None:
        self._behind.discard(member)

    def show_new_board(self) -> None:
        self.state.cancel()
        self._behind.update(self._room.members.values())
        self.retry()

    def add(self, diff: Diff) -> None:
        self._diffs.append(diff)

    async def flush(self) -> None:
        """Send the diffs added since the last flush, in one frame."""
        board, diffs = self._room.board, self._diffs
        if board is None or not diffs:
            return
        checked = board.outcome is not None or board.tick % TICKS_PER_CHECKSUM < len(diffs)
        frame = encode(Ticks(board.tick, tuple(diffs), board.checksum() if checked else None))
        members = list(self._room.members.values())
        for start in range(0, len(members), _SENDS_AT_ONCE):
            if start:
                await asyncio.sleep(0)
            self._offer(members[start : start + _SENDS_AT_ONCE], frame)
        self._diffs = []
        self.retry()

    def explain(self, seat: int, reasoning: bytes) -> None:
        members = self._room.members.values()
        self._offer([member for member in members if seat in member.explaining], reasoning)

    def _offer(self, members: list[Member], frame: bytes) -> None:
        room, behind = self._room, self._behind
        for member in members:
            line = member.line
            if line is None or member.room is not room or member in behind:
                continue
            if not line.offer(frame):
                behind.add(member)
                metrics.SKIPS.inc()

    def _send_state(self) -> None:
        self._offer(list(self._room.members.values()), encode(self._room.view()))

    def _send_present(self) -> None:
        room = self._room
        ready = [member for member in self._behind if member.line and member.line.writable]
        if not ready:
            return
        present = [room.view(), *([BoardState(room.board.snapshot())] if room.board else [])]
        for frame in map(encode, present):
            for member in ready:
                if member.line is not None:
                    member.line.deliver(frame)
        self._behind.difference_update(ready)

    def _state_gap(self) -> float:
        return max(_STATE_GAP_SECONDS, _STATE_GAP_PER_MEMBER * len(self._room.members))
