"""Replay size and seek time for `filler`'s games: `python -m bench.replay`.

Targets: a 30x30 fill in 150 KB, and any seek within 50 ms. 58x58 takes over ten times the ticks.
"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from random import Random

import typer

from tailchase_shared.formats.replay import open_replay
from tailchase_shared.formats.replay.format import TICKS_PER_SNAPSHOT
from tests.terminal import script


def milliseconds(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - started)


def measure(size, seeks):
    with tempfile.TemporaryDirectory() as folder:
        flags = "--size", size, "--start-length", "1", "--games", "1", "--seed", "1"
        command = [script("tailchase-arena"), "run", "filler", *flags, "--record", folder]
        subprocess.run(command, check=True, capture_output=True)
        (path,) = Path(folder).iterdir()
        kilobytes, opening = path.stat().st_size / 1000, milliseconds(open_replay, path)
        replay = open_replay(path)
    # The tick before each snapshot is the longest way from one.
    positions = [*range(TICKS_PER_SNAPSHOT - 1, replay.last, TICKS_PER_SNAPSHOT)]
    positions += Random(0).sample(range(replay.last), seeks)
    Random(1).shuffle(positions)
    times = [milliseconds(replay.seek, position) for position in positions]
    print(
        f"{size}: {replay.last:,} ticks in {kilobytes:,.0f} KB, opens in {opening:.0f} ms; "
        f"{len(times)} seeks: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms"
    )


def main(seeks: int = 200):
    for size in ("30x30", "58x58"):
        measure(size, seeks)


if __name__ == "__main__":
    typer.run(main)
