"""A ladder that holds still, for tests of the screens that show it."""

from tailchase_shared.protocol import dial_in
from tailchase_shared.protocol.messages import Ping, Pong
from tests.ladder import row_when, student
from tests.wire import until


async def retired(net, name, games):
    """A bot that has played at least that many games and takes no more, and its final row."""
    bot = await student(net, name)
    await bot.games(games)
    await bot.send(dial_in.WithdrawBot())
    # A game may have begun while that was on its way.
    await bot.send(Ping(0))
    await until(lambda: bot.got(Pong))
    await until(lambda: len(bot.got(dial_in.BotStart)) == len(bot.got(dial_in.BotEnd)))
    return bot, await row_when(net, name, lambda row: row.games == len(bot.results))
