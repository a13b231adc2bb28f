"""The first release and this checkout play together, whichever of them is the server."""

import asyncio
import os
import signal
import subprocess
import sys
import time
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest
from msgspec.structs import replace

from tailchase_shared.formats.replay import open_replay
from tailchase_shared.game.daily.days import day_at
from tailchase_shared.game.diff import Cause
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import known_rules
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import daily_options
from tests.stores import Node
from tests.terminal import CTRL_C, UP, Terminal
from tests.wire import ENDLESS

CHECKOUT = Path(__file__).resolve().parents[2]
FIRST_RELEASE = "6272953a317736d998027a4a2cba79339e9a70d3"
# What an installed command does, and a note of where each of the project's modules came from.
LAUNCHER = """
import pathlib, pkgutil, sys

_, entry_point, note, *sys.argv = sys.argv
main = pkgutil.resolve_name(entry_point)
files = [module.__file__ for name, module in sys.modules.items() if name.startswith("tailchase")]
pathlib.Path(note).write_text("\\n".join(files), "utf-8")
sys.exit(main())
"""


class Command:
    """One of a source tree's commands, started as that tree's pyproject.toml says."""

    def __init__(self, tree, name, home):
        project = tomllib.loads((tree / "pyproject.toml").read_text("utf-8"))
        packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
        folders = sorted({str((tree / package).parent) for package in packages})
        entry_point = project["project"]["scripts"][name]
        home.mkdir()
        self._tree, self._note = tree, home / "modules.txt"
        self.argv = [sys.executable, "-P", "-c", LAUNCHER, entry_point, self._note, name]
        # PYTHONPATH comes before the installed checkout, in child processes too.
        self.env = {"PYTHONPATH": os.pathsep.join(folders), "TAILCHASE_HOME": str(home)}
        if tree != CHECKOUT:
            # A server refuses a variable that it does not know, unless that is empty.
            self.env["TAILCHASE_NO_PRECOMPILE"] = ""

    def ran_its_own_tree(self):
        files = self._note.read_text("utf-8").splitlines()
        return {Path(file).is_relative_to(self._tree) for file in files} == {True}


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    try:
        archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", FIRST_RELEASE])
    except (FileNotFoundError, subprocess.CalledProcessError):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"needs git, and a history that holds the first release, {FIRST_RELEASE[:7]}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return {"released": folder, "current": CHECKOUT}


@contextmanager
def serving(server):
    """Yields the flags with which the server says that it can be joined."""
    argv, env = [*server.argv, "--port", "0"], os.environ | server.env
    with subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stdout if "tailchase --server" in line)
            yield line.split()[1:]
        finally:
            process.send_signal(signal.SIGINT)


@pytest.mark.parametrize(
    ("client_tree", "server_tree"), [("released", "current"), ("current", "released")]
)
def test_a_client_plays_a_match_on_the_other_versions_server(
    trees, tmp_path, client_tree, server_tree
):
    client = Command(trees[client_tree], "tailchase", tmp_path / "client")
    server = Command(trees[server_tree], "tailchase-server", tmp_path / "server")
    # In a race the bot cannot get in the way, so the one key that is pressed decides the match.
    flags = "--vs", "greedy", "--rules", "race", "--rounds", "1", "--seed", "1", "--name", "ada"
    with (
        serving(server) as joining,
        Terminal("play", *flags, *joining, command=client.argv, env=client.env) as terminal,
    ):
        terminal.expect("YOU")
        terminal.press(UP)
        terminal.expect("You hit the wall.")
        terminal.expect("greedy wins")
        terminal.expect("does not count")
        terminal.press(CTRL_C)
        assert terminal.wait() == 0
    assert client.ran_its_own_tree()
    assert server.ran_its_own_tree()

    (recording,) = (tmp_path / "client").rglob("*.tailchase")
    replay = open_replay(recording)
    seat = replay.game.info.own_seat
    assert replay.board.snakes[seat].heading is not Direction.UP
    replay.seek(replay.last)
    snake = replay.board.snakes[seat]
    assert (snake.heading, snake.death.cause) == (Direction.UP, Cause.WALL)


