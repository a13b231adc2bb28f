"""A session with one server or site: its lobby, and the room that the client is in."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeVar

from msgspec.structs import replace

from tailchase_client.model.client_room import ClientRoom
from tailchase_client.net.connection import Connection, Status
from tailchase_client.storage.recorder import Recorder
from tailchase_shared.errors import TailchaseError
from tailchase_shared.net.handshake import Login
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import type_name
from tailchase_shared.protocol.ladder import Standings
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.packing import UnsupportedError
from tailchase_shared.protocol.rooms import ConnectedBotInfo

Answer = TypeVar("Answer", bound=m.Message)

_ANSWER_SECONDS = 10
NODE_LOST = "Your room's server went down, and the room could not be taken up."
ROOM_GONE = "The room closed while you were disconnected."


class _Awaited(NamedTuple):
    request: m.Message
    kind: type[m.Message]
    fits: Callable[[Any], bool]
    answer: asyncio.Future[m.Message]


class Session:
    """Matches answers to requests, follows redirects, and keeps `room` and `rooms` up to date
    across reconnections. Requests take turns, so it waits for one answer at a time."""

    def __init__(self, login: Login) -> None:
        self.connection = Connection(
            login,
            self._receive,
            self._unsupported,
            self._status_changed,
            on_silence=lambda: self.tell(None),
            is_spectator=lambda: self.room is not None and not self.room.own_seats,
        )
        self.recorder: Recorder | None = None
        self.room: ClientRoom | None = None
        self.rooms: m.Rooms | None = None
        # The ladder's present season, and whether this connection is sent its changes.
        self.standings: Standings | None = None
        self.has_live_standings = False
        # The latest answers to `ask_ranking`, by day.
        self.rankings: dict[str, m.Ranking] = {}
        # Each is called after every change, with a message for the player if there is one.
        self.listeners: list[Callable[[str | None], None]] = []
        self._awaited: _Awaited | None = None
        self._turn = asyncio.Lock()
        self._browsing = self._rejoining = False
        # Until the server confirms a leave, what it sends is about the room that was left.
        self._leaving = 0
        self._why_room_ended = ""
        # News that came before any screen was listening.
        self._pending_news: str | None = None

    @property
    def connected_bots(self) -> tuple[ConnectedBotInfo, ...]:
        """Those that had dialled in when the client was last outside a room."""
        return () if self.rooms is None else self.rooms.bots

    async def open(self) -> Self:
        await self.connection.open()
        return self

    async def close(self) -> None:
        self._end_room("")
        if self.recorder is not None:
            self.recorder.close()
        await self.connection.close()

    def listen(self, listener: Callable[[str | None], None]) -> None:
        self.listeners.append(listener)
        if self._pending_news is not None:
            listener(self._pending_news)
            self._pending_news = None

    def tell(self, news: str | None) -> None:
        if not self.listeners:
            self._pending_news = news or self._pending_news
        for listener in self.listeners:
            listener(news)

    async def scores(self) -> m.Scores:
        """Raises TailchaseError."""
        scores = await self.ask(m.AskScores(), m.Scores)
        if scores.problem is not None:
            raise TailchaseError(scores.problem)
        return scores

    def browse(self) -> None:
        if not self._browsing:
            self._browsing = True
            self.connection.send(m.Browse())

    async def ask(
        self,
        request: m.Message,
        kind: type[Answer],
        fits: Callable[[Answer], bool] = lambda answer: True,
    ) -> Answer:
        """Send a request and wait for an answer that `fits`, from whichever node it is for. Raises
        TailchaseError."""
        async with self._turn:
            reply = await self._ask_here(request, kind, fits)
            if isinstance(reply, m.Redirect):
                reply = await self._ask_here(await self._follow(reply, request), kind, fits)
        if not isinstance(reply, kind):
            raise TailchaseError("The site keeps sending you from one server to another.")
        return reply

    async def _follow(self, redirect: m.Redirect, request: m.Message) -> m.Message:
        """Move to the other node and return the request to send next. If the move fails, a new
        room is opened on this node."""
        welcome = self.connection.welcome
        try:
            await self.connection.move(redirect.url)
        except TailchaseError:
            if not isinstance(request, m.Create | m.Quick):
                raise
        finally:
            if self.connection.welcome is not welcome:
                self._moved()
        return replace(request, stay=True) if isinstance(request, m.Create | m.Quick) else request

    def _moved(self) -> None:
        self._end_room("")
        self._leaving, self.has_live_standings = 0, False
        if self._browsing:
            self.connection.send(m.Browse())

    async def _ask_here(
        self, request: m.Message, kind: type[m.Message], fits: Callable[[Any], bool]
    ) -> m.Message:
        if self.connection.status is not Status.CONNECTED:
            raise TailchaseError(self.connection.problem or "Still reconnecting.")
        answer: asyncio.Future[m.Message] = asyncio.get_running_loop().create_future()
        self._awaited = _Awaited(request, kind, fits, answer)
        self.connection.send(request)
        try:
            return await asyncio.wait_for(answer, _ANSWER_SECONDS)
        except TimeoutError:
            raise TailchaseError("The server did not answer.") from None
        finally:
            self._awaited = None

    async def enter(self, requests: Sequence[m.Message]) -> ClientRoom:
        """Enter a room by the first of the requests whose settings the server accepts."""
        for request in requests:
            try:
                await self.ask(request, m.Joined)
                break
            except RefusedError as refusal:
                if refusal.code != Reason.SETTINGS or request is requests[-1]:
                    raise
        if self.room is None:
            raise TailchaseError(self._why_room_ended or "The room has closed.")
        return self.room

    def leave(self) -> None:
        if self.room is not None:
            self._give_up_place(self.connection.token)

    def _give_up_place(self, token: str | None, reason: str = "") -> None:
        """The token is kept until the server confirms, so that a reconnection can try again."""
        self._end_room(reason)
        self.connection.token = token
        self._leaving += 1
        self.connection.send(m.Leave())
        if self._browsing:
            self.connection.send(m.Browse())

    @property
    def _is_entering(self) -> bool:
        return self._awaited is not None and self._awaited.kind is m.Joined

    def _receive(self, message: m.Message) -> None:
        news = None
        self._note_lists(message)
        if isinstance(message, m.Left):
            news = self._left(message)
        elif isinstance(message, m.Error):
            news = self._refused(message)
        elif isinstance(message, m.Notice):
            news = message.message
        elif isinstance(message, m.Redirect) and self._rejoining:
            self._give_up_rejoining()
        elif isinstance(message, m.Joined) and not self._leaving:
            self._joined(message)
        elif self.room is not None:
            self.room.follow(message)
            if isinstance(message, m.Pong):
                # The first request for a snapshot may have been refused.
                self.room.resync()
        if self._awaited and not self._awaited.answer.done():
            _, kind, fits, answer = self._awaited
            if isinstance(message, m.Redirect) or (isinstance(message, kind) and fits(message)):
                answer.set_result(message)
        if not self._waits_for_frame(message):
            self.tell(news or (self.recorder.take_problem() if self.recorder else None))

    def _note_lists(self, message: m.Message) -> None:
        match message:
            case m.Rooms():
                self.rooms = message
            case m.Ranking():
                self.rankings[message.day] = message
            case Standings(ended_at=None, problem=None):
                self.standings = message
            case m.Redirect():
                # Unasked, it says that the ladder has moved.
                self.has_live_standings = False

    def _waits_for_frame(self, message: m.Message) -> bool:
        """Whether the room's next frame comes soon enough to show the message."""
        if self.room is None:
            return False
        if isinstance(message, m.Ticks):
            return self.room.is_paced
        return isinstance(message, m.Pong) and self.room.is_running

    def _joined(self, joined: m.Joined) -> None:
        if self.room is None and not self._is_entering:
            # The player has left this room since, or has stopped waiting for it.
            self._give_up_place(joined.token)
            return
        if self.room is not None and self.room.code == joined.code:
            self.room.rejoin(joined)
        else:
            self._end_room("")
            connection = self.connection
            stamps = m.Feature.STAMPS in connection.welcome.features and not connection.login.local
            self.room = ClientRoom(
                joined,
                connection.send,
                time.monotonic,
                self.recorder,
                connection.latency,
                stamps=stamps,
                features=connection.welcome.features,
            )
            if self.recorder is not None:
                self.recorder.forget_match()
        self.connection.token, self._browsing, self._rejoining = joined.token, False, False

    def _left(self, left: m.Left) -> str | None:
        if left.code is None:
            self._leaving = max(0, self._leaving - 1)
            if self.room is None:
                self.connection.token = None
        elif left.code == Reason.SEAT_GONE and self.room is not None:
            return self._rejoin(self.room)
        else:
            self._end_room(left.message)
        return None

    def _rejoin(self, room: ClientRoom) -> str | None:
        """A spectator's place is never held, and a player who came too late can still watch."""
        if self._rejoining:
            return None
        self._rejoining = True
        self.connection.send(m.Join(room.code, seats=0))
        return "Your seat is gone." if room.own_seats else None

    def _refused(self, error: m.Error) -> str | None:
        """A server of the first release does not say which request it refuses."""
        awaited = self._awaited if self._awaited and not self._awaited.answer.done() else None
        if self._rejoining and error.request in (None, "join"):
            # Such a room may come back, and the server says when to try again.
            self._give_up_rejoining(error.message if error.code == Reason.SHUTDOWN else ROOM_GONE)
        elif awaited and error.request in (None, type_name(awaited.request)):
            self._fail(RefusedError(error.code, error.message))
        elif self.room is not None and error.request == "emote":
            # As news, it would take the place of a result.
            self.room.emotes.refuse()
        else:
            return error.message
        return None

    def _give_up_rejoining(self, reason: str = ROOM_GONE) -> None:
        self._rejoining = False
        self._end_room(NODE_LOST if self.connection.failed_over else reason)

    def _unsupported(self, error: UnsupportedError) -> None:
        """A room that this client cannot follow costs it that room, and not the lobby."""
        if self._leaving:
            return
        if self.room is None and not self._is_entering:
            raise error
        reason = f"Upgrade Tailchase to enter this room. {error}."
        self._rejoining = False
        self._give_up_place(self.connection.token, reason)
        self._fail(TailchaseError(reason))
        self.tell(None)

    def _fail(self, error: TailchaseError) -> None:
        """End the wait for an answer, if there is one."""
        if self._awaited and not self._awaited.answer.done():
            self._awaited.answer.set_exception(error)

    def _status_changed(self) -> None:
        connection = self.connection
        self._leaving, self.has_live_standings, self._rejoining, news = 0, False, False, None
        moved = connection.status is Status.CONNECTED and connection.failed_over
        if moved and self.room is not None and not connection.welcome.resumed:
            news = self._rejoin(self.room)
        if connection.status is Status.CONNECTED and self._browsing:
            connection.send(m.Browse())
        elif connection.status is Status.LOST:
            saved = self.room if connection.timed_out else None
            advice = f" If the server comes back, join {saved.code} to go on." if saved else ""
            self._end_room(connection.problem + advice)
            self._fail(TailchaseError(connection.problem))
        self.tell(news)

    def _end_room(self, reason: str) -> None:
        if self.room is not None:
            self.room.end(reason)
            self._why_room_ended = reason
        self.room = self.connection.token = None
