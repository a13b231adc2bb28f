"""The author's side, against a real server."""

import asyncio
import re
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from aiohttp import web

from tailchase_server.bots.specs import resolve
from tailchase_server.controllers.backend import InlineBackend
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.dial_in import local_bot, session
from tailchase_server.dial_in.replays import RecentReplays
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats.replay import open_replay
from tailchase_shared.game.geometry import Direction
from tailchase_shared.net.handshake import Login
from tailchase_shared.protocol.address import Address
from tailchase_shared.protocol.messages import Redirect
from tests.dial_in import RankedGame, bare_bot, go_straight
from tests.wire import PATIENCE, until

PAGE = (Path(__file__).parents[3] / "docs/bots/connect.md").read_text(encoding="utf-8")
GOES = "KEEP_LOADED = True\ndef move(board, me):\n    return {!r}\n"


@pytest.fixture
async def connect(net, tmp_path, monkeypatch):
    """Starts `stay_connected` for a bot called robo, on a server where bob is connected."""
    monkeypatch.setattr(session, "FIRST_RETRY_SECONDS", 0.02)
    monkeypatch.setattr(local_bot, "FILE_POLL_SECONDS", 0.02)
    monkeypatch.setattr(local_bot, "URL_POLL_SECONDS", 0.02)
    await net.serve()
    await go_straight(await bare_bot(net, "bob"))
    tasks = []

    def start(spec, name="robo", port=None, **options):
        lines, stop = [], asyncio.Event()
        replays = RecentReplays(tmp_path / "replays", 5)
        own = local_bot.LocalBot(
            resolve(str(spec)), factory, lines.append, replays=replays, **options
        )
        login = Login(Address("127.0.0.1", port or net.server.port), name)
        tasks.append(task := asyncio.create_task(session.stay_connected(login, own, stop)))

        async def says(words):
            await until(lambda: task.done() or any(words in line for line in lines))
            found = next(line for line in lines if words in line)
            lines.remove(found)
            return found

        return SimpleNamespace(lines=lines, says=says, stop=stop, task=task, bot=own)

    async with BotFactory(WorkerPool(), InlineBackend) as factory:
        yield start
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def duel(net):
    await until(lambda: net.server.lobby.bots.find("robo"))
    with RankedGame(net.server, "robo", "bob") as game:
        await game.prepare()
        if game.seats[0].started:
            await game.play()
    return game


async def test_a_game_is_reported_and_its_replay_is_the_servers_game(net, connect):
    author = connect("greedy", explain=True)
    game = await duel(net)
    net.server.lobby.bots.find("robo").notify("Rating: 1.")
    await author.says("Rating")
    line, path = author.lines[-1].split("\n")
    assert line == f"Won against bob in {game.board.tick} ticks."
    replay = open_replay(Path(path))
    assert replay.explanations()
    replay.seek(replay.last)
    assert replay.board.snapshot() == game.board.snapshot()


async def test_a_saved_file_plays_from_the_next_game_unless_it_is_broken(net, connect, tmp_path):
    (file := tmp_path / "bot.py").write_text(GOES.format("up"))
    author = connect(file)
    # So only a game's start can notice the edit.
    author.bot.poll_seconds = PATIENCE * 2
    first = await duel(net)
    assert first.board.snakes[0].heading is Direction.UP

    file.write_text(GOES.format("down"))
    assert not (await duel(net)).seats[0].started
    second = await duel(net)
    assert second.board.snakes[0].heading is Direction.DOWN
    assert second.seats[0].version != first.seats[0].version

    file.write_text("def move(")
    assert not (await duel(net)).seats[0].started
    assert "SyntaxError" in await author.says("stays in play")
    third = await duel(net)
    await author.says("What you saved since does not load.")
    assert (third.seats[0].version, third.seats[0].effort.failed_moves) == (
        second.seats[0].version,
        0,
    )


async def test_a_broken_helper_withdraws_the_bot_until_it_is_mended(net, connect, tmp_path):
    (helper := tmp_path / "helper.py").write_text("")
    (file := tmp_path / "bot.py").write_text("import helper\n" + GOES.format("up"))
    author = connect(file)
    entered = await author.says("as version")
    helper.write_text("def broken(")
    assert "plays no games" in await author.says("SyntaxError")
    await until(lambda: net.server.lobby.bots.find("robo") is None)
    helper.write_text("")
    assert await author.says("as version") == entered


async def test_a_game_that_outlasts_its_version_is_not_taken_for_the_new_ones(
    net, connect, tmp_path
):
    (file := tmp_path / "bot.py").write_text("def move(board, me):\n    raise KeyError\n")
    author = connect(file)
    await author.says("is on")
    with RankedGame(net.server, "robo", "bob") as game:
        await game.prepare()
        file.write_text(GOES.format("up"))
        await author.says("From the next game")
        await game.play()
    await author.says(f"That was the earlier version {game.seats[0].version}.")
    assert not any("KeyError" in line for line in author.lines)


async def test_a_lost_connection_says_what_it_costs(net, connect):
    author = connect("greedy")
    await author.says("is on")
    (robo,) = [one for one in net.server.lobby.clients.values() if one.member.name == "robo"]
    with RankedGame(net.server, "robo", "bob") as game:
        await game.prepare()
        robo.connection.transport.abort()
        await author.says("is a loss")


