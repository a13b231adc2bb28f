import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from tailchase_server.bots.catalog import BUILT_IN
from tailchase_server.cli.arena import app
from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats.replay import open_replay
from tests.wire import is_alive

ARENA = [sys.executable, "-c", "from tailchase_server.cli.arena import main; main()"]


def arena(line, *more):
    return CliRunner().invoke(app, [*line.split(), *map(str, more)], catch_exceptions=False)


def test_any_number_of_jobs_and_any_process_play_the_same_games(tmp_path, monkeypatch):
    line = "run easy classic --size 12x11 --map fort --wrap --games 6 --seed 40 --json --trace"
    reports = []
    for jobs in (1, 2):
        monkeypatch.setenv("PYTHONHASHSEED", str(jobs))
        reports.append(json.loads(arena(line, tmp_path / str(jobs), "--jobs", jobs).stdout))
    games = reports[0]["games"]
    assert games == reports[1]["games"]
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert [game["seed"] for game in games] == list(range(40, 46))
    assert set(games[0]) == {"seed", "ticks", "end", "winner", "lengths"}
    lines = [json.loads(line) for line in (tmp_path / "1").read_text().splitlines()]
    assert [line["game"] for line in lines if "game" in line] == list(range(6))
    assert len(lines) == sum(game["ticks"] + 1 for game in games)
    assert (lines[0]["width"], lines[0]["height"], lines[0]["wrap"]) == (12, 11, True)
    assert [2, 2] in lines[0]["walls"]
    last_heads = lines[games[0]["ticks"]]["heads"]
    assert [head is not None for head in last_heads] == [games[0]["winner"] == s for s in (0, 1)]


def test_a_recorded_game_replays_with_its_reasoning_and_overwrites_nothing(tmp_path):
    earlier = tmp_path / "greedy-seed-3.tailchase"
    earlier.write_text("kept")
    line = "run greedy --size 6x6 --games 1 --seed 3 --json --explain --record"
    (game,) = json.loads(arena(line, tmp_path).stdout)["games"]
    replay = open_replay(tmp_path / "greedy-seed-3-2.tailchase")
    (explanation,) = replay.explanations()
    replay.seek(1)
    assert explanation.path[0] == replay.board.snakes[0].head
    replay.seek(replay.last)
    assert [replay.board.tick, replay.board.snakes[0].length] == [game["ticks"], *game["lengths"]]
    assert earlier.read_text() == "kept"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run clasic", "no bot called 'clasic'"),
        ("run" + " easy" * 9, "from 1 to 8, not 9"),
        ("run filler --map fort", "filler cannot play this match: walls"),
        ("run easy --json --csv", "not both"),
        ("run easy --think-ms 5 --think-nodes 5", "not both"),
        ("run easy --think-ms nan", "above 0"),
        ("run easy --explain", "needs --record"),
        (f"run easy --seed {2**63 - 1}", "last game's seed"),
        ("tournament easy", "at least two bots"),
    ],
)
def test_bad_flags_are_refused_before_any_file_is_touched(line, message, tmp_path):
    trace = tmp_path / "trace"
    trace.write_text("kept")
    with pytest.raises(TailchaseError, match=message):
        arena(line, "--trace", trace)
    assert trace.read_text() == "kept"


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("easy easy --rules battlesnake --max-ticks 9", "--max-ticks has no effect under"),
        ("easy --rules battlesnake-constrictor --food 2", "--food has no effect under"),
        ("easy --max-ticks 9", "plays alone"),
    ],
)
def test_a_flag_that_changes_nothing_draws_a_warning_and_the_games_go_on(line, warning):
    ran = arena(f"run {line} --size 7x7 --games 1 --jobs 1 --json")
    assert warning in ran.stderr
    assert len(json.loads(ran.stdout)["games"]) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_ends_without_a_traceback():
    with Path("/dev/full").open("w") as full:
        ran = subprocess.run([*ARENA, "bots"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert ran.stderr.startswith("Error: The disk is full.")


def test_a_trace_never_overwrites_a_bot(tmp_path):
    (tmp_path / "mybot.py").write_text("precious")
    with pytest.raises(TailchaseError, match="not a bot"):
        arena("run --trace", tmp_path / "mybot.py", "greedy")
    assert (tmp_path / "mybot.py").read_text() == "precious"


@pytest.mark.parametrize("flag", ["--trace", "--record"])
def test_a_place_that_cannot_be_written_is_refused(flag, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(TailchaseError, match=r"Cannot (write|record)"):
        arena("run easy", flag, tmp_path / "file" / "below")


def test_bots_lists_every_built_in_bot():
    listed = {line.split()[0] for line in arena("bots").stdout.splitlines() if line.strip()}
    assert listed >= set(BUILT_IN)


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl+C to a process group")
def test_ctrl_c_prints_what_finished_and_leaves_nothing_behind(tmp_path):
    flags = "run classic --size 8x8 --games 100000 --jobs 1 --json --record"
    with subprocess.Popen(
        [*ARENA, *flags.split(), tmp_path],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            while len(list(tmp_path.glob("*.tailchase"))) < 3 and process.poll() is None:
                time.sleep(0.02)
            children = psutil.Process(process.pid).children()
            os.killpg(process.pid, signal.SIGINT)
            output, errors = process.communicate(timeout=30)
        finally:
            process.kill()
    finished = len(json.loads(output)["games"])
    assert finished == len(list(tmp_path.glob("*.tailchase"))) >= 2
    assert (process.returncode, errors) == (130, f"Stopped after {finished} of 100,000 games.\n")
    deadline = time.monotonic() + 10
    while any(map(is_alive, children)):
        assert time.monotonic() < deadline
        time.sleep(0.02)
