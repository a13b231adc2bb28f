"""Keeping a bot connected to a server, and entered in its newest version."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from tailchase_server.dial_in.game import RemoteGame
from tailchase_server.dial_in.local_bot import LocalBot
from tailchase_shared.errors import TailchaseError
from tailchase_shared.net.channel import Channel
from tailchase_shared.net.handshake import Login, UnreachableError
from tailchase_shared.protocol import dial_in as d
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.messages import Reason, RefusedError

FIRST_RETRY_SECONDS = 0.5
LONGEST_RETRY_SECONDS = 15.0
PING_SECONDS = 2.0
SILENCE_SECONDS = 15.0
_ENTER_AGAIN_SECONDS = 3.0
_PINGS_KEPT = 5
# Beyond the server's own limit, since a game takes a moment to be put away.
_MAX_GAMES = 2 * d.MAX_CHALLENGES
# These pass with time. Any other refusal would only be given again.
_TEMPORARY = {Reason.SHUTDOWN, Reason.FULL, Reason.TOO_FAST, Reason.TOO_SLOW, Reason.FAILED}


async def stay_connected(login: Login, local: LocalBot, stop: asyncio.Event | None = None) -> None:
    """Play until `stop` is set and no ranked game is left, reconnecting whenever that is needed.

    Raises TailchaseError if the server cannot be reached at first, or refuses the bot for good.
    """
    stop = stop or asyncio.Event()
    # Where to try, in turn. On a site, these include its other nodes.
    places, wait, reached, last_problem = deque([login]), FIRST_RETRY_SECONDS, False, ""
    while not stop.is_set():
        channel = Channel(places[0])
        session = Session(channel, local, stop)
        try:
            async with channel:
                reached = True
                await session.run()
        except (UnreachableError, RefusedError) as error:
            if not reached or (isinstance(error, RefusedError) and error.code not in _TEMPORARY):
                raise
            if session.was_entered or str(error) != last_problem:
                cost = _cost(error) if session.in_ranked_game else ""
                local.say(f"{error}{cost} Trying again until it works.")
            last_problem = str(error)
        if session.was_entered:
            wait = FIRST_RETRY_SECONDS
        if channel.nodes:
            places = deque([*_nodes(channel), login])
        places.rotate(-1)
        if session.redirect is not None:
            places = deque([channel.login.at(session.redirect), login])
        # At random, so that a whole class does not come back at one instant.
        await _wait_for(stop, wait * random.uniform(0.5, 1))
        wait = min(2 * wait, LONGEST_RETRY_SECONDS)


class Session:
    """One connection. It ends when the server sends the bot elsewhere, or after `stop`."""

    def __init__(self, channel: Channel, local: LocalBot, stop: asyncio.Event) -> None:
        self._channel, self._local, self._stop = channel, local, stop
        self.was_entered = False
        self.redirect: str | None = None
        self._games: dict[int, RemoteGame] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        # The version that the server was last asked to play, and the earliest time to ask again.
        self._offered: str | None = None
        self._enter_at = 0.0
        self._review = asyncio.Event()
        # What the author was last told, so that it is not repeated.
        self._entry: d.BotEntered | None = None
        self._last_refusal = ""
        self._heard_at = self._pinged_at = time.monotonic()
        self._round_trips: deque[float] = deque(maxlen=_PINGS_KEPT)

    @property
    def in_ranked_game(self) -> bool:
        return any(game.start.ranked for game in self._games.values())

    async def run(self) -> None:
        """Raises TailchaseError."""
        if m.Feature.DIAL_IN not in self._channel.welcome.features:
            why = "Its host has turned that off, or it needs an upgrade."
            raise TailchaseError(f"{self._channel.login.address} takes no bots. {why}")
        for work in (self._listen(), self._keep_entered(), self._keep_alive(), self._wind_down()):
            self._start(work)
        try:
            await self._ended
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        """If it raises, the session ends with that error."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and not self._ended.done():
            self._ended.set_exception(error)

    def _end(self) -> None:
        if not self._ended.done():
            self._ended.set_result(None)

    async def _listen(self) -> None:
        while True:
            message = await self._channel.receive()
            self._heard_at = time.monotonic()
            match message:
                case d.BotAsk() | d.BotEnd() if message.game in self._games:
                    self._games[message.game].receive(message, min(self._round_trips, default=0))
                case d.BotStart():
                    self._begin(message)
                case d.BotEntered():
                    self._show_entry(message)
                case m.Pong():
                    self._round_trips.append(self._heard_at - self._pinged_at)
                # Earlier ones are meant for players.
                case m.Notice() if self.was_entered:
                    self._show_notice(message.message)
                case m.Redirect():
                    self.redirect = message.url
                    self._end()
                case m.Error():
                    self._put_off(message)

    def _show_entry(self, entry: d.BotEntered) -> None:
        if self._entry is None:
            place = self._channel.login.address
            self._local.say(f"{entry.name} is on {place}, as version {entry.version}.")
        elif entry != self._entry:
            self._local.say(f"From the next game, {entry.name} plays as version {entry.version}.")
        self.was_entered, self._entry, self._last_refusal = True, entry, ""

    def _put_off(self, error: m.Error) -> None:
        if error.code not in _TEMPORARY:
            raise RefusedError(error.code, error.message)
        if error.message != self._last_refusal:
            self._last_refusal = error.message
            self._local.say(f"{error.message} Trying again until it works.")
        self._offered, self._enter_at = None, time.monotonic() + _ENTER_AGAIN_SECONDS

    def _show_notice(self, text: str) -> None:
        """It may be about a game whose result has not been shown yet."""
        if ending := [game for game in self._games.values() if game.ended]:
            ending[-1].notices.append(text)
        else:
            self._local.say(text)

    def _begin(self, start: d.BotStart) -> None:
        if len(self._games) >= _MAX_GAMES or start.game in self._games:
            raise TailchaseError("The server starts more games at once than the protocol allows.")
        game = self._games[start.game] = RemoteGame(start, self._local, self._channel.send)
        self._start(self._play(game))

    async def _play(self, game: RemoteGame) -> None:
        if self._stop.is_set() or not await game.play():
            await self._channel.send(d.BotReady(game.start.game, ready=False))
            # That has withdrawn the bot.
            self._offered = None
            self._review.set()
        del self._games[game.start.game]
        for text in game.notices:
            self._local.say(text)
        self._end_if_stopped()

    async def _keep_entered(self) -> None:
        local = self._local
        while not self._stop.is_set():
            self._review.clear()
            await local.refresh()
            label = None if local.version is None else local.version.label
            if label != self._offered:
                if label is None:
                    # So that its return is shown, even as the same version.
                    self._entry = None
                await asyncio.sleep(self._enter_at - time.monotonic())
                self._offered, self._enter_at = label, time.monotonic() + FIRST_RETRY_SECONDS
                await self._channel.send(d.WithdrawBot() if label is None else d.EnterBot(label))
            await _wait_for(self._review, local.poll_seconds)

    async def _keep_alive(self) -> None:
        """Pings measure the network's share of a move's time, and find a link that has died."""
        unanswered = 0
        while unanswered * PING_SECONDS < SILENCE_SECONDS:
            self._pinged_at = time.monotonic()
            await self._channel.send(m.Ping(0))
            await asyncio.sleep(PING_SECONDS)
            unanswered = 0 if self._heard_at >= self._pinged_at else unanswered + 1
        raise UnreachableError(f"{self._channel.login.address} has gone silent.")

    async def _wind_down(self) -> None:
        await self._stop.wait()
        await self._channel.send(d.WithdrawBot())
        if self.in_ranked_game:
            self._local.say("Finishing a ladder game. Ctrl+C again leaves now, and loses it.")
        self._end_if_stopped()

    def _end_if_stopped(self) -> None:
        if self._stop.is_set() and not self.in_ranked_game:
            self._end()


def _cost(error: TailchaseError) -> str:
    if isinstance(error, RefusedError) and error.code == Reason.SHUTDOWN:
        return " The ladder game that was running counts for nobody."
    return " The ladder game that was running is a loss, unless the server has stopped."


def _nodes(channel: Channel) -> list[Login]:
    """Those that can be used, with the channel's own first."""
    logins = []
    for url in channel.nodes:
        with suppress(UnreachableError):
            logins.append(channel.login.at(url))
    return logins


async def _wait_for(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
