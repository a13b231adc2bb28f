"""Playing through OpenSSH's own client."""

import asyncio
import os
import signal
import socket
import stat
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tailchase_server.ssh import supervisor
from tailchase_server.ssh.messages import GATEWAY_MODULE
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.ssh import SESSION_HOST_MODULE
from tests.programs import require
from tests.stores import BRISK_SERVER, DRAWN
from tests.wire import ENDLESS

if sys.platform == "win32":
    pytest.skip("Windows has no ssh gateway", allow_module_level=True)

from tests.ssh import SshServer
from tests.terminal import CTRL_C, ENTER, ESCAPE, PATIENCE, UP
from tests.wire import is_alive

BRISK = [sys.executable, "-c", BRISK_SERVER]
ROOMY = 120, 60
KEY_FILES = "ssh_host.key", "ssh_identities.key"
BROKEN_HELP = f"""
import sys
if {SESSION_HOST_MODULE!r} in sys.orig_argv:
    from tailchase_client.tui.app import TailchaseApp
    TailchaseApp.action_help = lambda app: 1 / 0
"""


@pytest.fixture
def serve(data_dir):
    require("ssh")
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(SshServer(data_dir, *flags, command=BRISK))


def run(server, *options, user="ada", words=()):
    command = [*server.command(user, *options), *words]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE
    )
    return done.returncode, done.stdout, done.stderr


async def expect(terminal, words):
    await asyncio.to_thread(terminal.expect, words)


async def join(terminal, code):
    await expect(terminal, "Quick match")
    terminal.press("j")
    await expect(terminal, "Join a room")
    terminal.press(code, ENTER)


async def test_a_player_on_ssh_steers_in_a_room_with_one_on_a_websocket(serve, net):
    server = serve()
    bob = await net.client("bob", server.port)
    code = await bob.create(settings=ENDLESS, people=2)
    with server.login("ada", "-b", "127.0.0.7", size=ROOMY) as ada:
        await join(ada, code)
        await asyncio.to_thread(ada.until, lambda: bob.diffs and "steer" in ada.text)
        assert [seat.name for seat in bob.state.seats] == ["bob", "ada"]
        heading = bob.board.snakes[1].heading
        ada.press(UP)
        await asyncio.to_thread(ada.until, lambda: bob.board.snakes[1].heading != heading)
        ada.press(CTRL_C)
        assert (await asyncio.to_thread(ada.wait), ada.is_restored()) == (0, True)
    assert "ada logged in by ssh from 127.0.0.7, as a guest." in server.log


async def test_the_key_is_the_identity_and_no_file_is_written_for_a_player(serve, net, data_dir):
    server = serve()
    bob = await net.client("bob", server.port, secret=b"bob's own secret")
    code = await bob.create(settings=DRAWN, people=2)
    with server.login("ada", key=server.key("adas"), size=ROOMY) as ada:
        await join(ada, code)
        await expect(ada, "rematch")
        assert (await bob.next(m.Result)).saved
        ada.press("f")
        await expect(ada, "Replays cannot be kept over ssh.")
    server.__exit__()
    # OpenSSH offers a public key whose private half it lacks, and only then gives up on it.
    (data_dir / "claimed.pub").write_text(server.key("adas").with_suffix(".pub").read_text())
    server = serve()
    for key in (server.key("others"), data_dir / "claimed.pub", None):
        with server.login("ada", key=key) as impostor:
            await expect(impostor, "The name ada is someone else's here.")
    assert server.log.count("as a guest") == 2
    with server.login("ada", key=server.key("adas")) as ada:
        await expect(ada, "You are ada")
        assert "Daily run" not in ada.text
        ada.press("d", "s")
        await expect(ada, "Scores ·")
        assert b"guest" not in ada.output and b"someone else" not in ada.output
    assert not {"replays", "settings.toml", "identity.key"} & {p.name for p in data_dir.iterdir()}
    assert {stat.S_IMODE((data_dir / name).stat().st_mode) for name in KEY_FILES} == {0o600}


def test_a_session_has_the_players_terminal_and_nothing_of_the_hosts(serve, data_dir, monkeypatch):
    for name in ("PGPASSWORD", "HOMEBREW_GITHUB_API_TOKEN", "PYTHON_INDEX_PASSWORD"):
        monkeypatch.setenv(name, "hush")
    (data_dir / "settings.toml").write_text("ascii = true")
    server = serve()
    with server.login("ada", env={"TERM": "xterm"}) as plain, server.login("bob") as rich:
        for terminal in (plain, rich):
            terminal.expect(f"Lobby · 127.0.0.1:{server.port}")
        assert (b"38;5;" in plain.output, b"38;5;" in rich.output) == (False, True)
        rich.resize(120, 40)
        rich.until(lambda: "Esc" in rich.screen.display[39])
        for session in server.sessions():
            assert "hush" not in session.environ().values()
            assert [file.path for file in session.open_files()] == [str(data_dir / "log")]
        # A terminal may also report its size among its keys.
        plain.press("\x1b[48;60000;60000;0;0t", CTRL_C)
        assert plain.wait() == 0
        # There is no menu beneath the lobby.
        rich.press(ESCAPE)
        assert rich.wait() == 0
        rich.until(lambda: not server.sessions())


