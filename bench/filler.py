"""`filler` alone from length 1: `python -m bench.filler [SIZE]... [--peer PROGRAM]`.

Every game must fill its board, within the mean steps below, and 21x21 may take 8% more steps than
22x20. PROGRAM is a built twanvl/snake: its `cell-variant` then plays 30x30 between our games.
`--strict-tail` plays under that program's rule, that entering the cell the tail leaves is fatal.
"""

import os
import re
import subprocess
from math import inf, prod
from pathlib import Path
from statistics import fmean
from time import process_time
from typing import Annotated

import numpy as np
import typer

from tailchase_server.arena.game import play_game
from tailchase_server.arena.statistics import mean
from tailchase_server.bots.catalog import built_in
from tailchase_server.search.filler.planner import Planner
from tailchase_shared.game.diff import Ending
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings, parse_size

GAMES = {"10x10": 1000, "21x20": 100, "22x20": 100, "21x21": 100, "38x18": 100, "30x30": 100}
STEP_TARGETS = {"10x10": 965, "38x18": 27_000, "30x30": 32_000}
ODD_SIZE, EVEN_SIZE, ODD_TARGET = "21x21", "22x20", 1.08
PEER_SIZE = "30x30"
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


def usual_game(settings, seed):
    """Its steps, or None unless it filled the board."""
    game = play_game(settings, [built_in("filler")], seed)
    return game.ticks if game.ending is Ending.FILLED else None


def strict_game(settings, seed):
    """The same, but it is lost if the head enters the cell that the tail leaves."""
    game = Game(settings, 1, seed)
    board, planner = game.board, Planner(settings.width, settings.height, game.bot_seed(0))
    while board.outcome is None:
        body, (food,) = board.snakes[0].body, board.food
        for cell in strict_route(planner, list(reversed(body)), food):
            if cell == board.snakes[0].body[-1]:
                return None
            game.advance([board.grid.direction(board.snakes[0].head, cell)])
    return board.tick if board.outcome.ending is Ending.FILLED else None


def strict_route(planner, body, food):
    """Plan for a snake that is one cell longer, so that a cell stays free behind the real tail."""
    streets = planner.layouts[0]
    behind = streets.arriving[streets.behind[body[0]]].tolist()
    free = [cell for cell in behind if cell != streets.area and cell not in body]
    if not free:
        # The head has eaten right behind the tail.
        return [body[0]]
    extra = min(free, key=lambda cell: cell == food)
    route = planner.route(streets, np.array([extra, *body], np.uint16), food)[0].tolist()
    exits = streets.exits[body[-1]].tolist()
    if extra == food and food in exits:
        # Eating at once would take the cell that must stay free.
        return [cell for cell in exits if cell != food and cell not in body][:1] or [food]
    return route


def measure(settings, seeds, play, peer):
    """Print the figures for one size. Gives the mean steps, or infinity if a game was lost."""
    games, seconds, peer_games = [], [], []
    for index, seed in enumerate(seeds):
        started = process_time()
        games.append(play(settings, seed))
        seconds.append(process_time() - started)
        if peer and settings.size == PEER_SIZE and index % PEER_EVERY == 0:
            peer_games.append(peer_game(peer, seed))
    filled = [steps for steps in games if steps is not None]
    steps, fixed = mean(filled or [inf]), fixed_cycle_steps(settings.grid.area)
    margin = f" ± {steps.high - steps.value:,.0f}" if steps.high else ""
    print(
        f"{settings.size}: filled {len(filled)} of {len(games)}, {steps.value:,.0f}{margin} steps "
        f"({steps.value / fixed:.0%} of a fixed cycle's), {fmean(seconds):.2f} s of CPU a game",
        flush=True,
    )
    if peer_games:
        peer_steps, peer_seconds = map(fmean, zip(*peer_games, strict=True))
        print(
            f"cell-variant: {len(peer_games)} games, {peer_steps:,.0f} steps, "
            f"{peer_seconds:.2f} s of CPU a game; "
            f"filler takes {fmean(seconds) / peer_seconds:.2f} times its CPU"
        )
    return steps.value if len(filled) == len(games) else inf


def missed_targets(steps_by_size):
    for size, steps in steps_by_size.items():
        fixed = fixed_cycle_steps(prod(parse_size(size)))
        target = STEP_TARGETS.get(size, fixed / 2 if size in GAMES else fixed)
        if steps > target:
            yield f"{size} always filled, in {target:,.0f} steps"
    if steps_by_size.get(ODD_SIZE, 0) > ODD_TARGET * steps_by_size.get(EVEN_SIZE, inf):
        yield f"{ODD_SIZE} within {ODD_TARGET - 1:.0%} of {EVEN_SIZE}"


def main(
    sizes: Annotated[list[str] | None, typer.Argument()] = None,
    games: Annotated[int | None, typer.Option(min=1)] = None,
    seed: int = 10_000,
    peer: Annotated[Path | None, typer.Option(exists=True, resolve_path=True)] = None,
    strict_tail: bool = False,
):
    sizes = sizes or ([PEER_SIZE] if strict_tail else GAMES)
    boards = [GameSettings(width=w, height=h, start_length=1) for w, h in map(parse_size, sizes)]
    if strict_tail and any(settings.grid.area % 2 for settings in boards):
        raise typer.BadParameter("--strict-tail needs a board with an even side.")
    started = process_time()
    usual_game(GameSettings(width=4, height=4), seed)
    print(f"Importing, and compiling or loading the kernels: {process_time() - started:.1f} s")
    play, steps_by_size = strict_game if strict_tail else usual_game, {}
    for settings in boards:
        seeds = range(seed, seed + (games or GAMES.get(settings.size, 10)))
        steps_by_size[settings.size] = measure(settings, seeds, play, peer)
    if missed := list(missed_targets(steps_by_size)):
        raise SystemExit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    typer.run(main)
