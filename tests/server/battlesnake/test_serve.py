import asyncio
import gc
import json
import socket
import subprocess
import sys
import threading
import weakref
from contextlib import AsyncExitStack

import msgspec
import pytest
from aiohttp.test_utils import TestClient, TestServer

from tailchase_server.arena.game import play_game
from tailchase_server.battlesnake import games as served_games
from tailchase_server.battlesnake.games import ServedGames
from tailchase_server.battlesnake.server import make_app, run_server
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.greedy import Greedy
from tailchase_server.bots.specs import resolve
from tailchase_server.cli import authors as commands
from tailchase_server.controllers.backend import ThreadBackend
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats.battlesnake_json import (
    Request,
    read_settings,
    write_game,
    write_request,
)
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board

ME, RIVAL = [(2, 2), (1, 2), (0, 2)], [(7, 7), (7, 8), (7, 9)]


def request(game="one", timeout=20_000, food=(2, 0), snakes=(ME, RIVAL)):
    board = make_board(*snakes, food=[food], rules="battlesnake")
    return msgspec.to_builtins(write_request(board, 0, write_game(board, game, timeout)))


class Spy(Greedy):
    notes = before_moving = None

    def __init__(self, board, seat, seed):
        super().__init__(board, seat, seed)
        self.notes.append("created")
        weakref.finalize(self, self.notes.append, "finished")

    def decide(self, board, limits):
        self.notes.append(limits.seconds)
        self.before_moving()
        return super().decide(board, limits)


@pytest.fixture
async def serve(monkeypatch):
    async def start(before_moving=lambda: None, think_seconds=None):
        monkeypatch.setattr(Spy, "notes", [])
        monkeypatch.setattr(Spy, "before_moving", staticmethod(before_moving))
        bots = await stack.enter_async_context(BotFactory(WorkerPool(), ThreadBackend))
        games = ServedGames(BotKind("spy", "", f"{__name__}:Spy"), bots, think_seconds)
        stack.callback(games.forget_idle, 0)
        client = await stack.enter_async_context(TestClient(TestServer(make_app(games))))
        return client, games, Spy.notes

    async with AsyncExitStack() as stack:
        yield start


async def move(client, body):
    reply = await client.post("/move", json=body)
    assert (reply.status, reply.content_type) == (200, "application/json")
    return (await reply.json())["move"]


async def test_one_bot_plays_a_game_through_even_as_rivals_die(serve):
    client, games, notes = await serve(think_seconds=5)
    assert (await (await client.get("/")).json())["apiversion"] == "1"
    third = [(9, 0), (9, 1), (9, 2)]
    assert (await client.post("/start", json=request(snakes=(ME, RIVAL, third)))).status == 200
    assert await move(client, request(food=(2, 5))) == "down"
    over = request()
    over["you"]["body"][0]["x"] = -1
    assert (await client.post("/end", json=over)).status == 200
    assert (notes.count("created"), len(games)) == (1, 0)
    assert 0 < notes[1] <= 5


async def test_games_are_thought_about_at_the_same_time(serve):
    together = threading.Barrier(2, timeout=10)
    client, _, _ = await serve(together.wait)
    asked = (move(client, request("one")), move(client, request("two", food=(2, 5))))
    assert await asyncio.gather(*asked) == ["up", "down"]


async def test_a_stuck_bot_still_gets_a_safe_move_in(serve):
    release = threading.Event()
    client, _, _ = await serve(release.wait)
    assert await move(client, request(timeout=50)) == "right"
    release.set()


async def test_games_that_never_end_are_forgotten(serve, monkeypatch):
    monkeypatch.setattr(served_games, "MAX_GAMES", 3)
    client, games, notes = await serve()
    for game in "abcadaea":
        assert await move(client, request(game)) == "up"
    games.forget_idle()
    assert (len(games), notes.count("created")) == (3, 5)
    games.forget_idle(0)
    async with asyncio.timeout(10):
        while notes.count("finished") < 5:
            gc.collect()
            await asyncio.sleep(0.01)


