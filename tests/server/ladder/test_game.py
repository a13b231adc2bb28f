"""The ladder's own rulings, and its marks."""

import asyncio
from contextlib import closing

import pytest

from tailchase_server.bots.catalog import built_in
from tailchase_server.bots.safety import safe_move
from tailchase_server.controllers.backend import InlineBackend
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.ladder.game import DROPPED_OUT, play_game
from tailchase_server.ladder.marks import Marks
from tailchase_server.ladder.share import LoopShare
from tailchase_server.ladder.table import Competitor, RatedVersion
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.game.game import Game
from tests.dial_in import SMALL, RankedGame
from tests.faulty_bots import faulty
from tests.ladder import SILENT, student
from tests.wire import until

NAMES = ("ada", "bob")


def straight(board, seat):
    return board.snakes[seat].heading


async def test_a_drop_loses_even_if_the_rival_dies_on_that_tick(net):
    def drop_out_at_the_wall(board, seat):
        rival = board.snakes[1 - seat]
        if board.grid.step(rival.head, rival.heading) is not None:
            return safe_move(board, seat)
        ada.cut()
        return SILENT

    server = await net.serve()
    ada, _ = await student(net, "ada", drop_out_at_the_wall), await student(net, "bob", straight)
    with RankedGame(server, *NAMES) as ranked:
        result = await play_game(ranked.game, ranked.seats, NAMES, LoopShare(1))
    assert not ranked.board.living()
    assert (result.winner, result.ending) == (1, DROPPED_OUT)


async def test_a_game_counts_for_nobody_if_both_drop_out_at_once(net):
    server = await net.serve()
    bots = [await student(net, name, lambda board, seat: SILENT) for name in NAMES]
    with RankedGame(server, *NAMES) as ranked:
        playing = asyncio.create_task(play_game(ranked.game, ranked.seats, NAMES, LoopShare(1)))
        await until(lambda: all(bot.unanswered for bot in bots))
        for bot in bots:
            bot.cut()
        assert await playing is None


@pytest.fixture
async def factory():
    async with BotFactory(WorkerPool(), InlineBackend) as made:
        yield made


def marks_of(factory, **kinds):
    named = {Competitor(name, True, RatedVersion(0, 1, "", None)): kinds[name] for name in kinds}
    return Marks(named, SMALL, own=factory, background=factory)


async def test_a_game_counts_for_nobody_if_a_mark_fails(factory):
    game, marks = (
        Game(SMALL, 2, 1),
        marks_of(factory, sound=built_in("classic"), bad=faulty("Raises")),
    )
    sound, bad = (marks.seat(mark, game, seat) for seat, mark in enumerate(marks.ready))
    with closing(sound), closing(bad):
        assert await play_game(game, [sound, bad], NAMES, LoopShare(1)) is None


async def test_a_mark_is_compiled_once_and_only_when_a_bot_is_strong_enough_for_it(factory):
    marks = marks_of(factory, **{name: built_in(name) for name in ("hard", "normal", "tricky")})

    def wanted(rating):
        return [mark.name for mark in marks.newly_wanted(rating)]

    assert [wanted(rating) for rating in (2000, 2700, 2800, 9000)] == [[], ["tricky"], [], ["hard"]]
    assert [mark.name for mark in marks.ready] == ["normal"]


async def test_a_mark_is_ready_only_if_it_has_made_a_move(factory):
    marks = marks_of(factory, sound=built_in("classic"), bad=faulty("NeverStarts"))
    marks.ready.clear()
    for mark in marks.kinds:
        await marks.prepare(mark)
    assert [mark.name for mark in marks.ready] == ["sound"]
