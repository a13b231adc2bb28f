"""Bare bots that dial in, and ranked games between connected bots, for tests."""

import asyncio
from contextlib import ExitStack, closing

from tailchase_server.controllers.factory import BotFactory
from tailchase_server.controllers.lineup import Lineup
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import dial_in as d
from tailchase_shared.protocol.codec import decode_from_server, encode
from tests.wire import PATIENCE

SMALL = GameSettings(width=11, height=11, max_ticks=20)


def secret_of(name):
    return name.encode().ljust(16, b".")


async def bare_bot(net, name="robo", version="1", *, boards=False, **hello):
    """A client that has entered as a bot, and answers nothing by itself."""
    bot = await net.client(name, **{"secret": secret_of(name), **hello})
    await bot.send(d.EnterBot(version, boards))
    await bot.next(d.BotEntered)
    return bot


async def go_straight(bot):
    """From now on the bare bot answers every question, as fast as it can."""
    bot.reader.cancel()
    await asyncio.gather(bot.reader, return_exceptions=True)

    async def answer():
        headings = {}
        async for frame in bot.socket:
            bot.heard.append(message := decode_from_server(frame))
            if isinstance(message, d.BotStart):
                headings[message.game] = message.snapshot.snakes[message.seat].heading
                await bot.socket.send(encode(d.BotReady(message.game)))
            elif isinstance(message, d.BotAsk):
                move = d.BotMove(message.game, message.tick, headings[message.game])
                await bot.socket.send(encode(move))
            else:
                bot.unread.append(message)

    bot.reader = asyncio.create_task(answer())
    bot.reader.add_done_callback(lambda task: task.cancelled() or task.exception())


class RankedGame(ExitStack):
    """Connected bots in a game that a test referees, as the ladder would."""

    def __init__(self, server, *names, settings=SMALL, timeout_ms=PATIENCE * 1000):
        super().__init__()
        self.game, self.seats = Game(settings, len(names), 1), []
        self.board, factory = self.game.board, BotFactory(WorkerPool())
        for seat, name in enumerate(names):
            bot = server.lobby.bots.find(name)
            self.enter_context(bot.reserve())
            terms = {"timeout_ms": timeout_ms, "lineup": Lineup(names), "ranked": True}
            controller = factory.connect(bot.link, name, self.board, seat, **terms)
            self.seats.append(self.enter_context(closing(controller)))

    def prepare(self):
        return asyncio.gather(*(seat.prepare() for seat in self.seats))

    def think(self):
        return asyncio.gather(*(seat.think() for seat in self.seats))

    def tick(self):
        diff = self.game.advance([None if seat.dropped else seat.move() for seat in self.seats])
        for seat in self.seats:
            seat.observe(diff)

    async def play(self):
        while self.board.outcome is None:
            await self.think()
            self.tick()
