import json

import pytest
from typer.testing import CliRunner

from tailchase_server.cli.arena import app
from tailchase_shared.formats.replay import ReplayError, open_replay
from tailchase_shared.formats.replay.format import Kind, write_block
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.packing import plain
from tests.boards import make_board
from tests.recordings import line, recording
from tests.referee import FOLDER, needs_referee_data

ALONE = make_board(line(5, 0, 3)), "R"
ESCAPE = {"seat": 0, "tick": 4, "move": "down", "proven": True}
LOG = FOLDER / "logs" / "39-solo-11x11-1p.jsonl"


def analyse(folder, data, *flags):
    (file := folder / "game").write_bytes(data)
    return CliRunner().invoke(app, ["analyse", str(file), *flags], catch_exceptions=False)


def test_the_json_has_each_rounds_escapes(tmp_path):
    result = analyse(tmp_path, recording(ALONE, (ALONE[0], "R-")), "--json")
    assert json.loads(result.stdout) == {"rounds": [{"escapes": [ESCAPE]}, {"escapes": []}]}
    assert result.stderr == ""


def test_the_text_names_the_snake_and_gives_the_graph(tmp_path):
    lines = analyse(tmp_path, recording(ALONE)).stdout.splitlines()
    assert lines[1].startswith(
        "Blunder, proven: ada hit the wall at tick 5. Going down at tick 4 kept"
    )
    assert lines[4].split() == ["ada", *["100%"] * 5, "0%"]


def test_a_file_that_is_no_replay_is_refused(tmp_path):
    with pytest.raises(ReplayError, match="not a Tailchase replay"):
        analyse(tmp_path, b"hello")


def test_a_file_cut_short_is_analysed_up_to_the_cut(tmp_path):
    result = analyse(tmp_path, recording(ALONE, ALONE)[:-40], "--json")
    assert json.loads(result.stdout) == {"rounds": [{"escapes": [ESCAPE]}, {"escapes": []}]}
    assert "cut short" in result.stderr


def test_a_round_with_an_impossible_tick_is_analysed_up_to_it(tmp_path):
    end = write_block(Kind.END, 0, 0, None)
    impossible = write_block(Kind.TICKS, 5, 1, plain([Diff((Direction.UP,))]))
    result = analyse(tmp_path, recording(ALONE).removesuffix(end) + impossible + end, "--json")
    assert json.loads(result.stdout) == {"rounds": [{"escapes": [ESCAPE]}]}
    assert "Round 1 is analysed only up to a fault" in result.stderr


@needs_referee_data
def test_a_battlesnake_log_is_analysed(tmp_path):
    (round_,) = json.loads(analyse(tmp_path, LOG.read_bytes(), "--json").stdout)["rounds"]
    (escape,) = round_["escapes"]
    replay = open_replay(LOG)
    replay.seek(escape["tick"] + 1)
    assert escape["proven"] and escape["move"] != replay.board.snakes[0].heading.word
