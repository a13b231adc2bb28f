"""Pairs who play match after match through the real client's session, and note what they see."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from websockets.exceptions import ConnectionClosed

from tailchase_client.net.connection import Status
from tailchase_client.net.session import Session
from tailchase_server.bots.safety import open_moves
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.net.handshake import Login, connect
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.address import Address
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.rooms import Phase, RoomOptions

DUEL = RoomOptions(GameSettings(width=16, height=12, max_ticks=200), people=2, rounds=2, speed=10)
# The share of ticks on which a player does not look where they are going.
_CARELESS = 0.15
# How long a player waits for a result before asking for the next match.
_RESULT_SECONDS = 10
_BETWEEN_MATCHES = Phase.WAITING, Phase.FINISHED
VOID = "void"
UNDONE = "begun after the last stored checkpoint"


@dataclass
class Match:
    """One that a player saw begin."""

    code: str
    number: int
    told: m.Result | None = None
    # Why no result may come, if the player saw a reason.
    excuse: str = ""


class Pair:
    """Its first player keeps the record. A spectator stays on each node that they have played on,
    to see whether the room goes on there too."""

    def __init__(self, number, ports, rng):
        self.names, self._ports, self._rng = (f"ada{number}", f"bob{number}"), ports, rng
        self.matches, self.events, self.breaks = [], Counter(), []
        self.stopping = False
        self._code = self._state = self._last_tick = self._broke_at = None
        self._watchers = {}

    @property
    def has_ticked(self):
        return self._last_tick is not None

    @property
    def is_done(self):
        idle = self._state is None or self._state.phase in _BETWEEN_MATCHES
        return self.stopping and idle and self._broke_at is None

    async def play(self):
        async with asyncio.TaskGroup() as self._tasks:
            for name in self.names:
                self._tasks.create_task(self._keep_playing(name))

    def _login(self, name, port):
        return Login(Address("127.0.0.1", port), name)

    async def _keep_playing(self, name):
        """Whenever the client gives up, its player starts it again and joins by the code."""
        while True:
            await asyncio.sleep(self._rng.uniform(0.5, 2))
            with suppress(TailchaseError):
                session = await Session(self._login(name, self._rng.choice(self._ports))).open()
                try:
                    await self._visit(name, session)
                finally:
                    await session.close()

    async def _visit(self, name, session):
        first = name == self.names[0]
        if self._code is None and first and not self.stopping:
            self._code = (await session.enter([m.Create(DUEL)])).code
        elif self._code is not None:
            await self._join(session, first)
        if (room := session.room) is None:
            return
        room.on_tick = lambda: self._steer(session, room, first)
        if first:
            session.listen(lambda news: self._note(session, room))
            self._note(session, room)
        while room.ended is None and room.code == self._code:
            await asyncio.sleep(0.5)
            has_read = (
                room.result or room.state.phase is Phase.WAITING or room.state_age > _RESULT_SECONDS
            )
            if room.state.phase in _BETWEEN_MATCHES and has_read and not self.stopping:
                room.send(m.Ready() if room.own_seats else m.Join(room.code))
        self.events["a client gave up"] += room.ended is not None

    async def _join(self, session, first):
        try:
            await session.enter([m.Join(self._code, seats=0)])
        except RefusedError as refusal:
            if first and refusal.code == Reason.NO_ROOM:
                self.events["rooms lost"] += 1
                self._code = self._state = self._last_tick = self._broke_at = None

    def _excuse(self, excuse, first):
        """For this room's matches from the one with that number on."""
        for match in self.matches:
            if match.code == self._code and match.number >= first:
                match.excuse = match.excuse or excuse

    def _steer(self, session, room, first):
        if first:
            self._note_tick(session.connection.login.address.port)
        if room.you is not None and room.board.snakes[room.you].alive:
            moves = open_moves(room.board, room.you)
            if moves and self._rng.random() > _CARELESS:
                room.send(m.Turn(self._rng.choice(moves)[0]))

    def _note(self, session, room):
        state, before = room.state, self._state
        if session.connection.status is not Status.CONNECTED:
            self._broke_at = self._broke_at or time.monotonic()
        elif state.seats and state.hold is None and state.phase in _BETWEEN_MATCHES:
            self._broke_at = None
        if state.seats:
            self._state = state
            if state.match > (before.match if before else 0):
                self.matches.append(Match(room.code, state.match))
            self._excuse(UNDONE, state.match + 1)
            if state.void:
                self._excuse(VOID, state.match)
        if (told := room.result) is not None:
            alike = [
                one for one in self.matches if (one.code, one.number) == (told.code, told.match)
            ]
            if not (alike[-1].told and alike[-1].told.saved):
                alike[-1].told = told

    def _note_tick(self, port):
        now = time.monotonic()
        if self._broke_at is not None and self._last_tick is not None:
            self.breaks.append(now - self._broke_at)
        self._broke_at, self._last_tick = None, (port, now)
        if (watcher := self._watchers.get((self._code, port))) is None or watcher.done():
            self._watchers[self._code, port] = self._tasks.create_task(self._watch(port))

    async def _watch(self, port):
        """It never gives up on a silent node. So it hears one that wakes and ticks."""
        code, began = self._code, time.monotonic()
        with suppress(TailchaseError, ConnectionClosed):
            websocket = (await connect(self._login("watcher", port))).websocket
            async with websocket:
                await websocket.send(encode(m.Join(code, seats=0)))
                async for frame in websocket:
                    message = decode_from_server(frame)
                    if code != self._code or isinstance(message, m.Error | m.Redirect):
                        break
                    if isinstance(message, m.Ticks) and self._last_tick is not None:
                        playing_on, at = self._last_tick
                        self.events["ticks on a second node"] += playing_on != port and at > began
        await asyncio.sleep(1)
