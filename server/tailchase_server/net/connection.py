"""One client's connection, with its limits on rate and silence."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from websockets.frames import BINARY, CONT, TEXT, CloseCode, Frame, apply_mask  # type: ignore[attr-defined]
from websockets.protocol import OPEN, Event

from tailchase_server import metrics
from tailchase_server.net.addresses import RELAY
from tailchase_server.net.frame_writer import FrameWriter, header
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.messages import Error, Reason, RefusedError
from tailchase_shared.token_bucket import TokenBucket

log = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 32 << 10
# Empty fragments add nothing to a message's size, but each is kept until the last has come.
MAX_FRAGMENTS = 64
# Each frame of any kind costs one, and so does each KiB.
FRAMES_PER_SECOND = 100
FRAME_BURST = 200
_SLICE_BYTES = 1024
# What a bot's answer costs at most. Each question pays for its own, and only a few can be saved up.
_ANSWER_COST = 1 + 128 / _SLICE_BYTES
_MAX_PREPAID = 32 * _ANSWER_COST
# What precedes the mask of a whole binary message, by the size of its frame (RFC 6455, 5.2).
_MASK_BYTES = 4
_SMALL_HEADERS = {2 + _MASK_BYTES + size: bytes((0x82, 0x80 | size)) for size in range(64)}


class ClientConnection(FrameWriter):
    """Ends itself, saying why, when its client sends too much or goes silent."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._frames = TokenBucket(FRAMES_PER_SECOND, FRAME_BURST)
        self._heard_at = self._pinged_at = self.loop.time()
        self._watch: asyncio.TimerHandle | None = None
        self._fragments = 0
        self._prepaid = 0.0
        self._flooded = False
        # Bytes that websockets has been given, and has not yet made a frame of.
        self._unparsed = 0
        self._shortcut: Callable[[bytes], bool] | None = None
        self.refused = False
        # Whose limits it counts against. Behind a trusted proxy, that is not its peer's.
        self.address = ""

    @property
    def peer(self) -> str:
        if isinstance(self.remote_address, str):
            return RELAY
        return str(self.remote_address[0]) if self.remote_address else ""

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._watch is not None:
            self._watch.cancel()
            self._watch = None

    async def next_message(self, shortcut: Callable[[bytes], bool] | None = None) -> str | bytes:
        """Like `recv`. Meanwhile, a small message that arrives alone is first offered to
        `shortcut`, which says whether it handled it. That saves parsing and a task switch."""
        self._shortcut = shortcut
        try:
            return await self.recv()
        finally:
            self._shortcut = None

    def data_received(self, data: bytes) -> None:
        self._heard_at = self.loop.time()
        if self._take_shortcut(data):
            return
        if self.protocol.state is OPEN:
            self._unparsed += len(data)
        # One read can hold 40,000 tiny frames. In slices, a flood is stopped within the first few.
        for start in range(0, len(data), _SLICE_BYTES):
            piece = data[start : start + _SLICE_BYTES]
            if not self._afford(len(piece) / _SLICE_BYTES):
                return
            super().data_received(piece)
        # Pings are answered whether or not the client reads.
        self.cut_if_overfull()

    def process_event(self, event: Event) -> None:
        if isinstance(event, Frame):
            self._unparsed -= len(header(len(event.data))) + _MASK_BYTES + len(event.data)
            if event.opcode in (BINARY, TEXT, CONT):
                # No later message may overtake this one.
                self._shortcut = None
        if isinstance(event, Frame) and event.opcode is CONT:
            self._fragments += 1
            if self._fragments >= MAX_FRAGMENTS:
                limit = f"A message can come in at most {MAX_FRAGMENTS} fragments."
                self.refuse(RefusedError(Reason.TOO_BIG, limit))
                return
            if event.fin:
                self._fragments = 0
        if self._afford(1):
            super().process_event(event)

    def expect_answer(self) -> None:
        """A bot answers as fast as it is asked, which can be far beyond the rate limit."""
        self._prepaid = min(self._prepaid + _ANSWER_COST, _MAX_PREPAID)

    def refuse(self, refusal: RefusedError) -> None:
        if not self.refused:
            self.refused = True
            metrics.REFUSALS.labels(refusal.code).inc()
            going = refusal.code in (Reason.SHUTDOWN, Reason.HOST_LEFT)
            level = logging.DEBUG if going else logging.INFO
            log.log(level, "Closing %s: %s", self.address or "a connection", refusal)
            self.deliver(encode(Error(refusal.code, str(refusal), fatal=True)))
            self.hang_up(CloseCode.GOING_AWAY if going else CloseCode.POLICY_VIOLATION)

    def send_away(self) -> None:
        self.refused = True
        self.hang_up(CloseCode.SERVICE_RESTART)

    def watch(self, patience: Callable[[], float]) -> None:
        """Cut the connection once it has been silent for `patience()` seconds. Call it again
        when that may have shrunk."""
        if self._watch is not None:
            self._watch.cancel()
        if self.connection_lost_waiter.done():
            return
        silence, limit = self.loop.time() - self._heard_at, patience()
        # Whatever the silence, they get a ping to answer first.
        if silence >= limit and self._pinged_at > self._heard_at:
            self.transport.abort()
            return
        wait = limit / 2 - silence
        if wait <= 0:
            self._pinged_at, wait = self.loop.time(), limit / 2
            self.send_ping()
        self._watch = self.loop.call_later(wait, self.watch, patience)

    def _take_shortcut(self, data: bytes) -> bool:
        if self._shortcut is None or data[:2] != _SMALL_HEADERS.get(len(data)):
            return False
        between_messages = not self._unparsed and self.protocol.current_size is None
        if not between_messages or self.protocol.state is not OPEN:
            return False
        if handled := self._shortcut(apply_mask(data[6:], data[2:6])):
            self._afford(1 + len(data) / _SLICE_BYTES)
        return handled

    def _afford(self, cost: float) -> bool:
        if cost <= self._prepaid:
            self._prepaid -= cost
        elif not self._frames.take(cost):
            self._flooded = True
        if self._flooded:
            limit = f"More than {FRAMES_PER_SECOND} frames or KiB a second is too fast."
            self.refuse(RefusedError(Reason.TOO_FAST, limit))
            if not self.transport.is_closing():
                self.transport.pause_reading()
        return not self._flooded
