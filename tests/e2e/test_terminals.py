"""The client in terminals that are less than perfect."""

from contextlib import suppress

import pytest

from tailchase_client.storage import replay_library
from tailchase_shared.formats.replay import ReplayError, open_replay
from tests.terminal import CTRL_C, ENTER, PATIENCE, Terminal
from tests.wire import is_alive

ROOMY = "--size", "20x12", "--wrap", "--seed", "1"


def recorded_ticks():
    with suppress(ReplayError):
        return sum(open_replay(path).last for path in replay_library.all_replays())
    return 0


def test_input_that_is_neither_text_nor_a_key_is_ignored():
    latin_1, impossible_keys = "\udce9", ["\x1b[1:2u", "\x1b[9999999u", "\x1b[99999999999999u"]
    with Terminal() as terminal:
        terminal.expect("Play against the AI")
        for noise in (latin_1, *impossible_keys):
            terminal.press(noise)
            terminal.read(0.2)
        # Keys that arrive in one piece with an impossible one are dropped with it.
        terminal.until(lambda: terminal.press(CTRL_C) or terminal.process.poll() is not None)
        assert terminal.wait() == 0
        assert b"Traceback" not in terminal.output


def test_a_crash_while_reading_keys_has_a_failing_exit_status(tmp_path):
    fault = "from textual._xterm_parser import XTermParser; XTermParser.feed = None"
    (tmp_path / "sitecustomize.py").write_text(fault)
    with Terminal(env={"PYTHONPATH": str(tmp_path)}) as terminal:
        terminal.expect("Play against the AI")
        terminal.press(ENTER)
        assert terminal.wait() == 1
        assert terminal.is_restored()
        assert b"TypeError" in terminal.output


def test_a_terminal_that_closes_without_a_signal_ends_the_client_and_keeps_the_replay():
    with Terminal("play", "--speed", "60", *ROOMY) as terminal:
        # A match that ends before its first tick leaves no replay.
        terminal.until(recorded_ticks)
        children = terminal.children()
        terminal.hang_up()
        assert terminal.process.wait(PATIENCE) == 0
        assert children
        assert not any(map(is_alive, children))
    (replay,) = map(open_replay, replay_library.all_replays())
    assert replay.last and not replay.cut_short


def test_the_windows_size_counts_and_not_the_variables():
    stale = {"COLUMNS": "30", "LINES": "10"}
    with Terminal("play", size=(100, 30), env=stale) as terminal:
        terminal.expect("YOU")
        terminal.resize(35, 12)
        terminal.expect("35x12")


def test_the_keypad_does_what_its_twins_do():
    with Terminal("watch", "greedy", "--speed", "2", *ROOMY) as terminal:
        terminal.expect("speed 2 ")
        terminal.press("\x1b[57413;129;43u")
        terminal.expect("speed 4 ")
        terminal.press("\x1b[57412;129;45u")
        terminal.expect("speed 2 ")


@pytest.mark.parametrize("protocol", ["plain", "kitty"])
def test_a_russian_layout_steers_pauses_and_quits(protocol):
    def key(letter):
        return f"\x1b[{ord(letter)};;{ord(letter)}u" if protocol == "kitty" else letter

    with Terminal("play", *ROOMY) as terminal:
        terminal.expect("YOU")
        terminal.press(key("ц"))
        terminal.expect("▲")
        terminal.press(key("з"))
        terminal.until(lambda: "paused" in terminal.text.lower())
        terminal.press(f"\x1b[{ord('с')};5u" if protocol == "kitty" else CTRL_C)
        assert terminal.wait() == 0
