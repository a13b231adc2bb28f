"""A connection's conversation: the greeting, then requests until it ends."""

import asyncio
import hashlib
from collections.abc import Callable
from functools import partial

from msgspec import Struct
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from tailchase_server import metrics
from tailchase_server.net.admission import Admission
from tailchase_server.net.connection import ClientConnection
from tailchase_server.net.dispatcher import COSTLY, Dispatcher
from tailchase_server.net.fair_queue import FairQueue
from tailchase_server.net.services import Cluster, Ladder, SavedRooms, Scoreboard
from tailchase_server.play.client import Client
from tailchase_server.play.lobby import Lobby
from tailchase_server.play.moving import Moved, MovingError
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import decode_from_client, encode
from tailchase_shared.protocol.ladder import LadderRequest
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.names import clean_name
from tailchase_shared.protocol.packing import MalformedError
from tailchase_shared.protocol.rooms import BotInfo

SECRET_BYTES = range(16, 65)
# Larger frames can be slow to decode.
_SMALL_FRAME_BYTES = 256


class SessionPolicy(Struct, frozen=True):
    # What the welcome says.
    bots: tuple[BotInfo, ...] = ()
    practice: bool = False
    features: tuple[m.Feature, ...] = ()
    # Seconds of silence after which a connection counts as lost. For a player or an owner it is
    # short, so that a stand-in takes over and no other node can have the room at the same time.
    player_silence: float = 6.0
    silence: float = 30.0


