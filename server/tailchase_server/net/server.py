"""Listening, and stopping."""

import asyncio
import errno
import logging
import socket
import ssl
from contextlib import suppress
from functools import partial
from typing import Any, Self, cast

from websockets.asyncio.server import serve

from tailchase_server.net.doorstep import Doorstep
from tailchase_server.net.gate import Gate
from tailchase_server.net.link import MAX_MESSAGE_BYTES, Link
from tailchase_server.net.session import Session
from tailchase_server.options import Options
from tailchase_server.play.lobby import SHUTTING_DOWN, Lobby
from tailchase_server.play.venue import Venue
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.messages import Notice, Reason, RefusedError

log = logging.getLogger(__name__)

_ACCEPT_BACKLOG = 1024
_ACCEPTS_AT_ONCE = 16


class Server:
    """Serves inside `async with`. Entering raises TailchaseError if it cannot listen."""

    def __init__(self, venue: Venue) -> None:
        self.venue = venue
        self.lobby = Lobby(venue)
        self._gate = Gate(venue)

    @property
    def port(self) -> int:
        return int(self._listener.sockets[0].getsockname()[1])

    async def __aenter__(self) -> Self:
        options = self.venue.options
        doorstep = partial(Doorstep, gate=self._gate, tls=_tls_context(options))
        try:
            self._listener = await serve(
                lambda link: Session(cast(Link, link), self.lobby, self._gate).run(),
                options.host,
                options.port,
                create_connection=cast(Any, doorstep),
                process_request=lambda link, request: self._gate.answer(cast(Link, link), request),
                process_response=self._gate.prove_site,
                compression=None,
                # Link keeps its own watch, which also works when the client has stopped reading.
                ping_interval=None,
                open_timeout=options.handshake_seconds,
                max_size=MAX_MESSAGE_BYTES,
                server_header=None,
                backlog=_ACCEPTS_AT_ONCE,
            )
        except (OSError, UnicodeError) as error:
            raise TailchaseError(_cannot_listen(options, error)) from None
        # asyncio takes one number for the kernel's queue and for how many it accepts in one go.
        for listening in self._listener.sockets:
            with listening.dup() as same:
                same.listen(_ACCEPT_BACKLOG)
        if self.venue.site is not None:
            await self.venue.site.enter(self.lobby)
        return self

    async def drain(self) -> None:
        """Admit nobody new, and give running matches their time to finish."""
        seconds = self.venue.options.drain_seconds
        log.info("Draining: matches have %g s to finish.", seconds)
        notice = encode(Notice(f"{SHUTTING_DOWN} Matches have {seconds:g} s to finish."))
        for link in self._gate.admitted:
            link.deliver(notice)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.lobby.drain()

    async def __aexit__(self, *exception: object) -> None:
        self.venue.draining = True
        await self.lobby.close()
        if self.venue.scores is not None:
            await self.venue.scores.settle()
        if self.venue.site is not None:
            await self.venue.site.leave()
        self._listener.close(close_connections=False)
        for link in self._gate.links:
            link.refuse(RefusedError(Reason.SHUTDOWN, SHUTTING_DOWN))
        await asyncio.gather(self._listener.wait_closed(), self.venue.pool.close())


def _tls_context(options: Options) -> ssl.SSLContext | None:
    if not options.tls_cert and not options.tls_key:
        return None
    if not options.tls_cert or not options.tls_key:
        raise SettingsError("--tls-cert and --tls-key go together.")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(options.tls_cert, options.tls_key)
    except OSError as error:
        wrong = isinstance(error, ssl.SSLError)
        problem = "they are not a PEM certificate and its key" if wrong else error.strerror
        files = f"--tls-cert {options.tls_cert} and --tls-key {options.tls_key}"
        raise SettingsError(f"Cannot use {files}: {problem}.") from None
    return context


def _cannot_listen(options: Options, error: Exception) -> str:
    if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
        return f"Port {options.port} is already in use. Choose another with --port."
    if isinstance(error, PermissionError):
        return f"You may not listen on port {options.port}. Choose one above 1023 with --port."
    unknown = isinstance(error, socket.gaierror | UnicodeError)
    problem = "it is not a known name" if unknown else "it is not an address of this machine"
    return f"Cannot listen on --host {options.host!r}: {problem}."
