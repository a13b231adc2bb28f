"""A connection to a server that mends itself."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto

from websockets.exceptions import ConnectionClosed

from tailchase_client.dialling import Call, Login, UnreachableError, dial
from tailchase_client.local_server import failure_message
from tailchase_client.refuge import Refuges
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.messages import (
    RECONNECT_SECONDS,
    Error,
    Message,
    Nodes,
    Ping,
    Pong,
    Reason,
    RefusedError,
    Welcome,
)
from tailchase_shared.protocol.packing import MalformedError
from tailchase_shared.token_bucket import TokenBucket

PING_SECONDS = 1.0
# Counted in pings and not seconds, so that being suspended is not taken for silence.
MISSED_PINGS = 4
_RETRY_SECONDS = 0.5
# Well inside the server's limit, whatever a stuck key or a paste produces.
_SENDS_PER_SECOND = 60
_SEND_BURST = 100


class Status(Enum):
    CONNECTED = auto()
    RECONNECTING = auto()
    LOST = auto()


class Connection:
    def __init__(
        self, login: Login, on_message: Callable[[Message], None], on_status: Callable[[], None]
    ) -> None:
        self.login = login
        self._on_message, self._on_status = on_message, on_status
        self.status = Status.LOST
        # Why it was lost.
        self.problem = ""
        # Presented when reconnecting, to get the same seat back.
        self.token: str | None = None
        self.round_trip: float | None = None
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue(_SEND_BURST)
        self._allowance = TokenBucket(_SENDS_PER_SECOND, _SEND_BURST)
        self._missed_pings = 0
        self._refuges = Refuges()
        # Whether the last reconnection ended on another node, because this one had gone.
        self.displaced = False

    async def open(self) -> Welcome:
        self._begin(await dial(self.login))
        return self.welcome

    async def move(self, url: str) -> None:
        """To another node of the same site. Raises TailchaseError, and then stays where it is."""
        if self.login.site is None:
            raise UnreachableError("The server sent you elsewhere, but it is not part of a site.")
        call = await dial(self.login.at(url))
        await self._hang_up()
        self.token, self._outbox = None, asyncio.Queue(_SEND_BURST)
        self._begin(call)

    def send(self, message: Message) -> None:
        """Dropped while reconnecting: a turn from the past would do more harm than none."""
        if self.status is Status.CONNECTED and self._allowance.take():
            with suppress(asyncio.QueueFull):
                self._outbox.put_nowait(encode(message))

    async def close(self) -> None:
        """A normal close tells the server that the seat is given up on purpose."""
        self.status = Status.LOST
        await self._hang_up()

    def _begin(self, call: Call) -> None:
        self._line, self.welcome, self.login = call
        self.status = Status.CONNECTED
        self._task = asyncio.create_task(self._run())
        self._closing: asyncio.Task[None] | None = None

    async def _hang_up(self) -> None:
        """Quitting may ask for this again before a screen that was closing has finished."""
        self._task.cancel()
        self._closing = self._closing or asyncio.create_task(self._close_line())
        await asyncio.shield(self._closing)

    async def _close_line(self) -> None:
        await asyncio.wait([self._task])
        draining = asyncio.create_task(self._discard())
        await self._line.close()
        await draining

    async def _discard(self) -> None:
        """Unread frames would hold up the server's answer to the close."""
        with suppress(ConnectionClosed):
            while True:
                await self._line.recv()

    async def _run(self) -> None:
        try:
            while True:
                await self._converse()
                self._set(Status.RECONNECTING)
                await self._reconnect()
                self._set(Status.CONNECTED)
        except MalformedError as error:
            self._give_up(f"The server sent a malformed message: {error}.")
        except TailchaseError as error:
            self._give_up(str(error))

    async def _converse(self) -> None:
        """Returns when the connection drops."""
        self._missed_pings = 0
        chores = [asyncio.create_task(self._write()), asyncio.create_task(self._ping())]
        try:
            with suppress(ConnectionClosed):
                while True:
                    self._receive(decode_from_server(await self._line.recv()))
        finally:
            for chore in chores:
                chore.cancel()

    def _receive(self, message: Message | None) -> None:
        self._missed_pings = 0
        if isinstance(message, Error) and message.fatal:
            if message.code == Reason.SHUTDOWN and self._refuges:
                self._refuges.node_left = True
                return
            raise TailchaseError(message.message)
        if isinstance(message, Nodes) and self.login.site is not None:
            self._refuges = Refuges(message.urls)
        if isinstance(message, Pong):
            self.round_trip = max(0, _microseconds() - message.id) / 1e6
        if message is not None:
            self._on_message(message)

    async def _write(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                await self._line.send(await self._outbox.get())

    async def _ping(self) -> None:
        while self._missed_pings < MISSED_PINGS:
            self._missed_pings += 1
            self.send(Ping(_microseconds()))
            await asyncio.sleep(PING_SECONDS)
        self._line.transport.abort()

    async def _reconnect(self) -> None:
        self._outbox = asyncio.Queue(_SEND_BURST)
        deadline = time.monotonic() + RECONNECT_SECONDS
        pause = 0.1
        while time.monotonic() < deadline:
            # The jitter keeps a whole class from knocking at once.
            await asyncio.sleep(pause * random.uniform(0.5, 1.5))
            pause = _RETRY_SECONDS
            if (call := await self._redial()) is not None:
                break
        else:
            call = await self._refuges.find(self.login, at_once=True)
        if call is None:
            raise TailchaseError(f"The connection to {self.login.address} was lost.")
        self.displaced = call.login.address != self.login.address
        self._line, self.welcome, self.login = call

    async def _redial(self) -> Call | None:
        try:
            return await dial(self.login, self.token)
        except UnreachableError:
            if self.login.private:
                raise TailchaseError(failure_message()) from None
        except RefusedError as refusal:
            if refusal.code != Reason.SHUTDOWN or not self._refuges:
                raise
            self._refuges.node_left = True
        return await self._refuges.find(self.login, at_once=self.token is None)

    def _give_up(self, problem: str) -> None:
        self._line.transport.abort()
        self.problem = problem
        self._set(Status.LOST)

    def _set(self, status: Status) -> None:
        self.status = status
        self._on_status()


def _microseconds() -> int:
    return time.perf_counter_ns() // 1000
