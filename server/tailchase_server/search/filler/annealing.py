"""Simulated annealing over routes to the food.

Good routes can be far apart, such as either way round the body. So there are several short runs,
each from its own opening, and then one more from the best route of all.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.search.filler.compiling import inlined, inner, outer
from tailchase_server.search.filler.cost import (
    CostTables,
    Weights,
    clear_hopes,
    route_cost,
    set_hopes,
)
from tailchase_server.search.filler.distance_maps import DELAYS
from tailchase_server.search.filler.streets import Cells, Streets
from tailchase_server.search.filler.trail import Goal, Trail, copy_route, new_trail
from tailchase_server.search.filler.variations import (
    MULTIPLIER,
    SEEK,
    Detour,
    RandomState,
    fork,
    random,
    random_detour,
    walk,
)

# A run starts from the best of this many routes. The first run's go straight for the food.
_OPENINGS = 2 * len(DELAYS)
# At first, a route that costs this much more than the current one is taken one time in e.
_START_TEMPERATURE = 2.5
# The chance that a trial goes back to the current route after its detour.
_REJOINING = 0.7
# The effort grows with the steps of the best route, within these bounds.
_FEWEST_STEPS, _MOST_STEPS = 8, 200
_SLOT_BITS = 12
_BEST, _CURRENT = 0, 1


class Effort(NamedTuple):
    """How long to search. It is counted in trials, so the same seed gives the same route."""

    # Not counting the last.
    runs: int
    # In each run, for each step of the best route.
    trials: float


class Annealing(NamedTuple):
    """The routes being compared, and what is remembered of those already tried."""

    best: Trail
    current: Trail
    trial: Trail
    # Of the best route and the current one.
    costs: NDArray[np.float64]
    rng: RandomState
    # Many trials repeat an earlier one. By slot: a route, and the least that it can cost.
    hashes: NDArray[np.uint64]
    lower_bounds: NDArray[np.float64]


def new_annealing(area: int, seed: int) -> Annealing:
    return Annealing(
        new_trail(area),
        new_trail(area),
        new_trail(area),
        np.zeros(2),
        np.array([seed % 2**64], np.uint64),
        np.zeros(1 << _SLOT_BITS, np.uint64),
        np.zeros(1 << _SLOT_BITS, np.float64),
    )


@outer
def anneal(
    streets: Streets,
    tables: CostTables,
    annealing: Annealing,
    maps: Cells,
    goal: Goal,
    weights: Weights,
    effort: Effort,
) -> float:
    """Improve the route in `annealing.best`, and return its cost. The other trails must hold the
    same body."""
    best, current, trial, costs, rng, _, _ = annealing
    # So that what an earlier search remembered matches nothing.
    salt, favourite = rng[0], 0
    costs[_BEST] = math.inf
    for run in range(effort.runs + 1):
        costs[_CURRENT] = math.inf
        copy_route(best, current, goal, best.tip[0])
        if run in (0, effort.runs):
            copy_route(best, trial, goal, best.tip[0])
            _consider(streets, tables, annealing, goal, weights, salt, math.inf)
        for opening in range(_OPENINGS if run < effort.runs else 0):
            chosen = opening % len(maps)
            detour = random_detour(rng) if run else Detour(SEEK, len(trial.cells))
            copy_route(current, trial, goal, goal.length - 1)
            if walk(streets, current, trial, goal, maps[chosen], detour, False, rng):
                clear_hopes(tables)
                if _consider(streets, tables, annealing, goal, weights, salt, costs[_CURRENT]):
                    favourite = chosen
        heat = 1.0
        while heat > 0:
            limit = costs[_CURRENT] - _START_TEMPERATURE * heat * math.log(1 - random(rng))
            steps = min(max(best.tip[0] + 1 - goal.length, _FEWEST_STEPS), _MOST_STEPS)
            heat -= 1 / (effort.trials * steps)
            # Half the time, the map that gave the best route so far.
            chosen = int(random(rng) * 2 * len(maps))
            chosen = chosen if chosen < len(maps) else favourite
            if _vary(streets, annealing, goal, maps[chosen]) and _consider(
                streets, tables, annealing, goal, weights, salt, limit
            ):
                favourite = chosen
    return float(costs[_BEST])


@inlined
def _vary(streets: Streets, annealing: Annealing, goal: Goal, distance: Cells) -> bool:
    """Make the trial a variation on the current route, and say whether it reaches the food."""
    current, trial, rng = annealing.current, annealing.trial, annealing.rng
    return fork(streets, current, trial, goal, rng) and walk(
        streets, current, trial, goal, distance, random_detour(rng), random(rng) < _REJOINING, rng
    )


@inner
def _consider(
    streets: Streets,
    tables: CostTables,
    annealing: Annealing,
    goal: Goal,
    weights: Weights,
    salt: np.uint64,
    limit: float,
) -> bool:
    """Make the trial current if it costs less than `limit`, and say whether it is a new best."""
    best, current, trial, costs, _, hashes, lower_bounds = annealing
    route_hash = _hash_route(trial, goal, salt)
    slot = route_hash >> np.uint64(64 - _SLOT_BITS)
    known = lower_bounds[slot]
    # The same cost means the current route itself.
    if hashes[slot] == route_hash and (known >= limit or known == costs[_CURRENT]):
        return False
    cost = route_cost(streets, tables, trial, goal, weights, limit)
    hashes[slot], lower_bounds[slot] = route_hash, cost
    if cost >= limit:
        return False
    copy_route(trial, current, goal, trial.tip[0])
    costs[_CURRENT] = cost
    set_hopes(streets, tables, goal, weights)
    if cost >= costs[_BEST]:
        return False
    copy_route(trial, best, goal, trial.tip[0])
    costs[_BEST] = cost
    return True


@inlined
def _hash_route(trail: Trail, goal: Goal, salt: np.uint64) -> np.uint64:
    mixed = salt
    for index in range(goal.length, trail.tip[0] + 1):
        mixed = (mixed ^ trail.cells[np.uint64(index)]) * MULTIPLIER
    return mixed
