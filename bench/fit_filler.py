"""Fits `filler`'s weights to its own games: `python -m bench.fit_filler SIDE [--rounds N]`.

Each round plays games on a square board, finds the weights that best predict the steps still to
come from the position after each meal, and writes them to search/filler/weights.json. The method
is least-squares TD(lambda). Keep the result only if `python -m bench.filler` shows a gain.
"""

import json
from random import Random
from typing import Annotated, NamedTuple

import numba
import numpy as np
import typer

from tailchase_server.search.filler.cost import (
    FIRST_REACH,
    MEASURES,
    REACH_COUNT,
    new_cost_tables,
    origin_of,
)
from tailchase_server.search.filler.planner import Planner
from tailchase_server.search.filler.reach import Prices, mean_reach
from tailchase_server.search.filler.shape import measure_shape
from tailchase_server.search.filler.streets import layouts_for
from tailchase_server.search.filler.trail import fill_clear_times, load_body, new_trail
from tailchase_server.search.filler.weights import SHARES, WEIGHTS_FILE, blend, table_for

# How much of the credit for an outcome passes back over each earlier meal.
LAMBDA = 0.75
# How firmly a weight is held to its first value, and to its change at the next share.
ANCHOR, SMOOTHING = 0.001, 0.02
# What a round's games still count for one round later.
MEMORY = 0.85
# A search picks out the routes that the weights flatter, so they play best when scaled down.
# The reach from the head is exempt, as it counts real steps.
SHRINKAGE = np.where(np.array(MEASURES) == "head_reach", 1.0, 0.7)
# Keeps the equations solvable when a measure never varies.
EPSILON = 1e-6
DIGITS = 3


class Meals(NamedTuple):
    """A game, with an entry for each meal."""

    bodies: list
    steps: list
    fewest_steps: list


def play(side, table, seed):
    planner, rng, area = Planner(side, side, seed, table), Random(seed), side * side
    body, meals = np.array([rng.randrange(area)], np.uint16), Meals([], [], [])
    while len(body) < area:
        food = int(rng.choice(np.flatnonzero(np.bincount(body, minlength=area) == 0).tolist()))
        route, fewest_steps = planner.route(planner.layouts[0], body, food)
        for column, value in zip(meals, (body, len(route), fewest_steps), strict=True):
            column.append(value)
        body = np.concatenate((body, route))[-len(body) - 1 :]
    return meals


@numba.njit
def measure_position(streets, tables, trail, length, measures):
    fill_clear_times(tables.flood.clears, trail, length)
    measure_shape(tables.shape, length, measures)
    for index in range(2 * REACH_COUNT):
        origin, overdue = origin_of(trail, length, index // 2), index % 2
        prices = Prices(1.0 - overdue, float(overdue))
        reach = mean_reach(streets, tables.flood, trail, length, origin, prices, np.inf)
        measures[FIRST_REACH + index] = reach


def measure_game(side, meals):
    streets = layouts_for(side, side)[0]
    tables, trail = new_cost_tables(streets), new_trail(streets.area)
    measures = np.zeros((len(meals.bodies), len(MEASURES)))
    for body, row in zip(meals.bodies, measures, strict=True):
        load_body(trail, body)
        measure_position(streets, tables, trail, len(body), row)
    return measures


def luck_of(side, meals, measures):
    """How much further each food was than the mean free cell, in all and overdue. Nothing can
    predict that, so allowing for it removes noise and adds no bias."""
    reach = np.array(meals.fewest_steps)
    actual = np.column_stack((reach, np.maximum(reach - 2 * side, 0)))
    return actual - measures[:, FIRST_REACH : FIRST_REACH + 2]


def equations_of(side, games):
    """The equations for the weights and for luck's effect, with their right sides as a last
    column, and the sum of each weighted measure's squares."""
    measures = np.array([measure_game(side, meals) for meals in games])
    lucks = [luck_of(side, *game) for game in zip(games, measures, strict=True)]
    steps = np.array([meals.steps for meals in games])
    parts = blend(np.arange(1, side * side) / side**2, SHARES)

    def by_share(values):
        return np.einsum("ls,lv->lsv", parts, values).reshape(len(parts), -1)

    equations = squares = 0
    # What all games of one length have in common says nothing about which route is better.
    centred = measures - measures.mean(axis=0), steps - steps.mean(axis=0)
    for position, taken, luck in zip(*centred, map(by_share, lucks), strict=True):
        now = by_share(position)
        traces, change = now.copy(), -np.diff(now, axis=0, append=0)
        for meal in range(1, len(traces)):
            traces[meal] += LAMBDA * traces[meal - 1]
        equations += np.column_stack((traces, luck)).T @ np.column_stack((change, luck, taken))
        squares += (now**2).sum(axis=0)
    return equations, squares


def solve(equations, squares, anchor):
    count, per_share = anchor.size, len(MEASURES)
    between_shares = np.eye(count)[per_share:] - np.eye(count)[:-per_share]
    stiffness = SMOOTHING * np.minimum(squares[per_share:], squares[:-per_share])
    penalty = np.diag(ANCHOR * squares + EPSILON) + between_shares.T * stiffness @ between_shares
    left, right = equations[:, :-1] + EPSILON * np.eye(len(equations)), equations[:, -1].copy()
    left[:count, :count] += penalty
    right[:count] += penalty @ anchor.ravel()
    table = np.linalg.solve(left, right)[:count].reshape(anchor.shape)
    table = (table * SHRINKAGE).round(DIGITS)
    # A search for reach stops once it costs too much, so no step of it may cost less than nothing.
    step, overdue = table[:, FIRST_REACH::2], table[:, FIRST_REACH + 1 :: 2]
    np.maximum(step, 0, out=step)
    np.maximum(overdue, -step, out=overdue)
    return table


def save(area, table):
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    stored[str(area)] = dict(zip(MEASURES, (table.T + 0.0).tolist(), strict=True))
    boards = (
        f'  "{key}": {{\n'
        + ",\n".join(f'    "{name}": {row}' for name, row in stored[key].items())
        + "\n  }"
        for key in sorted(stored, key=int)
    )
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(boards) + "\n}\n", encoding="utf-8")


def main(
    side: Annotated[int, typer.Argument(min=4, max=100)],
    rounds: Annotated[int, typer.Option(min=1)] = 8,
    games: Annotated[int, typer.Option(min=2, help="In each round.")] = 40,
    seed: int = 0,
):
    if side % 2:
        raise typer.BadParameter("It must be even, so that there is no hole.", param_hint="SIDE")
    table = table_for(side * side)
    anchor, equations, squares = table / SHRINKAGE, 0, 0
    for first in range(seed, seed + rounds * games, games):
        played = [play(side, table, first + index) for index in range(games)]
        print(f"{np.mean([sum(meals.steps) for meals in played]):,.0f} steps", flush=True)
        new_equations, new_squares = equations_of(side, played)
        equations, squares = MEMORY * equations + new_equations, MEMORY * squares + new_squares
        table = solve(equations, squares, anchor)
        save(side * side, table)


if __name__ == "__main__":
    typer.run(main)
