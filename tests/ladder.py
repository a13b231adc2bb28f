"""A real ladder, and bots that play on it over the bare protocol."""

import asyncio
from contextlib import suppress

from websockets.exceptions import ConnectionClosed

from tailchase_server.bots.safety import safe_move
from tailchase_shared.game.board import Board
from tailchase_shared.protocol import dial_in
from tailchase_shared.protocol import ladder as m
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.messages import PROTOCOL_VERSION, Error, Hello, Reason
from tests.dial_in import secret_of
from tests.wire import PATIENCE, until

KEY = "the teacher's own key"
# Short games, one mark that needs no compiling, and more time than a stalled machine needs.
QUICK = {
    "ladder": True,
    "ladder_size": "12x12",
    "ladder_max_ticks": 12,
    "ladder_mark": ("greedy",),
    "ladder_timeout_ms": 5000,
    "ladder_share": 100,
    "ladder_key": KEY,
    "workers": 1,
}
SILENT = "silent"


async def serve(net, **options):
    return await net.serve(**QUICK | options)


class Student:
    """A bot. `choose(board, seat)` gives a direction, None to fail, or SILENT to send nothing."""

    def __init__(self, socket, choose):
        self.socket, self.choose = socket, choose
        # All but the questions.
        self.heard = []
        self.board = self._seat = None
        self.unanswered, self.ready = 0, True
        self.reader = asyncio.create_task(self._play())

    def got(self, kind):
        return [one for one in self.heard if isinstance(one, kind)]

    @property
    def results(self):
        return [end.result for end in self.got(dial_in.BotEnd) if end.result != "none"]

    async def send(self, message):
        await self.socket.send(encode(message))

    async def games(self, count):
        """Wait until it has finished this many more."""
        goal = len(self.results) + count
        await until(lambda: len(self.results) >= goal)

    async def hold(self):
        """Wait until it is in a game that cannot go on."""
        self.choose, before = lambda board, seat: SILENT, self.unanswered
        await until(lambda: self.unanswered > before)

    async def resume(self):
        """Answer again, starting with the question that was held."""
        self.choose = safe_move
        await self._answer()

    def cut(self):
        self.socket.transport.abort()

    async def _play(self):
        with suppress(ConnectionClosed):
            async for frame in self.socket:
                await self._follow(decode_from_server(frame))

    async def _follow(self, message):
        if not isinstance(message, dial_in.BotAsk):
            self.heard.append(message)
        if isinstance(message, dial_in.BotStart):
            self.board, self._seat = Board(message.snapshot), message.seat
            await self.send(dial_in.BotReady(message.game, self.ready))
        elif isinstance(message, dial_in.BotAsk):
            for diff in message.diffs:
                self.board.apply(diff)
            await self._answer()

    async def _answer(self):
        if (move := self.choose(self.board, self._seat)) is SILENT:
            self.unanswered += 1
        else:
            game = self.got(dial_in.BotStart)[-1].game
            await self.send(dial_in.BotMove(game, self.board.tick, move))


async def student(net, name, choose=safe_move, version="v1", port=None, secret=None):
    """It has been entered, unless the server refused."""
    bare = await net.dial(port)
    bare.reader.cancel()
    await asyncio.wait([bare.reader])
    bot = Student(bare.socket, choose)
    await bot.send(Hello(PROTOCOL_VERSION, name, secret=secret or secret_of(name)))
    async with asyncio.timeout(PATIENCE):
        while True:
            await bot.send(dial_in.EnterBot(version))
            (answer,) = await until(lambda: bot.got(dial_in.BotEntered | Error)[:1])
            if not isinstance(answer, Error) or answer.code != Reason.FAILED:
                return bot
            # The database was slow. `connect` would try again too.
            bot.heard.remove(answer)
            await asyncio.sleep(0.5)


async def ask(net, request, answer, port=None):
    """On a connection of its own, so that no rate limit is met."""
    client = await net.client("viewer", port)
    await client.send(request)
    answered = await client.next(answer)
    client.cut()
    return answered


async def rows(net, season=None, port=None):
    standings = await ask(net, m.AskStandings(season), m.Standings, port)
    return {row.name: row for row in standings.rows}


async def row_when(net, name, condition):
    """That bot's row, once it meets the condition."""
    async with asyncio.timeout(PATIENCE):
        while not ((row := (await rows(net)).get(name)) and condition(row)):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return row
