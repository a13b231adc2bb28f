import asyncio
import json
import socket
import ssl
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from tailchase_server.arena.game import play_game
from tailchase_server.bots.base import Limits
from tailchase_server.bots.specs import resolve
from tailchase_server.controllers.factory import probe
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.process import Child
from tailchase_shared.protocol import local
from tests.boards import make_board
from tests.controllers import seated
from tests.referee import FOLDER, needs_referee_data
from tests.wire import until


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.calls.append((self.path, None))
        self.reply(b'{"apiversion": "1"}')

    def do_POST(self):
        assert self.headers["Content-Type"] == "application/json"
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append((self.path, body))
        with suppress(OSError):
            self.server.on_move(self) if "/move" in self.path else self.reply(b"ok")

    def reply(self, body, status=200, pause=0):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        for piece in (body[i : i + 1] for i in range(len(body))) if pause else [body]:
            time.sleep(pause)
            self.wfile.write(piece)

    def log_message(self, *args):
        pass


def go_left(handler):
    handler.reply(b'{"move": "left", "shout": "hi\\u001b[2J"}')


@pytest.fixture
def snake(request):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.calls, server.on_move = [], go_left
    server.url = f"http://127.0.0.1:{server.server_port}"
    if getattr(request, "param", None) == "tls":
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


async def play(url, board, *limits, timeout_ms=5000):
    async with seated(resolve(url, timeout_ms), board) as bot:
        return [await bot.ask(board, each) for each in limits or [Limits()]]


def duel(tick=5):
    mine, other = [(2, 0), (1, 0), (0, 0)], [(5, 5), (5, 6), (5, 7)]
    return make_board(mine, other, food=[(9, 9)], tick=tick, rules="battlesnake")


async def test_a_game_is_announced_played_and_ended(snake, monkeypatch):
    monkeypatch.setenv("http_proxy", snake.url)
    (decision,) = await play(snake.url + "/bots/a/?key=1", duel(), Limits(seconds=3))
    assert decision == (Direction.LEFT, "hi\ufffd[2J", (1,), None)
    paths = [f"/bots/a/{path}?key=1" for path in ("", "start", "move", "end")]
    assert [path for path, _ in snake.calls] == paths
    start, move, end = (body for _, body in snake.calls[1:])
    assert start["game"]["id"] == move["game"]["id"] == end["game"]["id"]
    assert (start["game"]["timeout"], move["game"]["timeout"], move["turn"]) == (5000, 3000, 5)
    assert move["you"]["body"] == [{"x": x, "y": 9} for x in (2, 1, 0)]
    assert set(move) == {"game", "turn", "board", "you"}
    assert move["you"] == move["board"]["snakes"][0]
    assert move["board"]["food"] == [{"x": 9, "y": 0}]


def shape(value):
    if isinstance(value, dict):
        return {key: shape(inner) for key, inner in value.items()}
    return [shape(inner) for inner in value[:1]] if isinstance(value, list) else type(value)


@needs_referee_data
async def test_every_field_has_the_official_name_and_type(snake):
    await play(snake.url, duel())
    official = (FOLDER / "logs/02-standard-11x11-2p.jsonl").read_text().splitlines()[1]
    assert shape(snake.calls[2][1]) == shape(json.loads(official))


@pytest.mark.parametrize(
    ("rules", "snakes", "wrap", "name"),
    [
        ("battlesnake", 1, False, "solo"),
        ("battlesnake-wrapped", 2, False, "wrapped"),
        ("battlesnake-royale", 2, False, "royale"),
        ("battlesnake-constrictor", 2, True, "wrapped_constrictor"),
        ("survival", 2, False, "standard"),
    ],
)
async def test_rules_go_by_their_official_names(snake, rules, snakes, wrap, name):
    await play(snake.url, Game(GameSettings(rules, wrap=wrap), snakes, 0).board)
    request = snake.calls[1][1]
    assert (request["game"]["ruleset"]["name"], request["you"]["health"]) == (name, 100)


FAULTS = {
    "status 500": lambda handler: handler.reply(b'{"move": "left"}', 500),
    "status 302": lambda handler: handler.reply(b"", 302),
    "but got <html>": lambda handler: handler.reply(b"<html>"),
    '"LEFT"': lambda handler: handler.reply(b'{"move": "LEFT"}'),
    "but got {": lambda handler: handler.reply(b'{"x":' + b"[" * 60_000),
    "NaN": lambda handler: handler.reply(b'{"move": "left", "score": NaN}'),
    "over 64 KB": lambda handler: handler.reply(b'{"move": "left"}' + b" " * 70_000),
    "hung up": lambda handler: handler.connection.shutdown(socket.SHUT_RDWR),
    "within 200 ms": lambda handler: handler.reply(b'{"move": "left"}', pause=0.05),
}


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_bad_reply_repeats_the_last_move_and_costs_only_that_move(snake, fault):
    replies = iter([FAULTS[fault], go_left])
    snake.on_move = lambda handler: next(replies)(handler)
    first = Limits(seconds=0.2 if "within" in fault else None)
    failed, following = await play(snake.url, duel(), first, Limits())
    assert (failed.move, following.move, following.fault) == (Direction.RIGHT, Direction.LEFT, None)
    assert fault in failed.fault


