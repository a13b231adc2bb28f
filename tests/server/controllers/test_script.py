import subprocess
import sys
import textwrap
from contextlib import AsyncExitStack

import psutil
import pytest

from tailchase_server.bots.base import Limits
from tailchase_server.bots.specs import resolve
from tailchase_server.controllers import bot as policy
from tailchase_server.controllers import worker
from tailchase_shared.game.geometry import DIRECTIONS
from tests.boards import make_board
from tests.controllers import seated
from tests.wire import is_alive, until

UP, RIGHT, DOWN, LEFT = DIRECTIONS
SHORT = Limits(seconds=0.05)


def board_at(tick):
    return make_board([(2, 2), (1, 2), (0, 2)], food=[(2, 4)], tick=tick)


@pytest.fixture
async def load(tmp_path):
    async def create(source, seed=0, encoding="utf-8-sig"):
        path = tmp_path / "my bot.py"
        path.write_text(textwrap.dedent(source), encoding=encoding, newline="\r\n")
        kind = resolve(str(path), 10_000)
        return await stack.enter_async_context(seated(kind, board_at(0), seed))

    before = set(psutil.Process().children())
    async with AsyncExitStack() as stack:
        yield create
    assert set(psutil.Process().children()) <= before


def ask(bot, tick=0, limits=None):
    return bot.ask(board_at(tick), limits)


async def test_what_a_move_may_return(load):
    bot = await load("""
        from tailchase import Decision, Direction
        def move(board, me):
            return [
                "up",
                Direction.DOWN,
                Decision("down", "Hungry\\n\\x1b[2J" + "!" * 99, board.path(me.head, board.food)),
                Decision("down", path=[me.head, (2, 3), (3, 3), (9, 9)]),
                Decision("up", path=[(2, 3), (2, 4)]),
                None,
                "north",
                me.head,
            ][board.tick]
    """)
    answers = [await ask(bot, tick) for tick in range(8)]
    assert [answer.move for answer in answers] == [UP, DOWN, DOWN, DOWN, UP, *[RIGHT] * 3]
    assert [answer.path for answer in answers[:5]] == [(12,), (32,), (32, 42), (32, 33), (12,)]
    assert answers[2].reason == "Hungry \ufffd[2J" + "!" * 66 + "…"
    assert [answer.fault for answer in answers[:5]] == [None] * 5
    assert answers[5].fault.startswith("move() gave None, not")
    assert answers[6].fault.startswith("move() gave 'north', not")
    assert "board.direction(me.head, point)" in answers[7].fault


async def test_an_exception_shows_only_the_authors_frames(load, tmp_path):
    (tmp_path / "helper.py").write_text("def off(board):\n    board.flood((99, 0))\n")
    bot = await load("""
        import helper
        def move(board, me):
            return "up" if board.tick else helper.off(board)
    """)
    (tmp_path / "my bot.py").write_text("# Edited in mid-match.\n" * 9)
    failed = await ask(bot)
    assert "else helper.off(board)" in failed.fault
    assert failed.move == RIGHT
    assert failed.reason == "Failed: ValueError: (99, 0) is not on the board."
    frames = [line for line in failed.fault.splitlines() if line.startswith("  File")]
    assert frames == [
        f'  File "{tmp_path / "my bot.py"}", line 4, in move',
        f'  File "{tmp_path / "helper.py"}", line 2, in off',
    ]
    assert (await ask(bot, 1)).move == UP


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("def move(:", "SyntaxError"),
        ("moves = 1", "must define move(board, me)"),
        ("async def move(board, me): pass", "cannot be async"),
        ("INFO = {'apiversion': '1'}\ndef move(game_state): pass", "give its URL"),
    ],
)
async def test_a_file_that_does_not_load_says_why_on_every_move(load, source, fault):
    bot = await load(source)
    assert all([fault in (await ask(bot, tick)).fault for tick in (0, 1)])


async def test_files_saved_in_other_encodings(load):
    source = "def move(board, me): return 'up'  # café"
    assert (await ask(await load(f"# coding: latin-1\n{source}", encoding="latin-1"))).move == UP
    wide = await load(source, encoding="utf-16")
    assert (await ask(wide)).fault == "my bot.py is UTF-16. Save it as UTF-8."


