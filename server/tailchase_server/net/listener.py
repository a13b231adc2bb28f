"""The listening socket."""

import errno
import math
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from http import HTTPStatus
from typing import Any, cast

from websockets.asyncio.server import Server, serve
from websockets.http11 import Request, Response

from tailchase_server.net.admission import Admission
from tailchase_server.net.connection import MAX_MESSAGE_BYTES
from tailchase_server.net.pacer import Pacer
from tailchase_server.net.routes import Routes
from tailchase_server.net.services import Cluster
from tailchase_server.net.session import Sessions
from tailchase_server.net.tls import TlsAcceptor
from tailchase_server.play.lobby import SHUTTING_DOWN
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.sites import CHALLENGE_HEADER, PROOF_HEADER

_ACCEPT_BACKLOG = 1024
_ACCEPTS_AT_ONCE = 4
# A few batches are open before admission can refuse them, so each is a small part of its limit.
_BATCHES_IN_LIMIT = 16


@asynccontextmanager
async def listen(
    host: str,
    port: int,
    tls: ssl.SSLContext | None,
    admission: Admission,
    routes: Routes,
    sessions: Sessions,
    cluster: Cluster | None,
    relay_socket: str | None,
) -> AsyncIterator[tuple[str, int]]:
    """Serve until the block ends, and give it the address and port. ssh sessions connect to the
    Unix socket at `relay_socket`, which must be in a private folder. Raises TailchaseError."""
    batch = min(_ACCEPTS_AT_ONCE, math.ceil(admission.max_sockets / _BATCHES_IN_LIMIT))
    acceptor = partial(TlsAcceptor, admission=admission, pacer=Pacer())

    async def start(tls: ssl.SSLContext | None, **where: Any) -> Server:
        return await serve(
            cast(Any, sessions.run),
            create_connection=cast(Any, partial(acceptor, tls=tls)),
            process_request=cast(Any, routes.answer),
            process_response=partial(_prove_site, cluster) if cluster else None,
            compression=None,
            # Each connection keeps its own watch, which works even if its client stops reading.
            ping_interval=None,
            open_timeout=admission.handshake_seconds,
            max_size=MAX_MESSAGE_BYTES,
            server_header=None,
            **where,
        )

    try:
        servers = [await start(tls, host=host, port=port, backlog=batch)]
    except (OSError, UnicodeError) as error:
        raise TailchaseError(cannot_listen(host, port, "--port", error)) from None
    # asyncio takes one number for the kernel's queue and for how many it accepts in one go.
    for listening in servers[0].sockets:
        with listening.dup() as same:
            same.listen(_ACCEPT_BACKLOG)
    try:
        if relay_socket is not None:
            try:
                servers.append(await start(None, unix=True, path=relay_socket))
            except OSError as error:
                raise TailchaseError(f"Cannot make {relay_socket}: {error}.") from None
        yield servers[0].sockets[0].getsockname()[:2]
    finally:
        for server in servers:
            server.close(close_connections=False)
        # They may be coming back to a saved room, and a refusal would make them give up.
        for connection in admission.ungreeted:
            connection.send_away()
        for connection in admission.connections:
            connection.refuse(RefusedError(Reason.SHUTDOWN, SHUTTING_DOWN))
        for server in servers:
            await server.wait_closed()


def _prove_site(cluster: Cluster, connection: object, request: Request, response: Response) -> None:
    challenges = request.headers.get_all(CHALLENGE_HEADER)
    if challenges and response.status_code == HTTPStatus.SWITCHING_PROTOCOLS:
        response.headers[PROOF_HEADER] = cluster.prove(challenges[0])


def cannot_listen(host: str, port: int, port_flag: str, error: Exception) -> str:
    if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
        return f"Port {port} is already in use. Choose another with {port_flag}."
    if isinstance(error, PermissionError):
        return f"You may not listen on port {port}. Choose one above 1023 with {port_flag}."
    unknown = isinstance(error, socket.gaierror | UnicodeError)
    problem = "it is not a known name" if unknown else "it is not an address of this machine"
    return f"Cannot listen on --host {host!r}: {problem}."
