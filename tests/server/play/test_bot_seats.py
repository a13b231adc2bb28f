"""Bots in rooms that are late, busy, broken, or the host's own."""

import asyncio
import re
import shutil
import sys

import pytest
from aiohttp import web
from msgspec.structs import replace

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_server.bots.roster import Roster
from tailchase_server.cli import local
from tailchase_server.controllers.bot import LATE, MAX_LOSSES
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tests.faulty_bots import FAULTY_TICK, faulty
from tests.wire import ENDLESS, is_alive, metric, until, workers

UP, RIGHT, DOWN, LEFT = Direction
GREEDY = Roster((), 500)["greedy"]


@pytest.fixture
async def bots():
    async with BotFactory(WorkerPool()) as factory:
        yield factory


def live(bots, board):
    return bots.create(GREEDY, board, 0, 0, lambda: Limits(seconds=0.1), speed=8)


def listed(folder, **bodies):
    """`--bot` values for Python files whose `move` has these bodies."""
    for name, body in bodies.items():
        (folder / f"{name}.py").write_text(f"import os\ndef move(board, me):\n    {body}\n")
    return tuple(f"{name}={folder / name}.py" for name in bodies)


async def test_a_late_bot_follows_its_fallback_path_and_then_moves_safely(bots):
    game = Game(GameSettings(), 1, 3)
    board, bot = game.board, live(bots, game.board)
    plan = list(built_in("greedy").create(board, 0, 0).decide(board, Limits()).path)
    await bot.think()
    heads = []
    for _ in range(len(plan) + 60):
        bot.observe(game.advance([bot.move()]))
        heads.append(board.snakes[0].head)
    assert len(set(map(int.__sub__, plan, plan[1:]))) > 1, "the plan must bend"
    assert heads[: len(plan)] == plan
    assert (board.snakes[0].alive, bot.effort.failed_moves) == (True, len(heads) - 1)
    assert bot.effort.faults == [LATE]


@pytest.mark.parametrize(
    "program", [shutil.which("false"), "no-such-program"], ids=["exits", "absent"]
)
async def test_a_bot_whose_worker_never_works_is_given_up(bots, monkeypatch, program):
    monkeypatch.setattr(sys, "executable", program)
    game, before = Game(GameSettings(), 1, 3), metric("workers_lost_total")
    bot = bots.create(GREEDY, game.board, 0, 0)
    for _ in range(5):
        await bot.think()
        bot.observe(game.advance([bot.move()]))
    assert (bot.effort.failed_moves, "given up" in bot.effort.faults[0]) == (5, True)
    assert metric("workers_lost_total") == before + MAX_LOSSES


async def test_a_bot_whose_answer_came_too_late_is_asked_about_the_present_board(bots):
    game = Game(GameSettings(), 1, 3)
    bot = live(bots, game.board)
    await bot.prepare()
    asked = bot.think_ahead()
    bot.observe(game.advance([bot.move()]))
    assert bot.think_ahead() is asked and not isinstance(asked, asyncio.Task)
    await until(lambda: bot._answer is not None)
    assert bot.move() == GREEDY.create(game.board, 0, 0).decide(game.board, Limits()).move
    assert bot.effort.failed_moves == 1


@pytest.mark.parametrize("name", ["Crashes", "Hangs"])
async def test_a_bot_that_is_not_waited_for_is_asked_again_after_a_loss(bots, name):
    game, before = Game(GameSettings(), 1, 3), metric("workers_lost_total")
    bot = bots.create(faulty(name), game.board, 0, 0, speed=8)
    while game.board.tick < FAULTY_TICK:
        await bot.think()
        bot.observe(game.advance([bot.move()]))
    bots.pool.hang_seconds = 0.05
    bot.think_ahead()
    await until(lambda: bot.given_up)
    assert metric("workers_lost_total") == before + MAX_LOSSES


async def test_bots_that_come_and_go_queue_no_work_behind_a_busy_worker(bots):
    board = Game(GameSettings(), 1, 3).board
    for _ in range(50):
        bot = live(bots, board)
        bot.think_ahead()
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        bot.close()
        (worker,) = bots.pool._workers
        assert len(worker._waiting) <= 1
    assert worker._waiting


async def test_a_compile_in_progress_holds_up_no_other_room(net):
    waiting, ada = await net.client("bob"), await net.client()
    await waiting.create(bots=("hunter",))
    (compiling,) = await until(workers)
    # To the server this is a compilation, whether or not the cache is warm.
    compiling.suspend()
    before = metric("bot_seconds_count", bot="greedy")
    await ada.create(settings=ENDLESS, bots=("greedy",), speed=60)
    await ada.until(lambda: metric("bot_seconds_count", bot="greedy") > before + 5)
    assert waiting.state.phase == "preparing"


async def test_a_long_search_on_the_largest_board_holds_up_no_other_room(net, tmp_path):
    begun = tmp_path / "begun"
    search = f"open({str(begun)!r}, 'w').close(); sum(range(10**12))"
    await net.serve(bot=listed(tmp_path, heavy=search), timeout_ms=5000)
    watcher = await net.client("eve")
    await watcher.create(seats=0, settings=ENDLESS, people=0, bots=("heavy",))
    await until(begun.exists)
    ada, _ = await net.duel()
    await ada.ticks(5)
    assert not watcher.diffs


