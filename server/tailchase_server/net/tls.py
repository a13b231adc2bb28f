"""TLS that starts only once a connection has been accepted.

A listener that did the handshake itself would spend its time and memory before any limit had been
checked.
"""

import asyncio
import ssl
from asyncio import sslproto
from pathlib import Path
from typing import Any, cast

from tailchase_server.net.admission import Admission
from tailchase_server.net.connection import ClientConnection
from tailchase_server.net.pacer import Pacer
from tailchase_shared.errors import SettingsError

_RECORD_BYTES = 16 << 10


def tls_context(certificate: str, key: str) -> ssl.SSLContext | None:
    """From the names of two PEM files, or None if neither is given. Raises SettingsError."""
    if not certificate and not key:
        return None
    if not certificate or not key:
        raise SettingsError("--tls-cert and --tls-key go together.")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key)
    except OSError as error:
        wrong = isinstance(error, ssl.SSLError)
        problem = "they are not a PEM certificate and its key" if wrong else error.strerror
        files = f"--tls-cert {certificate} and --tls-key {key}"
        raise SettingsError(f"Cannot use {files}: {problem}.") from None
    # asyncio gives each TLS connection a buffer of 256 KiB, and has no option for less.
    sslproto.SSLProtocol.max_size = _RECORD_BYTES
    return context


def certificate_names(certificate: str) -> list[str]:
    """The host names, but for wildcards, in a file that `tls_context` has accepted."""
    if not certificate:
        return []
    from cryptography import x509

    extensions = x509.load_pem_x509_certificate(Path(certificate).read_bytes()).extensions
    lists = [one.value for one in extensions if isinstance(one.value, x509.SubjectAlternativeName)]
    names = [name for one in lists for name in one.get_values_for_type(x509.DNSName)]
    return [name for name in names if "*" not in name]


class TlsAcceptor(asyncio.Protocol):
    """Holds a new TCP connection until it is accepted, has its turn and, with a context, is
    secured. Then it hands the transport to a `ClientConnection`."""

    def __init__(
        self,
        *args: Any,
        admission: Admission,
        pacer: Pacer,
        tls: ssl.SSLContext | None,
        **kwargs: Any,
    ) -> None:
        self._connection = ClientConnection(*args, **kwargs)
        self._admission, self._pacer, self._tls = admission, pacer, tls
        # A request can arrive together with the end of the TLS handshake.
        self._early = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        tcp = self._connection.transport = cast(asyncio.Transport, transport)
        if self._admission.accept(self._connection):
            tcp.pause_reading()
            self._starting = asyncio.create_task(self._start(tcp))
        else:
            tcp.abort()

    def data_received(self, data: bytes) -> None:
        self._early += data

    async def _start(self, tcp: asyncio.Transport) -> None:
        await self._pacer.turn(self._admission.proxies.client_address(self._connection.peer, ()))
        transport = None if tcp.is_closing() else await self._open(tcp)
        if transport is None or tcp.is_closing():
            tcp.abort()
            self._admission.forget(self._connection)
        else:
            self._hand_over(transport)

    async def _open(self, tcp: asyncio.Transport) -> asyncio.Transport | None:
        if self._tls is None:
            tcp.resume_reading()
            return tcp
        seconds = self._admission.handshake_seconds
        try:
            return await self._connection.loop.start_tls(
                tcp, self, self._tls, server_side=True, ssl_handshake_timeout=seconds
            )
        except OSError:
            return None

    def _hand_over(self, transport: asyncio.Transport) -> None:
        transport.set_protocol(self._connection)
        self._connection.connection_made(transport)
        self._connection.data_received(self._early)
