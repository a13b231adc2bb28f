"""How soon an analysis answers, and how much of it is proven: `python -m bench.analysis`.

Target: the first verdict on a 500-tick duel within 2 s of the key press.
"""

import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
import typer

from tailchase_server.coach.analysis.analyst import DEEP, Analyst, finished, read_round
from tailchase_shared.formats.replay import open_replay
from tests.terminal import Terminal, script

NODES = "--think-nodes", "200"
BATTLESNAKE = "--rules", "battlesnake", *NODES
KINDS = {
    "greedy alone": ("greedy",),
    "hard v normal": ("hard", "normal"),
    "hunter v hunter, Battlesnake": ("hunter", "hunter", *BATTLESNAKE),
    "four snakes, Battlesnake": ("hard", "classic", "greedy", "easy", *BATTLESNAKE),
}
FILL = "filler", "--size", "30x30"
DUEL_TICKS = 500


def record(folder, arguments, games):
    flags = "--games", str(games), "--jobs", "1", "--record", folder
    command = [script("tailchase-arena"), "run", *arguments, *flags]
    subprocess.run(command, check=True, capture_output=True)
    return sorted(Path(folder).iterdir())


def cpu_seconds(process):
    """Its own and that of its children, whether they have ended or not."""
    living = sum(sum(child.cpu_times()[:2]) for child in process.children())
    return sum(process.cpu_times()[:4]) + living


def on_screen(label, path, first_words):
    """Time a real client in a terminal, from the key press."""
    with tempfile.TemporaryDirectory() as home:
        env = {"TAILCHASE_HOME": home}
        with Terminal("replay", str(path), env=env) as terminal:
            terminal.expect("A analyse")
            terminal.press("p")
            terminal.expect("P play")
            client = psutil.Process(terminal.process.pid)
            started, used = time.perf_counter(), cpu_seconds(client)

            def so_far():
                seconds, cpu = time.perf_counter() - started, cpu_seconds(client) - used
                return f"{seconds:.2f} s ({cpu:.2f} s of CPU)"

            terminal.press("a")
            terminal.expect(first_words)
            first = so_far()
            terminal.until(lambda: "analysing" not in terminal.text, patience=600)
            print(f"{label}, {open_replay(path).last:,} ticks: first {first}, all {so_far()}")


def shares(label, paths):
    counts, started = Counter(), time.process_time()
    for replay in map(open_replay, paths):
        analyst = Analyst(read_round(replay, replay.game)[0], you=None)
        for death in analyst.deaths:
            verdict = finished(analyst.verdict(*death, DEEP))
            counts[("proven" if verdict.proven else "estimated") if verdict.escape else "none"] += 1
    each = (time.process_time() - started) / counts.total()
    print(f"{label}: {counts.total()} deaths, {dict(counts)}, {each:.2f} s of CPU each")


def main(games: int = 20):
    with tempfile.TemporaryDirectory() as folder:
        recorded = {
            label: record(f"{folder}/{number}", arguments, games)
            for number, (label, arguments) in enumerate(KINDS.items())
        }
        duels = [path for path in recorded["hard v normal"] if open_replay(path).last < 1500]
        duels.sort(key=lambda path: abs(open_replay(path).last - DUEL_TICKS))
        for path in duels[:3]:
            on_screen("Duel", path, " at tick ")
        on_screen("30x30 fill", record(f"{folder}/fill", FILL, 1)[0], "room 100%")
        for label, paths in recorded.items():
            shares(label, paths)


if __name__ == "__main__":
    typer.run(main)