async def test_python_bots_that_hang_exit_or_raise_go_straight_on(net, tmp_path, caplog):
    bodies = {"hangs": "while True: pass", "exits": "os._exit(3)", "raises": "return 1 / 0"}
    await net.serve(bot=listed(tmp_path, **bodies))
    ada = await net.client()
    await ada.create(settings=ENDLESS, bots=tuple(bodies), speed=20)
    await until(lambda: re.search("raises failed.*ZeroDivisionError", caplog.text))
    await until(lambda: re.search("exits failed.*(status 3|exited)", caplog.text))
    await ada.until(lambda: all(seat.faults >= 3 for seat in ada.state.seats[1:]))
    assert len({diff.moves for diff in ada.diffs}) == 1
    assert tmp_path.name not in repr(ada.heard)
    family = [one for worker in workers() for one in (worker, *worker.children())]
    await ada.send(m.Leave())
    await until(lambda: not any(map(is_alive, family)))


async def test_a_bot_may_use_a_timeout_longer_than_the_hang_limit(bots, tmp_path):
    bots.pool.hang_seconds = 0.05
    slow = listed(tmp_path, slow="import time; time.sleep(0.2); return 'up'")
    board = Game(GameSettings(), 1, 3).board
    bot = bots.create(Roster(slow, 20_000)["slow"], board, 0, 0)
    await bot.think()
    assert (bot.move(), bot.effort.failed_moves) == (UP, 0)


async def test_a_local_bot_is_offered_under_the_name_that_the_client_is_told(tmp_path):
    # macOS spells accents in file names with combining marks.
    file = tmp_path / "zoe\u0308.py"
    file.touch()
    (name,) = (await local._name_bots([str(file)])).values()
    assert name in Roster([f"{name}={file}"], 500)


async def test_an_edit_to_a_python_bot_takes_effect_in_the_next_match(net, tmp_path):
    await net.serve(bot=listed(tmp_path, mine="return 'up'"))
    ada = await net.client()
    await ada.create(settings=replace(ENDLESS, start_length=6), bots=("MINE",), speed=30, rounds=1)
    await ada.until(lambda: ada.diffs and ada.diffs[-1].moves[1] == UP)
    listed(tmp_path, mine="return 'left' if board.tick % 2 else 'down'")
    heading = ada.board.snakes[0].heading
    await ada.send(*(m.Turn(Direction((heading + turn) % 4)) for turn in (1, 2, 3)))
    await ada.phase("finished")
    assert ada.board.snakes[1].heading == UP
    await ada.send(m.Ready())
    await ada.until(lambda: ada.state.match == 2 and ada.board.snakes[1].heading == DOWN)


async def test_a_url_bot_plays_and_goes_straight_on_when_it_fails(net):
    calls, script, released = [], ["up"], asyncio.Event()

    async def snake(request):
        calls.append((request.path, await request.json() if request.can_read_body else None))
        if request.path == "/move" and script[0] == "hang":
            await released.wait()
        elif request.path == "/move" and script[0] == "exit":
            request.transport.abort()
        status = 500 if request.path == "/move" and script[0] == "raise" else 200
        return web.json_response({"apiversion": "1", "move": "up"}, status=status)

    runner = web.ServerRunner(web.Server(snake))
    await runner.setup()
    net.stack.push_async_callback(runner.cleanup)
    net.stack.callback(released.set)
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    await net.serve(bot=(f"far=http://127.0.0.1:{runner.addresses[0][1]}",))
    ada = await net.client()
    await ada.create(settings=ENDLESS, bots=("far",), speed=30)
    await ada.until(lambda: ada.diffs and ada.diffs[-1].moves[1] == UP)
    for script[0] in ("hang", "raise", "exit"):
        goal = ada.state.seats[1].faults + 3
        await ada.until(lambda goal=goal: ada.state.seats[1].faults >= goal)
    assert ada.board.snakes[1].heading == UP
    assert "127.0.0.1" not in repr(ada.heard)
    tick = ada.board.tick
    await ada.send(m.Leave())
    (ending,) = await until(lambda: [body for path, body in calls if path == "/end"])
    assert ending["turn"] >= tick


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("mine.py", "NAME=SPEC"),
        ("Easy=greedy", "already a bot"),
        ("mine=absent.py", "no file absent.py"),
        ("=greedy", "visible character"),
    ],
)
def test_a_wrong_listing_names_itself(entry, words):
    with pytest.raises(SettingsError, match=f"--bot '{entry}': .*{words}"):
        Roster([entry], 500)


def test_a_hosts_bot_keeps_a_name_that_has_since_become_a_levels():
    assert Roster(["Tough=greedy"], 500)["tough"] == replace(GREEDY, name="Tough")
    with pytest.raises(SettingsError, match="already a bot"):
        Roster(["Tough=greedy", "tough=easy"], 500)