def test_a_crash_is_explained_to_the_host_and_not_to_the_player(serve, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(BROKEN_HELP)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    server = serve()
    with server.login("ada") as ada:
        ada.expect("Lobby")
        ada.press("?")
        ada.expect("Please tell the server's host.")
        ada.wait()
        assert b"ZeroDivisionError" not in ada.output and b".py" not in ada.output
    assert "ZeroDivisionError" in server.log


def test_nothing_but_the_game_is_granted(serve, tmp_path):
    server = serve()
    own_port = f"127.0.0.1:{server.port}"
    strict = "-N", "-oExitOnForwardFailure=yes"
    for options, words, refusal in [
        ((), ["K7MQX"], "runs no commands"),
        (("-tt",), ["touch", str(tmp_path / "made")], "runs no commands"),
        (("-T",), [], "needs a terminal"),
        (("-s",), ["sftp"], "subsystem request failed"),
        (("-W", own_port), [], "open failed"),
        ((*strict, "-R", f"127.0.0.1:0:{own_port}"), [], "forwarding failed"),
        ((*strict, "-R", f"{tmp_path}/made:{own_port}"), [], "forwarding failed"),
    ]:
        status, output, errors = run(server, *options, words=words)
        assert (status != 0, output, refusal in errors) == (True, "", True), errors
    assert "at most 16 letters" in run(server, "-tt", user="a" * 17)[2]
    assert not (tmp_path / "made").exists() and not server.sessions()
    assert "Traceback" not in server.log


def test_the_servers_password_is_asked_for(serve):
    server = serve("--password=sésame")

    def answer(terminal, *passwords):
        for asked, password in enumerate(passwords, 1):
            terminal.until(lambda asked=asked: terminal.text.count("Password:") == asked)
            terminal.press(password, ENTER)

    with server.login("ada") as ada, server.login("eve") as eve:
        answer(ada, "wrong", "sésame")
        ada.expect("Lobby")
        assert "sésame".encode() not in ada.output
        answer(eve, "a", "b", "c")
        eve.wait()
        assert eve.text.count("That password is wrong.") == 3 and b"Lobby" not in eve.output


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("--max-ssh-sessions-per-address", "Your address has its limit of 1 ssh sessions."),
        ("--max-connections-per-address", "Your address has its limit of 1 connections."),
    ],
)
def test_limits_count_the_players_own_address(serve, limit, words):
    server = serve(limit, "1", "--max-ssh-sessions=2")

    def login(last):
        return server.login("ada", "-b", f"127.0.0.{last}")

    with login(2) as first:
        first.expect("Lobby")
        with login(2) as same:
            same.expect(words)
            same.wait()
        with login(3) as other:
            other.expect("Lobby")
            with login(4) as third:
                third.expect("it takes 2 ssh sessions")
        # A window that is closed frees its place.
        first.until(lambda: len(server.sessions()) == 1)
        with login(3) as again:
            again.expect("Lobby")


def test_connections_that_say_nothing_are_counted(serve):
    server = serve("--max-ssh-sessions-per-address=1")
    with ExitStack() as stack:
        greetings = [
            stack.enter_context(socket.create_connection(("127.0.0.1", server.ssh_port))).recv(4)
            for _ in range(19)
        ]
        assert greetings == [b"SSH-"] * 17 + [b""] * 2
        with server.login("ada", "-b", "127.0.0.2") as ada:
            ada.expect("Lobby")
    assert "Traceback" not in server.log


def test_an_idle_session_ends_with_its_screen_restored(serve):
    with serve("--ssh-idle-seconds=5").login("ada") as ada:
        ada.expect("No key was pressed for 5 s.")
        assert (ada.wait(), ada.is_restored()) == (1, True)


async def test_a_session_stays_on_its_own_node(serve, net):
    other = await net.serve(store=True, public_url="ws://127.0.0.1:1")
    bob = await net.client("bob", other.port)
    code = await bob.create(people=2)
    with serve("--public-url=ws://127.0.0.1:2").login("ada") as ada:
        await join(ada, code)
        await expect(ada, "That is on ws://127.0.0.1:1, and ssh cannot go there.")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_server(serve, ending):
    server = serve()
    with server.login("ada") as ada:
        ada.expect("Lobby")
        processes = server.processes(GATEWAY_MODULE) + server.processes(SESSION_HOST_MODULE)
        server.process.send_signal(ending)
        ada.expect("shutting down")
        ada.wait()
        ada.until(lambda: not any(map(is_alive, processes)))
        assert len(processes) == 3 and ada.is_restored()


def test_the_gateway_and_the_session_host_come_back(serve):
    server = serve()
    with server.login("ada") as ada:
        ada.expect("Lobby")
        host = server.processes(SESSION_HOST_MODULE)[0]
        host.kill()
        host.wait(PATIENCE)
        with server.login("bob") as bob:
            bob.expect("Lobby")
        ada.press("j")
        ada.expect("Join a room")
        server.processes(GATEWAY_MODULE)[0].kill()
        ada.until(lambda: server.log.count("fingerprint") == 2)
    with server.login("ada") as ada:
        ada.expect("Lobby")


async def test_what_stops_the_gateway_is_named(net, data_dir, monkeypatch):
    async def problem(port=0):
        with pytest.raises(TailchaseError) as caught:
            await net.serve(ssh_port=port)
        return str(caught.value)

    assert "Choose another with --ssh-port." in await problem((await net.serve()).port)
    for name in reversed(KEY_FILES):
        (data_dir / name).write_text("ab")
        assert f"{name} is damaged" in await problem()
    (data_dir / name).chmod(0o644)
    assert f"{name} must be private" in await problem()
    monkeypatch.setitem(sys.modules, "asyncssh", None)
    assert 'pip install ".[ssh]"' in await problem()
    with monkeypatch.context() as patch, pytest.raises(TailchaseError, match="Windows"):
        patch.setattr(sys, "platform", "win32")
        supervisor.check_ssh_is_available()
