"""The installed commands, as a person runs them."""

import re
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import trustme

from tailchase_client.storage import replay_library
from tailchase_shared.formats.replay import open_replay
from tests.terminal import CTRL_C, DOWN, ENTER, ESCAPE, PATIENCE, UP, Terminal, script
from tests.wire import is_alive

REPLAY = Path(__file__).parents[1] / "client" / "replays" / "hunter.tailchase"


@contextmanager
def hosted(*flags):
    """A real server, and the arguments of the command that it says will join it."""
    command = [script("tailchase-server"), "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = next(line for line in server.stdout if "tailchase --server" in line)
            yield line.split()[1:]
        finally:
            server.send_signal(signal.SIGINT)


def test_one_enter_starts_a_match_and_escape_leads_back_and_out():
    with Terminal() as terminal:
        terminal.expect("Play against the AI")
        terminal.press(ENTER)
        terminal.expect("YOU")
        assert "easy" in terminal.text
        terminal.press(UP)
        terminal.expect("▲▲")
        terminal.expect("the round")
        children = terminal.children()
        terminal.press(ESCAPE)
        terminal.expect("Play against the AI")
        # The snake behind the menu.
        terminal.expect("━━")
        terminal.press(ESCAPE)
        assert terminal.wait() == 0
        assert terminal.is_restored()
        assert children
        assert not any(map(is_alive, children))
    assert len(replay_library.all_replays()) == 1


@pytest.mark.parametrize("way", ["ctrl+c", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_every_way_out_leaves_no_process_behind(way):
    with Terminal("watch", "greedy", "--size", "20×12", "--seed", "1") as terminal:
        terminal.until(lambda: re.search("tick [1-9]", terminal.text))
        children = terminal.children()
        assert len(children) >= 2
        # It comes after a stop, and when a terminal closes.
        terminal.process.send_signal(signal.SIGCONT)
        terminal.press("p")
        terminal.expect("paused")
        assert terminal.output.count(b"\x1b[?1049h") == 1
        if way == "ctrl+c":
            terminal.press(CTRL_C)
        else:
            terminal.process.send_signal(getattr(signal, way))
        status = terminal.wait()
        # Nothing can restore a terminal after SIGKILL.
        assert way == "SIGKILL" or (status == 0 and terminal.is_restored())
        terminal.until(lambda: not any(map(is_alive, children)))


def test_ctrl_c_before_the_first_screen_quits_without_a_word():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        mute.settimeout(PATIENCE)
        with Terminal("--server", f"127.0.0.1:{mute.getsockname()[1]}") as terminal:
            with mute.accept()[0]:
                terminal.process.send_signal(signal.SIGINT)
                assert terminal.wait() == -signal.SIGINT
            assert not terminal.output


def test_a_terminal_that_takes_no_more_output_cannot_keep_the_client_alive(tmp_path):
    hurry = "import tailchase_client.tui.runner as runner; runner._EXIT_SECONDS = 0.2"
    (tmp_path / "sitecustomize.py").write_text(hurry)
    with Terminal("replay", REPLAY, env={"PYTHONPATH": str(tmp_path)}) as terminal:
        terminal.expect("tick ")
        terminal.stop_output()
        terminal.process.send_signal(signal.SIGHUP)
        assert terminal.wait() == 1


def test_a_local_server_that_dies_is_not_waited_for():
    with Terminal("watch", "greedy", "--speed", "1") as terminal:
        terminal.expect("tick ")
        terminal.children()[0].kill()
        terminal.expect("The local server failed.")


def test_two_people_meet_by_code_over_tls_and_a_third_watches(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem
    certificate.write_to_path(pem := tmp_path / "server.pem")
    with hosted("--tls-cert", pem, "--tls-key", pem) as joining:
        flags = *joining, "--ca-file", ca
        game = "--players", "2", "--wrap", "--rules", "race", "--seed", "1"
        with Terminal("play", *flags, "--name", "[/]ada", *game) as ada:
            code = ada.until(lambda: re.search(r"Code (\w{5})", ada.text))[1]
            with Terminal(*flags, "play", "--name", "bob", "--room", code) as bob:
                bob.expect("[/]ada")
                with Terminal("watch", *flags) as watcher:
                    watcher.expect(f"room {code}")
                    ada.expect("1 watching")
                    bob.press(CTRL_C)
                    watcher.expect("bob left the match.")
                    ada.expect("You win")


def test_a_watcher_is_told_when_a_running_match_takes_the_place_of_their_flags():
    with hosted() as joining, Terminal("watch", "greedy", "--speed", "1", *joining) as first:
        first.expect("tick ")
        with Terminal("watch", "--size", "9x9", *joining) as second:
            second.expect("already running")


def test_a_private_game_on_this_computer_is_told_that_it_already_is():
    with Terminal("play", "--private") as terminal:
        terminal.expect("YOU")
        assert b"Warning: --private has no effect" in terminal.output


def test_a_bot_authors_traceback_is_shown_and_printed(tmp_path):
    (tmp_path / "mine.py").write_text("def move(board, me):\n    print('hi')\n    return 1 / 0\n")
    with Terminal("watch", "mine.py", "--speed", "4", "--seed", "1", cwd=tmp_path) as terminal:
        terminal.expect("mine.py: ZeroDivisionError")
        terminal.expect("missed")
        terminal.press("x")
        terminal.expect("return 1 / 0")
        terminal.press(CTRL_C)
        assert terminal.wait() == 0
        assert b"return 1 / 0" in terminal.output.rpartition(b"\x1b[?1049l")[2]


def test_ascii_mode_writes_nothing_else_and_records_what_it_watches(tmp_path):
    recording = tmp_path / "seen.tailchase"
    arguments = (
        "watch",
        "classic",
        "--ascii",
        "--explain",
        "--record",
        recording,
        "--map",
        "pillars",
        "--seed",
        "1",
    )
    with Terminal(*arguments, size=(120, 30)) as terminal:
        terminal.expect("steps to")
        terminal.press("?")
        terminal.expect("Watching and replays")
        terminal.press(CTRL_C)
        assert terminal.wait() == 0
        assert terminal.output.isascii()
    replay = open_replay(recording)
    assert replay.board.settings.walls
    assert replay.game.reasoning


def test_the_menu_is_ascii_too():
    with Terminal("--ascii", "--name", "小明") as terminal:
        terminal.expect("Play against the AI")
        terminal.press("\x1b[F", ENTER)
        terminal.expect("Theme")
        terminal.press(DOWN, CTRL_C)
        assert terminal.wait() == 0
        assert terminal.output.isascii()


@pytest.mark.parametrize(
    ("env", "forbidden"),
    [
        ({"NO_COLOR": "1"}, rb"\x1b\[[\d;]*(?<!\d)([34][0-8]|9\d|10\d)[;m]"),
        ({"TERM": "xterm", "COLORTERM": ""}, rb"[\[;][34]8;[25];"),
    ],
    ids=["no colour", "16 colours"],
)
def test_a_terminal_gets_only_the_colours_it_has(env, forbidden):
    with Terminal("replay", REPLAY, "--explain", env=env) as terminal:
        terminal.expect("territory")
        assert not re.search(forbidden, terminal.output)


def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return unused.getsockname()[1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["play", "--size", "big"], "is not a size"),
        (["play", "--size", "100X100"], "needs a terminal of at least 102x56"),
        (["play", "--size", "4x4", "--vs", "easy", "--vs", "easy"], "fits."),
        (["play", "--vs", "nobody"], "There is no bot called 'nobody'"),
        (["play", "--vs", "filler"], "filler cannot play this match"),
        (["play", "--speed", "61"], "from 1 to 60"),
        (["play", "--name", "a\x1b[2J"], "--name: A name cannot hold control characters"),
        (["play", "--room", "BCD34", "--size", "9x9"], "leave out --size"),
        (["watch", "--server", "{closed}"], "no server is listening there"),
        (["play", "--fill", "easy"], "For a rival: --vs"),
        (["watch", "--server", "{closed}", "--timeout-ms", "9"], "leave out --timeout-ms"),
        (["--server", "{closed}", "--ca-file", __file__], "Write wss://127.0.0.1:"),
        (["watch", "--record", __file__], "already exists"),
        (["watch", "greedy", "--record", "x" * 300], "Cannot write"),
        (["replay", __file__], "not a Tailchase replay"),
    ],
)
def test_a_mistake_gets_one_plain_line(arguments, words):
    arguments = [part.replace("{closed}", f"127.0.0.1:{closed_port()}") for part in arguments]
    with Terminal(*arguments) as terminal:
        assert terminal.wait() == 1
        (line,) = terminal.output.decode().splitlines()
        assert line.startswith("Error: ")
        assert words in line