async def test_printing_reading_and_exiting_harm_nothing(load, capfd):
    bot = await load("""
        import os, sys
        def move(board, me):
            print("thinking")
            os.write(1, b"{}\\n")
            assert sys.stdin.read() == ""
            if board.tick == 1:
                sys.exit()
            if board.tick == 2:
                os._exit(7)
            return "up"
    """)
    answers = [await ask(bot, tick) for tick in range(4)]
    assert [answer.move for answer in answers] == [UP, RIGHT, RIGHT, UP]
    assert "SystemExit" in answers[1].fault
    assert answers[2].fault == "Its process ended with status 7."
    out, err = capfd.readouterr()
    assert (out, err.count("thinking")) == ("", 4)


async def test_a_late_move_is_dropped_and_the_bot_keeps_its_memory(load, monkeypatch):
    monkeypatch.setattr(worker, "GRACE_SECONDS", 10)
    bot = await load("""
        import time
        from tailchase import Decision
        seen = []
        def move(board, me):
            seen.append(board.tick)
            time.sleep(0 if board.tick else 0.2)
            return Decision("down" if board.tick else "up", str(seen))
    """)
    late, following = await ask(bot, 0, SHORT), await ask(bot, 1)
    assert (late.move, late.fault) == (RIGHT, "No move within 50 ms.")
    assert (following.move, following.reason) == (DOWN, "[0, 1]")


async def test_a_hung_bot_starts_again_from_the_same_source_until_it_is_given_up(load, monkeypatch):
    monkeypatch.setattr(worker, "GRACE_SECONDS", 0.05)
    monkeypatch.setattr(policy, "MAX_LOSSES", 2)
    monkeypatch.setattr(worker, "LAST_WORDS_SECONDS", 10)
    bot = await load("""
        def move(board, me):
            while board.tick == 0: pass
            return "up"
    """)
    edited = await load("def move(board, me): return 'down'")
    assert (
        (await ask(bot, 0, SHORT)).move,
        (await ask(bot, 1)).move,
        (await ask(edited)).move,
    ) == (RIGHT, UP, DOWN)
    await ask(bot, 0, SHORT)
    _, place, *rest = (await ask(bot, 1)).fault.splitlines()
    assert place.endswith('my bot.py", line 3, in move')
    assert rest == [
        "    while board.tick == 0: pass",
        "It hung.",
        "It hung or exited 2 times, and was given up for this game.",
    ]


async def test_a_seed_repeats_random_choices(load):
    source = """
        import random, tailchase
        def move(board, me): return tailchase.Decision("up", f"{random.random()} {hash('a')}")
    """
    first, again, other = [(await ask(await load(source, seed))).reason for seed in (1, 1, 2)]
    assert first == again != other


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
@pytest.mark.parametrize("start", ["subprocess.Popen(['sleep', '60'])", "forked()"])
async def test_a_bots_own_processes_can_be_terminated_and_end_with_it(tmp_path, start):
    (tmp_path / "parent.py").write_text(
        textwrap.dedent(f"""
            import multiprocessing, os, subprocess, time, tailchase
            def forked():
                started = multiprocessing.Event()
                child = multiprocessing.Process(target=lambda: (started.set(), time.sleep(60)))
                child.start()
                started.wait()
                return child
            def move(board, me):
                ended, kept = {start}, {start}
                ended.terminate()
                os.waitpid(ended.pid, 0)
                return tailchase.Decision("up", str(kept.pid))
        """)
    )
    async with seated(resolve(str(tmp_path / "parent.py"), 10_000), board_at(0)) as bot:
        kept = psutil.Process(int((await ask(bot)).reason))
    await until(lambda: not is_alive(kept))


def test_a_bot_stuck_in_compiled_code_does_not_outlive_a_killed_parent(tmp_path):
    (tmp_path / "stuck.py").write_text(
        "import os\ndef move(board, me):\n    print(os.getpid())\n    return sum(range(10**12))"
    )
    parent = """
        from tailchase_server.arena.game import GameSettings, play_game
        from tailchase_server.bots.specs import resolve
        from tailchase_server.controllers import worker
        worker.GRACE_SECONDS, worker.LAST_WORDS_SECONDS = 0.2, 60
        play_game(GameSettings(), [resolve("stuck.py", 50)], 0)
    """
    command = [sys.executable, "-c", textwrap.dedent(parent)]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        assert int(process.stderr.readline()) != process.pid
        process.kill()
        # The bot holds the other end of this pipe for as long as it lives.
        assert process.communicate(timeout=20)[1] == b""
