"""Files that ask to stay loaded between games."""

import asyncio
from contextlib import closing

import psutil
import pytest

from tailchase import play
from tailchase_server.arena.batch import Batch, play_batch
from tailchase_server.arena.schedule import series
from tailchase_server.bots.base import Limits
from tailchase_server.bots.specs import resolve
from tailchase_server.controllers import worker
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.workers import pool
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board
from tests.controllers import Asker, seated
from tests.wire import is_alive, until

BOT = """
import os, random, tailchase
KEEP_LOADED = {keep}
open(__file__ + ".loads", "a").write("x")
random.random()
def move(board, me):
    while board.tick == 99: pass
    return tailchase.Decision(random.choice([*board.safe_moves(me), "up"]), str(os.getpid()))
"""
WAITS = """
import os, pathlib, time
pathlib.Path(__file__ + ".pid").write_text(str(os.getpid()))
while not os.path.exists(__file__ + ".go"): time.sleep(0.01)
"""


def write(folder, name="bot.py", keep=True):
    (folder / name).write_text(BOT.format(keep=keep))
    return resolve(str(folder / name), 20_000)


def loads(folder):
    return len((folder / "bot.py.loads").read_text())


def board_at(tick):
    return make_board([(2, 2), (1, 2)], tick=tick)


@pytest.fixture
async def game():
    """Plays a game of one move, and gives the process that made it."""

    async def process_of(kind, *, then_hang=False):
        asker = Asker(factory, kind, board_at(0), 0)
        with closing(asker.controller):
            process = psutil.Process(int((await asker.ask(board_at(0))).reason))
            if then_hang:
                await asker.ask(board_at(99), Limits(seconds=0.01))
        await factory.released()
        return process

    async with BotFactory(pool.WorkerPool()) as factory:
        yield process_of


async def test_the_process_is_kept_until_the_file_changes(game, tmp_path):
    kind = write(tmp_path)
    first = await game(kind)
    assert (await game(kind), loads(tmp_path)) == (first, 1)
    write(tmp_path, keep=False)
    second, third = await game(kind), await game(kind)
    assert (len({first, second, third}), loads(tmp_path)) == (3, 3)
    await until(lambda: not any(map(is_alive, (first, second, third))))


async def test_a_process_that_is_still_busy_is_not_kept(game, tmp_path):
    kind = write(tmp_path)
    assert await game(kind, then_hang=True) != await game(kind)


@pytest.mark.parametrize("keep", [True, False])
async def test_loading_outlasts_short_games_if_the_file_is_to_stay(keep, tmp_path):
    path, pid, go = tmp_path / "bot.py", tmp_path / "bot.py.pid", tmp_path / "bot.py.go"
    path.write_text(WAITS + BOT.format(keep=keep))
    kind = resolve(str(path), 20_000)
    async with BotFactory(pool.WorkerPool()) as factory:
        for _ in range(2):
            with closing(factory.create(kind, board_at(0), 0, 0)) as bot:
                preparing = asyncio.create_task(bot.prepare())
                await asyncio.sleep(0)
                await until(lambda: pid.exists() and pid.read_text())
                preparing.cancel()
            await factory.released()
        first = psutil.Process(int(pid.read_text()))
        go.touch()
        if not keep:
            await until(lambda: not is_alive(first))
        asker = Asker(factory, kind, board_at(0), 0)
        with closing(asker.controller):
            assert (int((await asker.ask(board_at(0))).reason) == first.pid) == keep


async def test_a_load_that_runs_out_of_time_is_reported_as_one(tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "LOAD_SECONDS", 0.01)
    monkeypatch.setattr(worker, "LAST_WORDS_SECONDS", 0)
    (path := tmp_path / "bot.py").write_text(WAITS)
    async with seated(resolve(str(path)), board_at(0)) as asker:
        assert asker.controller.given_up.endswith("Loading took over 0.01 s.")


async def test_only_the_latest_few_are_kept(game, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "MAX_KEPT", 1)
    older, newer = await game(write(tmp_path, "a.py")), await game(write(tmp_path, "b.py"))
    await until(lambda: not is_alive(older))
    assert is_alive(newer)


def test_the_arena_and_play_load_it_once_and_a_seed_still_decides_the_game(tmp_path):
    batch = Batch(GameSettings(width=9, height=9), [write(tmp_path)], series(1, 3, 0))
    ticks = [game.ticks for _, game in play_batch(batch, 1)]
    assert loads(tmp_path) == 1
    again = [play(tmp_path / "bot.py", seed=seed, size=(9, 9))[-1].tick for seed in (2, 1, 0)]
    assert (again[::-1], loads(tmp_path)) == (ticks, 2)
