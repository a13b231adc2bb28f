"""Entering a bot, and what its answers can and cannot do."""

import asyncio
import time

import pytest
from msgspec.structs import replace

from tailchase_server.controllers import bot_link, connected
from tailchase_server.net.connection import FRAME_BURST
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol import dial_in as d
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.rooms import ConnectedBotInfo
from tests.dial_in import RankedGame, bare_bot, go_straight, secret_of
from tests.wire import ENDLESS, until


def listed(client):
    return [one for one in client.heard if isinstance(one, m.Rooms)][-1]


async def test_the_lobby_lists_bots_as_they_come_change_and_go(net):
    ada = await net.client()
    await ada.send(m.Browse())
    await ada.next(m.Rooms)
    bot = await bare_bot(net)
    await until(lambda: listed(ada).bots == (ConnectedBotInfo("robo", "1"),))
    assert listed(ada).online == 1
    await bot.send(d.WithdrawBot())
    await until(lambda: not listed(ada).bots)
    await bot.send(d.EnterBot("2"))
    await until(lambda: listed(ada).bots == (ConnectedBotInfo("robo", "2"),))
    bot.cut()
    await until(lambda: not listed(ada).bots)


@pytest.mark.parametrize(
    ("name", "secret", "version", "reason"),
    [
        ("robo", None, "1", "not_allowed"),
        ("ＧＲＥＥＤＹ", b"s" * 16, "1", "name"),
        ("robo", b"s" * 16, "", "settings"),
        ("robo", b"s" * 16, "v" * 41, "settings"),
        ("robo", b"s" * 16, "\x1b[2J", "settings"),
    ],
)
async def test_an_entry_that_is_refused_says_why(net, name, secret, version, reason):
    error = await (await net.client(name, secret=secret)).refused(d.EnterBot(version))
    assert (error.code, error.request, error.fatal) == (reason, "enter_bot", False)
    assert not list(net.server.lobby.bots)


async def test_the_host_can_cap_bots_or_have_none(net):
    await net.serve(max_connected_bots=1)
    await bare_bot(net)
    late = await net.client("late", secret=secret_of("late"))
    assert (await late.refused(d.EnterBot("1"))).code == "full"
    await bare_bot(net)

    await net.serve(max_connected_bots=0)
    bot = await net.client("robo", secret=secret_of("robo"))
    assert m.Feature.DIAL_IN not in bot.heard[0].features
    assert (await bot.refused(d.EnterBot("1"))).code == "not_allowed"


async def test_a_name_stays_its_owners_who_can_take_over_from_a_dead_connection(net, tmp_path):
    server = await net.serve(store=True, data_dir=str(tmp_path))
    first = await bare_bot(net)
    second = await bare_bot(net, version="2")
    assert (await first.thrown_out()).code == "replaced"
    assert [bot.version for bot in server.lobby.bots] == ["2"]
    second.cut()
    await until(lambda: not server.lobby.bots.connections)
    thief = await net.client("ROBO", secret=secret_of("thief"))
    assert (await thief.refused(d.EnterBot("1"))).code == "name"


async def test_a_class_and_its_bots_fit_behind_one_address(net):
    server = await net.serve()
    bots = await asyncio.gather(*(bare_bot(net, f"bot{n}") for n in range(30)))
    students = await asyncio.gather(*(net.client(f"student{n}") for n in range(30)))
    for n, (bot, student) in enumerate(zip(bots, students, strict=True)):
        await student.create(bots=(f"bot{n}",))
        await bot.next(d.BotStart)
    assert len(server.lobby.rooms) == 30


async def test_answers_pass_the_rate_limit_and_hold_the_whole_game(net):
    server = await net.serve()
    ada, bob = await bare_bot(net, "ada", boards=True), await bare_bot(net, "bob")
    await go_straight(ada)
    await go_straight(bob)
    settings = replace(ENDLESS, max_ticks=5 * FRAME_BURST)
    with RankedGame(server, "ada", "bob", settings=settings) as game:
        await game.prepare()
        await game.play()
    assert game.board.tick == settings.max_ticks
    assert [seat.effort.failed_moves for seat in game.seats] == [0, 0]

    end = await ada.next(d.BotEnd)
    (start,) = [one for one in ada.heard if isinstance(one, d.BotStart)]
    assert (start.names, end.names) == (("ada", "rival"), ("ada", "bob"))
    assert start.seed != game.game.bot_seed(0)
    board = Board(start.snapshot)
    for message in (one for one in ada.heard if isinstance(one, d.BotAsk | d.BotEnd)):
        for diff in message.diffs:
            board.apply(diff)
        assert message is end or message.snapshot == board.snapshot()
    assert board.snapshot() == game.board.snapshot()
    assert not any(one.snapshot for one in bob.heard if isinstance(one, d.BotAsk))


