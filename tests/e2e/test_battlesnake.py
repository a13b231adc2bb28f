"""Bots over HTTP, through the installed commands."""

import asyncio
import signal
import subprocess
from contextlib import contextmanager

import aiohttp
import msgspec
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from tailchase_shared.formats.battlesnake_json import write_game, write_request
from tailchase_shared.formats.map_file import with_map
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board
from tests.terminal import CTRL_C, Terminal, script
from tests.wire import until

NOTE_TAKER = """
def move(board, me):
    seen = board.tick, board.rules, board.wraps, me, board.snakes, str(board)
    with open(__file__ + ".seen", "a") as notes:
        print(seen, file=notes)
    path = board.path(me.head, board.food)
    return board.direction(me.head, path[0]) if path else "up"
"""


@contextmanager
def served(file):
    command = [script("tailchase-arena"), "serve", file, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(word for word in server.stdout.readline().split() if "://" in word)
        finally:
            server.terminate()


async def test_a_served_file_that_is_late_beside_a_wall_turns_away_from_it(tmp_path):
    file = tmp_path / "late.py"
    file.write_text(
        "import time\ndef move(board, me):\n    time.sleep(board.tick)\n    return 'up'"
    )
    board = make_board([(9, 0), (8, 0), (7, 0)], tick=60, rules="battlesnake")
    request = msgspec.json.encode(write_request(board, 0, write_game(board, "late", 200)))
    with served(file) as url:
        async with aiohttp.ClientSession() as session:
            for _ in range(3):
                async with session.post(f"{url}/move", data=request) as reply:
                    assert await reply.json() == {"move": "down"}


@pytest.mark.parametrize(("rules", "wrap"), [("race", True), ("battlesnake-royale", False)])
async def test_in_a_room_a_served_file_sees_what_it_would_see_as_a_file(net, tmp_path, rules, wrap):
    direct, remote = tmp_path / "direct.py", tmp_path / "remote.py"
    for file in (direct, remote):
        file.write_text(NOTE_TAKER)
    plain = GameSettings(rules, 14, 12, food=5, max_ticks=40, wrap=wrap, shrink_every=2)
    options = {"settings": with_map(plain, "rooms"), "people": 0, "seed": 3, "speed": 200}
    with served(remote) as url:
        # That was the trial move.
        remote.with_suffix(".py.seen").unlink()
        timing = {"between_ai_matches": 600}
        await net.serve(bot=(f"direct={direct}", f"remote={url}"), timeout_ms=20_000, timing=timing)
        for name in ("direct", "remote"):
            watcher = await net.client(f"{name} fan")
            await watcher.create(seats=0, bots=("greedy", name), **options)
            await watcher.phase("finished")
    seen = direct.with_suffix(".py.seen").read_text()
    assert "#" in seen and "score=1" in seen
    assert remote.with_suffix(".py.seen").read_text() == seen


@pytest.mark.parametrize("way", ["ctrl+c", "SIGKILL"])
async def test_a_url_bot_hears_the_end_when_a_local_game_exits(way):
    paths = []

    async def snake(request):
        paths.append(request.path)
        return web.json_response({"move": "up"})

    def play_and_exit(url):
        with Terminal("watch", url, "--wrap") as terminal:
            terminal.expect("tick")
            terminal.until(lambda: "/move" in paths)
            assert "/end" not in paths
            if way == "ctrl+c":
                terminal.press(CTRL_C)
            else:
                terminal.process.send_signal(signal.SIGKILL)
            terminal.wait()

    async with RawTestServer(snake) as server:
        await asyncio.to_thread(play_and_exit, str(server.make_url("/")))
        await until(lambda: "/end" in paths)