def edited(*keys, value):
    body = inner = json.loads(json.dumps(request()))
    for key in keys[:-1]:
        inner = inner[key]
    inner[keys[-1]] = value
    return json.dumps(body).encode()


EXACT = msgspec.to_builtins(make_board(ME, RIVAL).snapshot())
MALFORMED = [
    b"",
    b"{}",
    b"[]",
    b"\xff",
    b'{"x":' + b"[" * 100_000,
    edited("turn", value="1"),
    edited("turn", value=-1),
    edited("board", "width", value=10**9),
    edited("board", "snakes", value=[]),
    edited("board", "food", value=[{"x": 10, "y": 0}]),
    edited("board", "snakes", 0, "body", value=[]),
    edited("board", "snakes", 1, "id", value="one-0"),
    edited("board", "snakes", 1, "health", value=101),
    edited("you", "id", value="nobody"),
    edited("turn", value=None),
    edited("tailchase", value={"snapshot": EXACT, "seat": 2}),
    edited("tailchase", value={"snapshot": EXACT | {"food": [[100, 0]]}, "seat": 0}),
    edited("tailchase", value={"snapshot": EXACT | {"settings": {"rules": "new"}}, "seat": 0}),
]


async def test_a_malformed_request_gets_a_400_and_spoils_no_game(serve):
    client, _, notes = await serve()
    await move(client, request())
    for path in ("/start", "/move"):
        for body in MALFORMED:
            reply = await client.post(path, data=body)
            assert (reply.status, list(await reply.json())) == (400, ["error"]), body[:300]
    assert await move(client, request()) == "up"
    assert notes.count("created") == 1


@pytest.mark.parametrize(
    "keys",
    [
        ("game", "ruleset", "settings", "hazardMap"),
        ("game", "ruleset", "settings", "royale"),
        ("game", "ruleset"),
        ("game", "timeout"),
        ("board", "hazards"),
        ("you", "customizations"),
        ("you", "name"),
    ],
)
async def test_null_means_absent(serve, keys):
    client, _, _ = await serve()
    assert await move(client, json.loads(edited(*keys, value=None))) == "up"


@pytest.mark.parametrize("wrap", [False, True])
def test_royale_is_read_from_the_map_under_any_rule_set(wrap):
    board = make_board(ME, RIVAL, rules="battlesnake-royale", wrap=wrap)
    sent = msgspec.to_builtins(write_request(board, 0, write_game(board, "one", 500)))
    sent["game"]["ruleset"]["name"] = "wrapped" if wrap else "standard"
    read = msgspec.convert(sent, Request)
    assert read_settings(read.game, read.board) == board.settings


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(TailchaseError, match=f"Cannot listen on 127.0.0.1:{port}"):
            run_server(resolve("greedy"), "127.0.0.1", port, None)


def test_a_file_is_not_served_as_if_think_ms_held_for_it(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("tailchase_server.battlesnake.server.run_server", lambda *arguments: None)
    (tmp_path / "mine.py").touch()
    for bot, warned in (("greedy", False), (str(tmp_path / "mine.py"), True)):
        commands.serve(bot, think_ms=20)
        assert ("--think-ms" in capsys.readouterr().err) == warned


def test_a_served_bot_plays_the_same_game_as_the_bot_itself():
    code = "from tailchase_server.cli.arena import main; main()"
    command = [sys.executable, "-c", code, "serve", "greedy", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(word for word in server.stdout.readline().split() if "://" in word)
            settings = GameSettings("battlesnake-royale", 11, 9, shrink_every=5)
            direct, served = (
                play_game(settings, [resolve(spec, 10_000), resolve("classic")], 1)
                for spec in ("greedy", url)
            )
        finally:
            server.terminate()
    assert served.seats[0].effort.failed_moves == 0
    assert (served.ticks, served.winner) == (direct.ticks, direct.winner)
    assert [seat.length for seat in served.seats] == [seat.length for seat in direct.seats]
