"""A new TCP connection, until it is admitted and secured.

A listener that did the TLS handshake itself would spend its time and memory before any limit had
been checked.
"""

import asyncio
import ssl
from typing import Any, cast

from tailchase_server.net.gate import Gate
from tailchase_server.net.link import Link


class Doorstep(asyncio.Protocol):
    def __init__(self, *args: Any, gate: Gate, tls: ssl.SSLContext | None, **kwargs: Any) -> None:
        self._link = Link(*args, gate=gate, **kwargs)
        self._gate, self._tls = gate, tls
        # A request can arrive together with the end of the TLS handshake.
        self._early = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        tcp = self._link.transport = cast(asyncio.Transport, transport)
        if not self._gate.knock(self._link):
            tcp.abort()
        elif self._tls is None:
            self._hand_over(tcp)
        else:
            tcp.pause_reading()
            self._securing = asyncio.create_task(self._secure(tcp, self._tls))

    def data_received(self, data: bytes) -> None:
        self._early += data

    async def _secure(self, tcp: asyncio.Transport, tls: ssl.SSLContext) -> None:
        seconds = self._gate.handshake_seconds
        try:
            secured = await self._link.loop.start_tls(
                tcp, self, tls, server_side=True, ssl_handshake_timeout=seconds
            )
        except OSError:
            secured = None
        if secured is None or tcp.is_closing():
            tcp.abort()
            self._gate.forget(self._link)
        else:
            self._hand_over(secured)

    def _hand_over(self, transport: asyncio.Transport) -> None:
        transport.set_protocol(self._link)
        self._link.connection_made(transport)
        self._link.data_received(self._early)