async def test_a_released_client_plays_on_through_a_restart_and_a_crash(
    trees, tmp_path, data_dir, net
):
    client = Command(trees["released"], "tailchase", tmp_path / "client")
    async with Node("--data-dir", data_dir, public=False) as server:
        bob = await net.client("bob", server.port)
        code = await bob.create(settings=replace(ENDLESS, width=30, height=16), people=2)
        flags = "play", "--room", code, "--server", f"127.0.0.1:{server.port}"
        with Terminal(*flags, command=client.argv, env=client.env) as terminal:

            async def plays_on():
                """A room that lacked one of its players would not tick."""
                await asyncio.to_thread(terminal.until, lambda: len(bob.diffs) > 3)
                assert [seat.stand_in or seat.left for seat in bob.state.seats] == [False, False]

            await plays_on()
            for ending in (server.stop, server.kill):
                await ending()
                await server.start_again()
                bob = await net.come_back(bob, server.port)
                await plays_on()
            terminal.press(CTRL_C)
            assert await asyncio.to_thread(terminal.wait) == 0
    (recording,) = (tmp_path / "client").rglob("*.tailchase")
    replay = open_replay(recording)
    replay.seek(replay.last)
    # What the crash cut short, and the same round again.
    assert len(replay.games) == 2


def test_a_released_server_is_sent_nothing_that_it_does_not_know(trees, tmp_path):
    client = Command(trees["current"], "tailchase", tmp_path / "client")
    server = Command(trees["released"], "tailchase-server", tmp_path / "server")
    with serving(server) as joining:
        with Terminal(*joining, command=client.argv, env=client.env) as terminal:
            terminal.expect("You are")
            assert "online" not in terminal.text
            terminal.press("d")
            terminal.expect("This server is too old for the daily run.")
            terminal.press("c")
            terminal.expect("Private")
            assert "Winner stays on" not in terminal.text
            terminal.press("\r")
            terminal.expect("Waiting for players")
            assert "Hello!" not in terminal.text
            assert "M change" not in terminal.text
            # The server would close the connection on an emote, and never start the match.
            terminal.press(*"123456m\tt\r")
            terminal.expect("YOU")
            assert "emote" not in terminal.text
        flags = "play", "--winner-stays", *joining
        with Terminal(*flags, command=client.argv, env=client.env) as terminal:
            terminal.expect('This server is too old for "winner stays on".')
            assert terminal.wait() == 1


def test_a_released_server_is_not_asked_for_a_level_that_it_lacks(trees, tmp_path):
    client = Command(trees["current"], "tailchase", tmp_path / "client")
    server = Command(trees["released"], "tailchase-server", tmp_path / "server")
    (tmp_path / "client/settings.toml").write_text('difficulty = "tough"')
    with serving(server) as joining:
        with Terminal(*joining, command=client.argv, env=client.env) as terminal:
            terminal.expect("You are")
            terminal.press("c")
            terminal.expect("‹ normal ›")
            terminal.press("\r")
            terminal.expect("Waiting for players")
        flags = "play", "--vs", "tough", *joining
        with Terminal(*flags, command=client.argv, env=client.env) as terminal:
            terminal.expect("There is no bot called 'tough' here.")
            assert terminal.wait() != 0


async def test_a_released_client_lists_a_daily_room_and_is_told_why_it_cannot_enter(
    trees, tmp_path, net
):
    client = Command(trees["released"], "tailchase", tmp_path / "client")
    server = await net.serve()
    ada = await net.client(rules=known_rules())
    await ada.send(m.Create(replace(daily_options(day_at(time.time())), private=False), seats=0))
    code = (await ada.next(m.Joined)).code

    def browse():
        flags = "--server", f"127.0.0.1:{server.port}"
        with Terminal(*flags, command=client.argv, env=client.env) as terminal:
            terminal.expect(code)
            terminal.press(UP, "\r")
            terminal.expect("That is a daily run")
            terminal.press("q")
            terminal.expect("YOU")

    await asyncio.to_thread(browse)


def test_a_released_client_plays_a_new_level_and_lists_its_scores(trees, tmp_path):
    client = Command(trees["released"], "tailchase", tmp_path / "client")
    server = Command(trees["current"], "tailchase-server", tmp_path / "server")
    with serving(server) as joining:
        flags = "play", "--vs", "fierce", "--rounds", "1", "--speed", "30", "--seed", "1", *joining
        with Terminal(*flags, command=client.argv, env=client.env) as terminal:
            terminal.expect("fierce wins", patience=300)
        listed = subprocess.check_output(
            [*client.argv, "scores", *joining], env=os.environ | client.env, text=True
        )
    assert {"tricky", "tough", "fierce"} <= set(listed.split())