class Sessions:
    """Runs each websocket from its hello to its end. However that comes, the lobby hears of it."""

    def __init__(
        self,
        policy: SessionPolicy,
        admission: Admission,
        lobby: Lobby,
        scores: Scoreboard,
        cluster: Cluster | None,
        ladder: Ladder | None = None,
        saved: SavedRooms | None = None,
    ) -> None:
        self._policy, self._admission, self._lobby = policy, admission, lobby
        self._scores, self._cluster, self._ladder, self._saved = scores, cluster, ladder, saved
        self._queue = FairQueue()

    async def run(self, connection: ClientConnection) -> None:
        client, dispatcher, on_purpose = None, None, False
        try:
            hello = await self._hello(connection)
            moved = await self._find_room(hello)
            if moved is not None and hello.rules:
                connection.deliver(encode(m.Redirect(moved.url)))
                raise MovingError
            # A client that gave up meanwhile must not count as back.
            if not connection.writable:
                return
            client = self._greet(connection, hello, moved)
            dispatcher = self._dispatcher(connection, client)
            await self._serve(connection, client, dispatcher)
        except ConnectionClosed as closed:
            on_purpose = closed.rcvd is not None and closed.rcvd.code == CloseCode.NORMAL_CLOSURE
            if closed.sent is not None and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                metrics.REFUSALS.labels(Reason.TOO_BIG).inc()
        except MalformedError as error:
            problem = f"That message is malformed: {error}."
            connection.refuse(RefusedError(Reason.MALFORMED, problem))
        except MovingError:
            connection.send_away()
        except RefusedError as refusal:
            connection.refuse(refusal)
        finally:
            # After a resume, the client belongs to the newer connection.
            if client is not None and client.connection is connection:
                self._lobby.disconnect(client, on_purpose=on_purpose)
                if self._ladder is not None:
                    self._ladder.forget(client)
            connection.hang_up(CloseCode.INTERNAL_ERROR)
            if dispatcher is not None:
                await dispatcher.close()

    def _dispatcher(self, connection: ClientConnection, client: Client) -> Dispatcher:
        services = self._lobby, self._scores, self._cluster, self._ladder, self._saved
        return Dispatcher(connection, client, *services, self._admission.code_guesses)

    async def _serve(
        self, connection: ClientConnection, client: Client, dispatcher: Dispatcher
    ) -> None:
        patience = partial(self._patience, client)

        def handle(message: m.Message) -> None:
            # Meanwhile, another connection may have resumed this client.
            if not connection.refused:
                dispatcher.handle(message)

        connection.on_writable = dispatcher.catch_up
        connection.watch(patience)
        while not connection.refused:
            message = await self._receive(connection, dispatcher.shortcut)
            if isinstance(message, LadderRequest):
                await dispatcher.ask_ladder(message)
                continue
            if not isinstance(message, COSTLY):
                handle(message)
                continue
            if await dispatcher.prepare_for(message):
                await self._queue.run(connection.address, partial(handle, message))
            # They may have taken a seat.
            connection.watch(patience)

    async def _receive(
        self, connection: ClientConnection, shortcut: Callable[[bytes], bool] | None = None
    ) -> m.Message:
        frame = await connection.next_message(shortcut)
        if len(frame) <= _SMALL_FRAME_BYTES:
            return decode_from_client(frame)
        return await self._queue.run(connection.address, partial(decode_from_client, frame))

    async def _hello(self, connection: ClientConnection) -> m.Hello:
        seconds = self._admission.handshake_seconds
        try:
            async with asyncio.timeout(seconds):
                hello = await self._receive(connection)
        except TimeoutError:
            raise RefusedError(Reason.TOO_SLOW, f"No hello came within {seconds:g} s.") from None
        if not isinstance(hello, m.Hello):
            raise MalformedError("the first message must be hello")
        if hello.secret is not None and len(hello.secret) not in SECRET_BYTES:
            raise MalformedError(f"a secret has {SECRET_BYTES[0]} to {SECRET_BYTES[-1]} bytes")
        return hello

    async def _find_room(self, hello: m.Hello) -> Moved | None:
        """Look for the room of a token that this server does not know. Raises MovingError."""
        if self._saved is None or not hello.resume or self._lobby.holds(hello.resume):
            return None
        return await self._saved.by_token(hello.resume, _identity(hello))

    def _greet(self, connection: ClientConnection, hello: m.Hello, moved: Moved | None) -> Client:
        # A token proves an earlier welcome, so a classmate's wrong guesses cannot cost a seat.
        resuming = self._lobby.holds(hello.resume)
        if not resuming:
            self._admission.check_password(connection.address, hello.password or "")
        self._admission.admit(connection, resuming=resuming)
        resumed = self._lobby.resume(hello.resume, connection) if hello.resume else None
        client, policy = resumed or self._newcomer(connection, hello), self._policy
        offer = policy.bots, policy.practice, self._features()
        client.send(m.Welcome(m.PROTOCOL_VERSION, client.member.name, *offer, resumed is not None))
        self._lobby.show_room(client)
        if moved is not None:
            # A client of the first release follows a redirect only after a request of its player's.
            advice = f"Your room is on another server now. Join {moved.code} to go on."
            client.send(m.Left(Reason.SHUTDOWN, advice))
        elif hello.resume and resumed is None:
            client.send(m.Left(Reason.SEAT_GONE, "Your place in the room is gone."))
        if self._cluster is not None:
            self._cluster.greet(client)
        if resumed is None:
            self._scores.greet(client)
        if self._saved is not None and not hello.resume:
            self._saved.greet(client)
        return client

    def _features(self) -> tuple[m.Feature, ...]:
        """A node with no ladder of its own leads to that of its site."""
        leads = self._ladder is None and self._cluster is not None and self._cluster.knows_ladder
        return (*self._policy.features, m.Feature.LADDER) if leads else self._policy.features

    def _newcomer(self, connection: ClientConnection, hello: m.Hello) -> Client:
        try:
            name = clean_name(hello.name)
        except TailchaseError as error:
            raise RefusedError(Reason.NAME, str(error)) from None
        client = Client.new(name, _identity(hello), connection.address, hello.rules, connection)
        self._lobby.connect(client)
        return client

    def _patience(self, client: Client) -> float:
        matters = client.room is not None and client.room.depends_on(client.id)
        return self._policy.player_silence if matters else self._policy.silence


def _identity(hello: m.Hello) -> bytes | None:
    return None if hello.secret is None else hashlib.sha256(hello.secret).digest()