async def test_a_traceback_is_shown_once_and_never_sent(net, connect, tmp_path):
    (file := tmp_path / "bot.py").write_text("raise ValueError('at first')")
    author = connect(file)
    assert "at first" in await author.says("loses none")
    assert net.server.lobby.bots.find("robo") is None
    file.write_text("def move(board, me):\n    raise KeyError('private')\n")
    game = await duel(net)
    await author.says(f"with {game.board.tick} failed moves.")
    assert sum("KeyError: 'private'" in line for line in author.lines) == 1
    assert game.seats[0].effort.faults == ["It failed on its author's machine."]


async def battlesnake(net, answer):
    """The URL of a server that gives every request to `answer`."""
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    await (runner := web.AppRunner(app)).setup()
    net.stack.push_async_callback(runner.cleanup)
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    return f"http://127.0.0.1:{runner.addresses[0][1]}"


async def test_a_battlesnake_whose_version_is_never_the_same_plays_without_one(net, connect):
    requests = count()

    async def answer(request):
        return web.json_response({"version": next(requests), "move": "down"})

    author = connect(await battlesnake(net, answer))
    await author.says("keeps changing")
    game = await duel(net)
    assert (game.seats[0].version, game.seats[0].started) == ("unversioned", True)


async def test_a_battlesnake_that_is_down_is_withdrawn_until_it_is_back(net, connect):
    state = {"version": "1.0", "up": True}

    async def answer(request):
        reply = {"version": state["version"], "move": "down"}
        return web.json_response(reply, status=200 if state["up"] else 503)

    author = connect(await battlesnake(net, answer))
    game = await duel(net)
    assert (game.seats[0].version, game.board.snakes[0].heading) == ("1.0", Direction.DOWN)
    state["up"] = False
    await author.says("loses none")
    await until(lambda: net.server.lobby.bots.find("robo") is None)
    state.update(up=True, version=2)
    await author.says("as version 2.")


async def test_it_comes_back_after_a_restart_and_follows_a_redirect(net, connect):
    author = connect("greedy")
    await author.says("as version")
    port = net.server.port
    await net.stop(net.server)
    await author.says("Trying again")
    first = await net.serve(port=port)
    await author.says("as version")
    second = await net.serve()
    first.lobby.bots.find("robo").link.send(Redirect(f"ws://127.0.0.1:{second.port}"))
    await author.says(f"is on 127.0.0.1:{second.port}")


async def test_it_notices_a_server_that_has_gone_silent(net, connect, monkeypatch):
    author = connect("greedy")
    await author.says("as version")
    (robo,) = [one for one in net.server.lobby.clients.values() if one.member.name == "robo"]
    monkeypatch.setattr(session, "SILENCE_SECONDS", 0)
    robo.connection.transport.pause_reading()
    await author.says("has gone silent")
    robo.connection.transport.abort()


async def test_it_gives_up_on_what_will_not_pass(net, connect):
    with pytest.raises(TailchaseError, match="someone else's"):
        await connect("greedy", "bob").task
    removed = connect("greedy")
    (await until(lambda: net.server.lobby.bots.find("robo"))).remove("The host removed you.")
    with pytest.raises(TailchaseError, match="The host removed you"):
        await removed.task
    await net.serve(max_connected_bots=0)
    with pytest.raises(TailchaseError, match="takes no bots"):
        await connect("greedy").task
    await net.stop(net.server)
    with pytest.raises(TailchaseError, match="no server is listening"):
        await connect("greedy").task


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a POSIX signal.")
async def test_the_command_finishes_its_ranked_game_when_interrupted(net):
    server = await net.serve(password="sesame")
    await go_straight(await bare_bot(net, "bob", password="sesame"))
    command = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("tailchase-arena"),
        *("connect", "greedy", "--server", f"127.0.0.1:{server.port}", "--name", "robo"),
        *("--password", "sesame", "--label", "week 1"),
        stdout=subprocess.PIPE,
    )
    net.stack.callback(lambda: command.returncode is None and command.kill())
    assert (await until(lambda: server.lobby.bots.find("robo"))).version.startswith("week 1 greedy")
    with RankedGame(server, "robo", "bob") as game:
        await game.prepare()
        command.send_signal(signal.SIGINT)
        await until(lambda: server.lobby.bots.find("robo") is None)
        await game.play()
    output, _ = await asyncio.wait_for(command.communicate(), PATIENCE)
    assert (command.returncode, game.seats[0].effort.failed_moves) == (0, 0)
    assert re.search(r"Finishing a ladder game.*\n.* Won against bob.*\n  /", output.decode())


async def test_the_pages_bot_plays(net, tmp_path, monkeypatch):
    monkeypatch.setenv("TAILCHASE_PASSWORD", "sesame")
    server = await net.serve(password="sesame")
    await go_straight(await bare_bot(net, "bob", password="sesame"))
    (code,) = re.findall(r"```python\n(import.*?)```", PAGE, re.S)
    url = f"ws://127.0.0.1:{server.port}"
    bot = await asyncio.create_subprocess_exec(
        sys.executable, "-c", code, url, "robo", cwd=tmp_path
    )
    try:
        game = await duel(net)
    finally:
        bot.kill()
        await bot.wait()
    assert game.board.tick > 0
    assert game.seats[0].effort.failed_moves == 0
