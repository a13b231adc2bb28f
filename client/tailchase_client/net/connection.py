"""A connection to a server that reconnects when it drops."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from itertools import cycle

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from tailchase_client.model.latency import Latency
from tailchase_client.net.failover import Failover
from tailchase_client.net.local_server import failure_message
from tailchase_shared.errors import TailchaseError
from tailchase_shared.net.handshake import Handshake, Login, UnreachableError, connect
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.messages import RECONNECT_SECONDS, Message, Reason, RefusedError
from tailchase_shared.protocol.names import printable
from tailchase_shared.protocol.packing import MalformedError, UnsupportedError
from tailchase_shared.token_bucket import TokenBucket

PING_SECONDS = 1.0
# A spectator who is hearing from the server sends one ping in this many. It has no turn to time.
SPECTATOR_PINGS = 5
# The limit is in pings, not seconds, so that a suspended client does not drop its connection.
MISSED_PINGS = 4
# In a room, a link that has been quiet for this long is pinged. It is called silent if nothing
# comes within the wait, or within a round trip and the margin if that is longer.
_QUIET_SECONDS = 0.4
_PONG_WAIT_SECONDS = 0.5
_PONG_MARGIN_SECONDS = 0.1
_RETRY_SECONDS = 0.5
REOPEN_SECONDS = 2.0
_LASTING_REFUSALS = (Reason.PASSWORD, Reason.NAME, Reason.VERSION)
# This keeps a stuck key or a paste well inside the server's rate limit.
_SENDS_PER_SECOND = 60
_SEND_BURST = 100


class Status(Enum):
    CONNECTED = auto()
    RECONNECTING = auto()
    LOST = auto()


class Connection:
    """Keeps one websocket open, and reconnects or fails over when it drops. It reports every
    message and every change of `status` or `silent` through its callbacks, and sending never waits.

    A message that only a later client could read goes to `on_unsupported`. The connection stays
    open unless that raises the error again.
    """

    def __init__(
        self,
        login: Login,
        on_message: Callable[[Message], None],
        on_unsupported: Callable[[UnsupportedError], None],
        on_status: Callable[[], None],
        on_silence: Callable[[], None],
        is_spectator: Callable[[], bool],
    ) -> None:
        self.login, self._is_spectator = login, is_spectator
        self._on_message, self._on_status = on_message, on_status
        self._on_unsupported = on_unsupported
        self.status = Status.LOST
        # Why it was lost.
        self.problem = ""
        # Whether it was lost because no server answered in time.
        self.timed_out = False
        # Whether `keep_open` has given up.
        self.is_refused = False
        # This is sent when reconnecting, to get the same seat back.
        self.token: str | None = None
        self.round_trip: float | None = None
        self.latency = Latency()
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue(_SEND_BURST)
        self._send_limit = TokenBucket(_SENDS_PER_SECOND, _SEND_BURST)
        self._missed_pings = 0
        self._heard, self._heard_at = asyncio.Event(), 0.0
        # Whether it is open, but nothing has come for most of a second.
        self.silent = False
        self._on_silence = on_silence
        self._failover = Failover()
        # Whether the last reconnection ended on another node, because this one had gone.
        self.failed_over = False

    async def open(self) -> None:
        self._begin(await connect(self.login))

    async def move(self, url: str) -> None:
        """Move to another node of the site. If that raises TailchaseError, nothing changes."""
        if self.login.relay is not None:
            raise UnreachableError(f"That is on {printable(url)}, and ssh cannot go there.")
        if self.login.site is None:
            raise UnreachableError("The server sent you elsewhere, but it is not part of a site.")
        handshake = await connect(self.login.at(url))
        try:
            await self._disconnect()
        finally:
            # If the player stops waiting, the old socket is going all the same.
            self.token, self._outbox = None, asyncio.Queue(_SEND_BURST)
            self._begin(handshake)

    async def keep_open(self) -> None:
        """For a screen that is left open: until cancelled, connect afresh whenever it is lost.
        It stops at a refusal that would be repeated, since a stale password counts as a guess."""
        while not self.is_refused:
            await asyncio.sleep(REOPEN_SECONDS * random.uniform(0.5, 1.5))
            if self.status is Status.LOST:
                await self._reopen()

    def send(self, message: Message) -> None:
        """A message is dropped while reconnecting, since a late turn is worse than none."""
        if self.status is Status.CONNECTED and self._send_limit.take():
            with suppress(asyncio.QueueFull):
                self._outbox.put_nowait(encode(message))

    async def close(self) -> None:
        """A normal close tells the server that the seat is given up on purpose."""
        self.status = Status.LOST
        await self._disconnect()

    def _begin(self, handshake: Handshake) -> None:
        self._socket, self.welcome, self.login = handshake
        self.status, self.problem, self.timed_out = Status.CONNECTED, "", False
        self._task = asyncio.create_task(self._run())
        self._closing: asyncio.Task[None] | None = None

    async def _disconnect(self) -> None:
        """This can run twice at once, if the player quits while a screen is closing."""
        self._task.cancel()
        self._closing = self._closing or asyncio.create_task(_close(self._task, self._socket))
        await asyncio.shield(self._closing)

    async def _reopen(self) -> None:
        self.token, self._outbox = None, asyncio.Queue(_SEND_BURST)
        try:
            handshake = await self._try_connecting()
        except TailchaseError as error:
            self.is_refused = isinstance(error, RefusedError) and error.code in _LASTING_REFUSALS
            self._give_up(str(error))
        else:
            if handshake is not None:
                self._begin(handshake)
                self._on_status()

    async def _run(self) -> None:
        try:
            while True:
                await self._exchange()
                self._set(Status.RECONNECTING)
                await self._reconnect()
                self._set(Status.CONNECTED)
        except MalformedError as error:
            self._give_up(f"The server sent a malformed message: {error}.")
        except TailchaseError as error:
            self._give_up(str(error))

    async def _exchange(self) -> None:
        """Send and receive until the connection drops."""
        self._note_life()
        tasks = [asyncio.create_task(job()) for job in (self._write, self._ping, self._watch)]
        try:
            with suppress(ConnectionClosed):
                while True:
                    try:
                        self._receive(decode_from_server(await self._socket.recv()))
                    except UnsupportedError as error:
                        self._on_unsupported(error)
        finally:
            for task in tasks:
                task.cancel()

    def _note_life(self) -> None:
        self._missed_pings, self._heard_at = 0, time.monotonic()
        self._heard.set()
        self._set_silent(False)

    def _set_silent(self, silent: bool) -> None:
        if silent != self.silent:
            self.silent = silent
            self._on_silence()

    def _receive(self, message: Message | None) -> None:
        self._note_life()
        if isinstance(message, m.Error) and message.fatal:
            if message.code == Reason.SHUTDOWN and self._failover:
                self._failover.node_left = True
                return
            raise TailchaseError(message.message)
        if isinstance(message, m.Nodes) and self.login.site is not None:
            self._failover.learn(message.urls)
        if isinstance(message, m.Pong):
            self.round_trip = max(0, _microseconds() - message.id) / 1e6
            self.latency.add(round(self.round_trip * 1000))
        if message is not None:
            self._on_message(message)

    async def _write(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                await self._socket.send(await self._outbox.get())

    async def _ping(self) -> None:
        numbers = cycle(range(SPECTATOR_PINGS))
        while self._missed_pings < MISSED_PINGS:
            if not next(numbers) or self._missed_pings or not self._is_spectator():
                self.send(m.Ping(_microseconds()))
            self._missed_pings += 1
            await asyncio.sleep(PING_SECONDS)
        self._socket.transport.abort()

    async def _watch(self) -> None:
        """While ticks flow this sends nothing, so it costs a busy server nothing."""
        while not self.login.local:
            self._heard.clear()
            await asyncio.sleep(self._heard_at + _QUIET_SECONDS - time.monotonic())
            if self.token is not None and not self._heard.is_set():
                self.send(m.Ping(_microseconds()))
                answered = self.latency.round_trip / 1000 + _PONG_MARGIN_SECONDS
                with suppress(TimeoutError):
                    async with asyncio.timeout(max(_PONG_WAIT_SECONDS, answered)):
                        await self._heard.wait()
                self._set_silent(not self._heard.is_set())
            await self._heard.wait()

    async def _reconnect(self) -> None:
        self._outbox = asyncio.Queue(_SEND_BURST)
        deadline = time.monotonic() + RECONNECT_SECONDS
        pause = 0.1
        while time.monotonic() < deadline:
            # The jitter keeps all of a server's clients from reconnecting at the same moment.
            await asyncio.sleep(pause * random.uniform(0.5, 1.5))
            pause = _RETRY_SECONDS
            if (handshake := await self._try_connecting()) is not None:
                break
        else:
            # A node turns a token away for as long as its room cannot be taken up.
            handshake = await self._failover.find(self.login, None, at_once=True)
        if handshake is None:
            self.timed_out = True
            raise TailchaseError(f"The connection to {self.login.address} was lost.")
        self.failed_over = handshake.login.address != self.login.address
        self._socket, self.welcome, self.login = handshake

    async def _try_connecting(self) -> Handshake | None:
        try:
            return await connect(self.login, self.token)
        except UnreachableError:
            if self.login.local or self.login.hosted_at:
                raise TailchaseError(failure_message()) from None
        except RefusedError as refusal:
            if refusal.code != Reason.SHUTDOWN or not self._failover:
                raise
            self._failover.node_left = True
        return await self._failover.find(self.login, self.token, at_once=self.token is None)

    def _give_up(self, problem: str) -> None:
        self._socket.transport.abort()
        self.problem = problem
        self._set(Status.LOST)

    def _set(self, status: Status) -> None:
        self.status = status
        self._on_status()


async def _close(reader: asyncio.Task[None], socket: ClientConnection) -> None:
    await asyncio.wait([reader])
    draining = asyncio.create_task(_discard(socket))
    await socket.close()
    await draining


async def _discard(socket: ClientConnection) -> None:
    """Unread frames would hold up the server's answer to the close."""
    with suppress(ConnectionClosed):
        while True:
            await socket.recv()


def _microseconds() -> int:
    return time.perf_counter_ns() // 1000
