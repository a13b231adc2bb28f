"""Compiling in the background, and the matches that cannot wait for it."""

import logging
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tailchase_server.arena.batch import Batch, play_batch
from tailchase_server.arena.schedule import series
from tailchase_server.search import cache_folder
from tailchase_server.workers import precompile
from tailchase_server.workers.precompile import COMPILER_MODULE, precompiling
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tests.compiling import KIND, offer_uncompiled_bot
from tests.wire import is_alive, until

# With the real bots and the usual cache. It prints the kernels that only a game asked for.
PLAY_AFTER_COMPILING = """
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BUILT_IN
from tailchase_server.search import cache_folder, kernels
from tailchase_server.workers.compiler import compile_all
from tailchase_shared.game.game import Game
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.settings import GameSettings

compile_all()
assert cache_folder.is_complete()
compiled = kernels.names_in_use()
for kind in {kind.kernel: kind for kind in BUILT_IN.values() if kind.kernel}.values():
    for rules in RULE_SETS:
        for snakes, side in (1, 11), (1, 20), (2, 11), (4, 19):
            settings = GameSettings(rules, side, side)
            if kind.refusal(settings, snakes) is None:
                board = Game(settings, snakes, 0).board
                bot = kind.create(board, 0, 0)
                bot.decide(board, Limits())
                bot.explain(board)
print(*kernels.names_in_use() - compiled)
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return cache_folder.cache_folder()


def compilers():
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found += [child] if COMPILER_MODULE in child.cmdline() else []
    return found


def test_the_background_compiles_all_that_any_game_needs():
    assert subprocess.check_output([sys.executable, "-c", PLAY_AFTER_COMPILING]).split() == []


@pytest.mark.skipif(sys.platform == "win32", reason="reads a Unix priority")
async def test_a_server_compiles_at_low_priority_until_it_stops(net, cache):
    await net.serve(no_precompile=False)
    (compiler,) = await until(compilers)
    await until(lambda: compiler.nice() >= 10)
    await net.stack.aclose()
    assert not is_alive(compiler) and not cache_folder.is_complete()


async def test_the_menu_starts_a_compiler_that_dies_with_its_server(cache, tmp_path, monkeypatch):
    terminals = pytest.importorskip("tests.terminal", reason="It needs a pseudo-terminal.")
    monkeypatch.delenv("TAILCHASE_NO_PRECOMPILE")
    (tmp_path / "home").mkdir()
    # Nothing else then starts the local server.
    (tmp_path / "home/settings.toml").write_text("motion = false")
    with terminals.Terminal() as terminal:
        terminal.expect("Play alone")
        (compiler,) = await until(compilers)
        compiler.parent().kill()
        await until(lambda: not is_alive(compiler))
    assert not cache_folder.is_complete()


async def test_a_complete_cache_starts_no_process(cache, caplog):
    cache_folder.mark_complete([])
    caplog.set_level(logging.INFO)
    await precompile._precompile()
    assert (compilers(), caplog.text) == ([], "")


def test_a_cache_is_incomplete_once_a_file_or_a_setting_has_changed(cache, monkeypatch):
    assert not cache_folder.is_complete()
    cache_folder.mark_complete(["a.kernel"])
    assert not cache_folder.is_complete()
    (cache / "a.kernel").touch()
    assert cache_folder.is_complete()
    monkeypatch.setenv("NUMBA_OPT", "1")
    assert not cache_folder.is_complete()


async def test_an_unwritable_cache_gets_a_warning_and_no_compiler(cache, caplog):
    cache.parent.write_text("a file where the folder should be")
    async with precompiling():
        await until(lambda: "Set NUMBA_CACHE_DIR" in caplog.text)
        assert not compilers()


async def test_a_compiler_that_fails_gets_a_warning(cache, caplog, monkeypatch):
    monkeypatch.setattr(precompile, "COMPILER_MODULE", "no_such_module")
    async with precompiling():
        await until(lambda: "in the background failed" in caplog.text)


async def test_every_room_that_waits_is_told_the_progress(net, tmp_path, monkeypatch):
    hold = offer_uncompiled_bot(tmp_path, monkeypatch)
    await net.serve(workers=1)
    players = [await net.client(name) for name in ("ada", "bob")]
    for player in players:
        await player.create(bots=(KIND.name,))
        await player.until(lambda: player.state and player.state.compiled)  # noqa: B023
        assert player.state.phase == "preparing" and player.state.compiled < 100
    hold.unlink()
    for player in players:
        await player.ticks(1)
        states = [one for one in player.heard if isinstance(one, m.RoomState)]
        assert {one.phase for one in states if one.compiled is not None} == {"preparing"}


def test_the_arena_says_that_it_is_compiling_only_when_it_is(cache, capsys):
    batch = Batch(GameSettings(max_ticks=5), [KIND, KIND], series(2, 2, 0))
    assert len(play_batch(batch, jobs=2)) == 2
    assert capsys.readouterr().err.count("Compiling the AI for its first use: 0%") == 1
    play_batch(batch, jobs=1)
    assert capsys.readouterr().err == ""
