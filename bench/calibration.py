"""Whether the overlay's chances come true: `python -m bench.calibration [ROW]...`.

Hunters play each other on seeds that training never uses. The chances that they show are sorted
into tenths, and each tenth's mean must be within 5 points of what those snakes went on to score.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Annotated

import numpy as np
import typer

from bench.versus import ROWS, RowName
from tailchase_server.search.hunter.weights import family_of, load_weights
from tools.train.calibration import chances, play
from tools.train.families import Setup

TARGET = 0.05


def shown_chances(weights, game):
    duel, crowd = (chances(game.terms, np.array(weights.model(n).calibration)) for n in (1, 2))
    return np.where(game.rivals == 1, duel, crowd)


def measure(name, seeds, nodes, pool):
    """The widest gap of any tenth."""
    setup = Setup(ROWS[name].settings, ROWS[name].snakes)
    weights = load_weights(family_of(setup.settings.rules))
    games = list(pool.map(partial(play, weights, nodes, setup), seeds))
    shown = np.concatenate([shown_chances(weights, game) for game in games])
    points = np.concatenate([game.points for game in games])
    numbers = np.repeat(np.arange(len(games)), [len(game.points) for game in games])
    print(f"{name}, {len(games)} games:")
    gaps = []
    for tenth in np.unique(tenths := np.minimum(shown * 10, 9).astype(int)):
        rows = tenths == tenth
        errors = points[rows] - shown[rows]
        # Positions from one game share its result, so the margin counts games.
        by_game = np.bincount(numbers[rows], errors - errors.mean())
        margin = 1.96 * np.linalg.norm(by_game) / len(errors)
        print(
            f"  shown {shown[rows].mean():.1%}, scored {points[rows].mean():.1%} ± {margin:.1%},",
            f"{len(errors):,} positions",
            flush=True,
        )
        gaps.append(abs(errors.mean()))
    return max(gaps)


def main(
    rows: Annotated[list[RowName] | None, typer.Argument(help="As in bench.versus.")] = None,
    games: int = 1000,
    nodes: Annotated[int | None, typer.Option(help="Its own budget by default.")] = None,
    seed: int = 2_000_000,
    jobs: int | None = None,
):
    with ProcessPoolExecutor(jobs) as pool:
        missed = [
            name
            for name in rows or ("duel", "four", "survival")
            if measure(name, range(seed, seed + games), nodes, pool) > TARGET
        ]
    if missed:
        raise SystemExit(f"Missed: a tenth is off by over 5 points in {', '.join(missed)}.")


if __name__ == "__main__":
    typer.run(main)
