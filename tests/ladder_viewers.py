"""Ladders in a known state, for tests of the screens that show them."""

from tailchase_shared.protocol import dial_in
from tailchase_shared.protocol.messages import Nodes, Ping, Pong
from tests.ladder import row_when, serve, student
from tests.stores import free_port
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


async def two_nodes(net):
    """Each knows of the other, and the first runs the ladder."""
    nodes = []
    for _ in range(2):
        port = free_port()
        nodes.append(await serve(net, port=port, public_url=f"ws://127.0.0.1:{port}"))
    for node in nodes:
        probe = await net.client("probe", node.port)
        while len((await probe.next(Nodes)).urls) < 2:
            pass
    return nodes
