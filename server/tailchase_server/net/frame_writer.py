"""Sending without waiting, by going below websockets' own calls.

`send` costs a coroutine for each frame, and `broadcast` buffers without limit for a reader that
has stopped. Compression is off and nothing is sent in fragments, so a frame is a header and its
payload, and can be written straight to the transport.
"""

import asyncio
import socket
import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from websockets.asyncio.server import ServerConnection
from websockets.protocol import OPEN

# With this much unsent, offers are declined until the reader has caught up.
HIGH_WATER_BYTES = 16 << 10
# With this much, the connection is cut.
MAX_BUFFERED_BYTES = 512 << 10
# Left alone, the kernel would hold megabytes of the past for a slow reader.
_KERNEL_BUFFER_BYTES = 32 << 10
_CLOSE_SECONDS = 1.0

_BINARY = 0x82
_PING = b"\x89\x00"
_SHORT = 126
_SHORT_HEADERS = [bytes((_BINARY, size)) for size in range(_SHORT)]


def header(size: int) -> bytes:
    """What precedes a binary message of this size from a server (RFC 6455, section 5.2)."""
    if size < _SHORT:
        return _SHORT_HEADERS[size]
    if size < 1 << 16:
        return struct.pack("!BBH", _BINARY, _SHORT, size)
    return struct.pack("!BBQ", _BINARY, _SHORT + 1, size)


class Outlet:
    """All that a room touches to send a tick to one client. It is small, because among thousands
    of connections much of a frame's cost is in fetching their objects from memory."""

    __slots__ = ("transport", "writable")

    transport: asyncio.Transport

    def __init__(self) -> None:
        # Open, and keeping up. It is kept and not computed, because every frame asks.
        self.writable = False

    def offer(self, frame: bytes) -> bool:
        if self.writable:
            size = len(frame)
            self.transport.write((_SHORT_HEADERS[size] if size < _SHORT else header(size)) + frame)
            return True
        return False


class FrameWriter(ServerConnection):
    """A websocket whose sends never wait, and whose unsent data is bounded."""

    on_writable: Callable[[], None] | None = None
    _cut: asyncio.TimerHandle | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.outlet = Outlet()

    @property
    def writable(self) -> bool:
        return self.outlet.writable

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.outlet.transport = self.transport
        self.transport.set_write_buffer_limits(HIGH_WATER_BYTES, 0)
        with suppress(OSError):
            raw = transport.get_extra_info("socket")
            raw.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _KERNEL_BUFFER_BYTES)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.outlet.writable, self.on_writable = False, None
        if self._cut is not None:
            self._cut.cancel()

    def send_data(self) -> None:
        """websockets calls this after every change of state."""
        super().send_data()
        self._review()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._review()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._review()
        if self.on_writable is not None:
            self.loop.call_soon(self.on_writable)

    def offer(self, frame: bytes) -> bool:
        return self.outlet.offer(frame)

    def deliver(self, frame: bytes) -> None:
        self._write(header(len(frame)) + frame)

    def send_ping(self) -> None:
        """Any living client answers it."""
        self._write(_PING)

    def hang_up(self, code: int) -> None:
        """Close politely, but for no longer than a second."""
        if self.protocol.state is OPEN:
            self.protocol.send_close(code)
            self.send_data()
        if self._cut is None and not self.connection_lost_waiter.done():
            self._cut = self.loop.call_later(_CLOSE_SECONDS, self.transport.abort)

    def cut_if_overfull(self) -> None:
        if self.paused and self.transport.get_write_buffer_size() > MAX_BUFFERED_BYTES:
            self.transport.abort()

    def _review(self) -> None:
        self.outlet.writable = not self.paused and self.protocol.state is OPEN

    def _write(self, data: bytes) -> None:
        if self.protocol.state is OPEN and not self.transport.is_closing():
            self.transport.write(data)
            self.cut_if_overfull()