@pytest.mark.parametrize(
    "reply",
    [
        b'{"Move": "left"}',
        b'{"move": "up", "MOVE": "left", "move": null}',
        b'{"move": "left", "shout": null}',
        b'{"move": "left", "shout": 5}',
        b'{"move": "left", "shout": "caf\xe9"}',
        b'{"move": "left", "shout": "half a pair: \\ud83d"}',
    ],
)
async def test_a_reply_that_the_official_referee_accepts_is_accepted(snake, reply):
    snake.on_move = lambda handler: handler.reply(reply)
    (played,) = await play(snake.url, duel())
    assert (played.move, played.fault) == (Direction.LEFT, None)


@pytest.mark.parametrize("place", ["arena", "room"])
async def test_one_url_in_two_seats_is_told_of_one_game(snake, net, place):
    snake.on_move = lambda handler: handler.reply(b'{"move": "left"}', pause=0.001)
    settings = GameSettings("battlesnake", 11, 11)
    if place == "arena":
        kinds = [resolve(f"{snake.url}/far", 5000)] * 2
        await asyncio.to_thread(play_game, settings, kinds, 1)
    else:
        await net.serve(bot=(f"far={snake.url}",), timeout_ms=5000)
        watcher = await net.client()
        await watcher.create(seats=0, settings=settings, people=0, bots=("far", "far"), seed=1)
    await until(lambda: sum(path.endswith("/end") for path, _ in snake.calls) >= 2)
    first = [body for _, body in snake.calls if body and body["turn"] == 1][:2]
    assert first[0]["game"] == first[1]["game"]
    assert first[0]["board"] == first[1]["board"]
    snakes = first[0]["board"]["snakes"]
    assert {body["you"]["id"] for body in first} == {its["id"] for its in snakes}
    assert [its["name"] for its in snakes] == ["far", "far 2"]
    assert all(int(its["latency"]) > 0 for its in snakes)


async def test_localhost_is_reached_while_its_first_address_is_still_waiting(snake, monkeypatch):
    loop, gave_up = asyncio.get_running_loop(), []
    connect = loop.sock_connect

    async def look_up(host, port, **options):
        return [
            (socket.AF_INET6, socket.SOCK_STREAM, 6, "", ("::1", port, 0, 0)),
            (socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port)),
        ]

    async def connect_as_windows_does(sock, address):
        if sock.family == socket.AF_INET6:
            await asyncio.sleep(0.24)
            gave_up.append(address)
            raise ConnectionRefusedError
        assert not gave_up
        await connect(sock, address)

    monkeypatch.setattr(loop, "getaddrinfo", look_up)
    monkeypatch.setattr(loop, "sock_connect", connect_as_windows_does)
    (played,) = await play(snake.url.replace("127.0.0.1", "localhost"), duel())
    assert (played.move, played.fault) == (Direction.LEFT, None)


async def test_the_first_default_move_is_up(snake):
    snake.on_move = FAULTS["status 500"]
    assert (await play(snake.url, duel(tick=0)))[0].move == Direction.UP


async def test_a_connection_closed_between_moves_is_opened_again(snake):
    connections = []
    snake.on_move = lambda handler: (connections.append(handler.connection), go_left(handler))
    board = duel()
    async with seated(resolve(snake.url, 5000), board) as bot:
        await bot.ask(board)
        connections[0].shutdown(socket.SHUT_RDWR)
        assert (await bot.ask(board)).fault is None


async def test_an_absent_server_is_named_without_its_secrets():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{bound.getsockname()[1]}"
        kind = resolve(f"http://me:secret@{place}/?key=secret")
        with pytest.raises(TailchaseError, match=f"No Battlesnake answers at http://{place}") as no:
            await probe(kind)
    assert kind.name == place
    assert "secret" not in str(no.value)


async def test_local_play_accepts_a_url(snake, data_dir):
    server = await Child.start(local.SERVER_MODULE, local.Answer)
    server.send(local.Start("p", (f"{snake.url}/mine",), timeout_ms=500))
    answer = await server.receive()
    assert await server.stop(60) == 0
    assert answer.bots == ("mine",)
    assert snake.calls == [("/mine", None)]


@pytest.mark.parametrize("snake", ["tls"], indirect=True)
async def test_certificates_are_checked(snake):
    with pytest.raises(TailchaseError, match="certificate is not trusted"):
        await probe(resolve(snake.url.replace("http", "https")))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("localhost:8000", "For a Battlesnake, write http://localhost:8000"),
        ("ftp://localhost", "not a bot's URL"),
        ("http://", "not a bot's URL"),
        ("http://localhost:port", "not a bot's URL"),
        ("http://[::1", "not a bot's URL"),
        ("missing.py", "There is no file missing.py"),
    ],
)
def test_a_wrong_spec_says_what_is_expected(spec, message):
    with pytest.raises(SettingsError, match=message):
        resolve(spec)


def test_a_file_named_without_its_ending_is_pointed_out(tmp_path):
    (tmp_path / "mybot.py").touch()
    with pytest.raises(SettingsError, match=r"For the file, write .*mybot\.py"):
        resolve(str(tmp_path / "mybot"))
