"""`filler` alone from length 1: `python -m bench.filler [SIZE]... [--peer PROGRAM]`.

Every game must fill its board, within the mean steps below. PROGRAM is a built twanvl/snake: its
`cell-variant` then plays 30x30 between our games, and ours may cost three times its CPU.
"""

import os
import re
import subprocess
from pathlib import Path
from statistics import fmean
from time import process_time
from typing import Annotated

import typer

from tailchase_server.arena.game import play_game
from tailchase_server.arena.statistics import mean
from tailchase_server.bots.catalog import built_in
from tailchase_shared.game.diff import Ending
from tailchase_shared.game.settings import GameSettings, parse_size

GAMES = {"10x10": 1000, "21x20": 100, "21x21": 100, "38x18": 100, "30x30": 100}
STEP_TARGETS = {"10x10": 965, "38x18": 27_000, "30x30": 41_000}
PEER_SIZE = "30x30"
PEER_CPU_TARGET = 3.0
# The peer plays one game for this many of ours.
PEER_EVERY = 4


def fixed_cycle_steps(cells):
    """On a fixed cycle, food among n free cells is (n + 1) / 2 steps away on average."""
    return sum((free + 1) / 2 for free in range(1, cells))


def peer_game(program, seed):
    """Its steps and its CPU seconds."""
    before = os.times()
    command = [program, "cell-variant", "-n", "1", "-j", "1", "--quiet", "--seed", str(seed)]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    after = os.times()
    seconds = after.children_user - before.children_user
    seconds += after.children_system - before.children_system
    return float(re.findall(r"mean ([\d.]+)", report)[-1]), seconds


def measure(size, seeds, peer):
    """Print the figures for one size, and yield each target missed."""
    width, height = parse_size(size)
    settings = GameSettings(width=width, height=height, start_length=1)
    games, seconds, peer_games = [], [], []
    for index, seed in enumerate(seeds):
        started = process_time()
        games.append(play_game(settings, [built_in("filler")], seed))
        seconds.append(process_time() - started)
        if peer and settings.size == PEER_SIZE and index % PEER_EVERY == 0:
            peer_games.append(peer_game(peer, seed))
    steps, fixed = mean([game.ticks for game in games]), fixed_cycle_steps(width * height)
    filled = sum(game.ending is Ending.FILLED for game in games)
    margin = f" ± {steps.high - steps.value:,.0f}" if steps.high else ""
    print(
        f"{settings.size}: filled {filled} of {len(games)}, {steps.value:,.0f}{margin} steps "
        f"({steps.value / fixed:.0%} of a fixed cycle's), {fmean(seconds):.2f} s of CPU a game",
        flush=True,
    )
    target = STEP_TARGETS.get(settings.size, fixed / 2 if settings.size in GAMES else fixed)
    if filled < len(games) or steps.value > target:
        yield f"{settings.size} always filled, in {target:,.0f} steps"
    if peer_games:
        peer_steps, peer_seconds = map(fmean, zip(*peer_games, strict=True))
        ratio = fmean(seconds) / peer_seconds
        print(
            f"cell-variant: {len(peer_games)} games, {peer_steps:,.0f} steps, "
            f"{peer_seconds:.2f} s of CPU a game; filler takes {ratio:.2f} times its CPU"
        )
        if ratio > PEER_CPU_TARGET:
            yield f"{PEER_CPU_TARGET} times the CPU of cell-variant"


def main(
    sizes: Annotated[list[str] | None, typer.Argument()] = None,
    games: Annotated[int | None, typer.Option(min=1)] = None,
    seed: int = 10_000,
    peer: Annotated[Path | None, typer.Option(exists=True, resolve_path=True)] = None,
):
    started = process_time()
    play_game(GameSettings(width=4, height=4), [built_in("filler")], seed)
    print(f"Importing, and compiling or loading the kernels: {process_time() - started:.1f} s")
    missed = []
    for size in sizes or GAMES:
        missed += measure(size, range(seed, seed + (games or GAMES.get(size, 10))), peer)
    if missed:
        raise SystemExit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    typer.run(main)