async def test_whole_boards_are_sent_no_faster_than_their_limit(net, monkeypatch):
    monkeypatch.setattr(bot_link, "BYTES_PER_SECOND", 10_000)
    server = await net.serve()
    await go_straight(bot := await bare_bot(net, boards=True))
    began = time.monotonic()
    with RankedGame(server, "robo", settings=replace(ENDLESS, start_length=300)) as game:
        await game.prepare()
        for _ in range(6):
            await game.think()
            game.tick()
    sizes = [len(encode(one)) for one in bot.heard if isinstance(one, d.BotAsk)]
    # A slow machine can only make this longer.
    assert time.monotonic() - began > sum(sizes[:-1]) / 10_000 - 0.25 > 0
    assert game.seats[0].effort.failed_moves == 0


async def started(net, **terms):
    """A ranked game in which bob plays by himself, and the test answers for ada."""
    server = await net.serve()
    ada = await bare_bot(net, "ada")
    await go_straight(await bare_bot(net, "bob"))
    game = net.stack.enter_context(RankedGame(server, "ada", "bob", **terms))
    preparing = game.prepare()
    start = await ada.next(d.BotStart)
    await ada.send(d.BotReady(start.game))
    await preparing
    return ada, game, start.game


async def test_only_the_first_answer_to_the_open_question_counts(net):
    ada, game, number = await started(net)
    thinking = game.think()
    await ada.next(d.BotAsk)
    await ada.send(
        d.BotMove(number + 1, 0, Direction.LEFT),
        d.BotMove(number, 1, Direction.LEFT),
        d.BotReady(number, ready=False),
        d.BotMove(number, 0, Direction.UP),
        d.BotMove(number, 0, Direction.DOWN),
    )
    await ada.settle()
    await thinking
    assert game.seats[0].move() is Direction.UP
    assert net.server.lobby.bots.find("ada") is not None


async def test_a_late_answer_costs_that_move_and_holds_back_the_next_question(net, monkeypatch):
    monkeypatch.setattr(connected, "OVERDUE_SECONDS", 60)
    ada, game, number = await started(net, timeout_ms=20)
    heading = game.board.snakes[0].heading
    await game.think()
    game.tick()
    thinking = game.think()
    await ada.settle()
    assert [one.tick for one in ada.heard if isinstance(one, d.BotAsk)] == [0]
    await ada.send(d.BotMove(number, 0, Direction.UP))
    await thinking
    assert game.board.snakes[0].heading is heading
    assert game.seats[0].effort.faults == ["No move within 20 ms."]
    assert [(await ada.next(d.BotAsk)).tick for _ in range(2)] == [0, 1]


async def test_a_flood_ends_only_its_senders_connection_and_wakes_its_game(net):
    ada, game, number = await started(net)
    thinking = game.think()
    await ada.next(d.BotAsk)
    flood = [d.BotMove(number, 99)] * (50 * FRAME_BURST)
    await asyncio.gather(ada.send(*flood), return_exceptions=True)
    await thinking
    assert [seat.dropped for seat in game.seats] == [True, False]
    game.tick()
    assert game.board.outcome.winner == 1


@pytest.mark.parametrize("how", ["declines", "is silent", "drops"])
async def test_a_bot_that_is_never_ready_has_not_started_and_gets_no_more_games(
    net, monkeypatch, how
):
    if how == "is silent":
        monkeypatch.setattr(connected, "READY_SECONDS", 0.01)
    server = await net.serve()
    bot = await bare_bot(net)
    with RankedGame(server, "robo") as game:
        preparing = game.prepare()
        start = await bot.next(d.BotStart)
        if how == "declines":
            await bot.send(d.BotReady(start.game, ready=False))
        elif how == "drops":
            bot.cut()
        else:
            assert (await bot.thrown_out()).code == "too_slow"
        await preparing
    assert not game.seats[0].started
    assert not list(server.lobby.bots)
