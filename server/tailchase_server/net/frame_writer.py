"""Sending without waiting, by going below websockets' own calls.

`send` costs a coroutine for each frame, and `broadcast` buffers without limit for a reader that
has stopped. Compression is off and nothing is sent in fragments, so a frame is a header and its
payload, and can be written straight to the transport.
"""

import asyncio
import os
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
    """All that a room touches to send a tick to one client.

    Among thousands of connections, much of a frame's cost is in fetching their objects from memory.
    So this one is small, and writes to a plain socket itself while its transport holds nothing.
    """

    __slots__ = ("_descriptor", "_direct", "_transport", "writable")

    def __init__(self) -> None:
        # Open, and keeping up.
        self.writable = self._direct = False
        self._descriptor: int | None = None

    def attach(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        if os.name == "posix" and transport.get_extra_info("sslcontext") is None:
            self._descriptor = transport.get_extra_info("socket").fileno()

    def review(self, *, writable: bool) -> None:
        """Call this after each write to the transport, and before its socket is closed."""
        self.writable = writable and not self._transport.is_closing()
        self._direct = self.writable and not self._transport.get_write_buffer_size()

    def offer(self, frame: bytes) -> bool:
        if not self.writable:
            return False
        size = len(frame)
        data = (_SHORT_HEADERS[size] if size < _SHORT else header(size)) + frame
        if self._direct and self._descriptor is not None:
            try:
                data = data[os.write(self._descriptor, data) :]
            except OSError:
                # The transport meets the same error, and deals with it.
                self._direct = False
        if data:
            self._transport.write(data)
            self.review(writable=self.writable)
        return True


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
        self.outlet.attach(self.transport)
        self.transport.set_write_buffer_limits(HIGH_WATER_BYTES, 0)
        with suppress(OSError):
            raw = transport.get_extra_info("socket")
            raw.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _KERNEL_BUFFER_BYTES)

    def connection_lost(self, exc: Exception | None) -> None:
        # First, because the socket's descriptor may next be another client's.
        self.outlet.review(writable=False)
        super().connection_lost(exc)
        self.on_writable = None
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
        if not self.outlet.offer(frame):
            self._write(header(len(frame)) + frame)
        self.cut_if_overfull()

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
        self.outlet.review(writable=not self.paused and self.protocol.state is OPEN)

    def _write(self, data: bytes) -> None:
        if self.protocol.state is OPEN and not self.transport.is_closing():
            self.transport.write(data)
            self._review()
            self.cut_if_overfull()
