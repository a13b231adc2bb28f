"""Simulated annealing over routes to the food. Every route it tries is safe."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.search.filler.compiling import inlined, inner, outer
from tailchase_server.search.filler.cost import CostTables, Weights, route_cost
from tailchase_server.search.filler.distance_maps import DELAYS
from tailchase_server.search.filler.streets import CROSS, STAY, Cells, Streets
from tailchase_server.search.filler.trail import (
    Goal,
    Trail,
    advance,
    copy_route,
    head_of,
    is_open,
    new_trail,
)

# How a detour chooses its exits: always STAY, always CROSS, or one of these.
WANDER, STRAIGHT, SEEK = 2, 3, 4
STYLES = 5
LONGEST_DETOUR = 24
LONGEST_SEEK = 60
# A trial is dropped once it is this much longer than the route it varies.
OVERSHOOT = 40
# The first rounds seek the food from the start, three times by each map.
OPENINGS = 3 * len(DELAYS)
# At first, a route that costs this much more than the current one is taken one time in e.
START_TEMPERATURE = 2.5

# Knuth's linear congruential generator. The multiplier also hashes routes.
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_FRACTION_BITS = 32
_SLOT_BITS = 12

# One number: the generator's state.
RandomState = NDArray[np.uint64]


class Annealing(NamedTuple):
    """The routes being compared, and what is remembered of those already tried."""

    best: Trail
    current: Trail
    trial: Trail
    rng: RandomState
    # Many trials repeat an earlier one. By slot: a route, and the least that it can cost.
    hashes: NDArray[np.uint64]
    lower_bounds: NDArray[np.float64]


def new_annealing(area: int, seed: int) -> Annealing:
    return Annealing(
        new_trail(area),
        new_trail(area),
        new_trail(area),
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
    rounds: int,
) -> None:
    """Improve the route in `annealing.best`. The other trails must hold the same body."""
    best, current, trial, rng, hashes, lower_bounds = annealing
    copy_route(best, current, goal, best.tip[0])
    cost = lowest = route_cost(streets, tables, best, goal, weights, math.inf)
    # Salted, so that what an earlier run remembered matches nothing.
    salt, favourite = rng[0], 0
    for turn in range(OPENINGS + rounds):
        if turn < OPENINGS:
            copy_route(current, trial, goal, goal.length - 1)
            chosen, style, steps, limit = turn % len(maps), SEEK, len(trial.cells), cost
        elif _fork(streets, current, trial, goal, rng):
            # Half the time, the map that gave the best route so far.
            chosen = int(_random(rng) * 2 * len(maps))
            chosen = chosen if chosen < len(maps) else favourite
            style = int(_random(rng) * STYLES)
            longest = LONGEST_SEEK if style == SEEK else _random(rng) * LONGEST_DETOUR
            steps = int(_random(rng) * longest)
            temperature = START_TEMPERATURE * (OPENINGS + rounds - turn) / rounds
            limit = cost - temperature * math.log(1 - _random(rng))
        else:
            continue
        if not _walk(streets, current, trial, goal, maps[chosen], style, steps, rng):
            continue
        route_hash = _hash_route(trial, goal, salt)
        slot = route_hash >> np.uint64(64 - _SLOT_BITS)
        if hashes[slot] == route_hash and lower_bounds[slot] >= limit:
            continue
        tried = route_cost(streets, tables, trial, goal, weights, limit)
        hashes[slot], lower_bounds[slot] = route_hash, tried
        if tried < limit:
            copy_route(trial, current, goal, trial.tip[0])
            cost = tried
            if tried < lowest:
                copy_route(trial, best, goal, trial.tip[0])
                lowest, favourite = tried, chosen


@inlined
def _random(rng: RandomState) -> float:
    """A random number from 0 up to 1."""
    rng[0] = rng[0] * _MULTIPLIER + _INCREMENT
    return float(rng[0] >> np.uint64(64 - _FRACTION_BITS)) / (1 << _FRACTION_BITS)


@inlined
def _hash_route(trail: Trail, goal: Goal, salt: np.uint64) -> np.uint64:
    mixed = salt
    for index in range(goal.length, trail.tip[0] + 1):
        mixed = (mixed ^ trail.cells[np.uint64(index)]) * _MULTIPLIER
    return mixed


@inner
def _fork(streets: Streets, current: Trail, trial: Trail, goal: Goal, rng: RandomState) -> bool:
    """Follow the current route to a random junction and take the other exit, if one is open."""
    start = goal.length - 1
    copy_route(current, trial, goal, start + int(_random(rng) * (current.tip[0] - start)))
    for index in range(trial.tip[0] + 1, current.tip[0] + 1):
        head, taken = head_of(trial), current.cells[index]
        other = streets.exits[head, int(streets.exits[head, STAY] == taken)]
        if other != taken and other != goal.cell and is_open(trial, goal, other):
            advance(trial, goal, other)
            return True
        advance(trial, goal, taken)
    return False


@inner
def _walk(
    streets: Streets,
    current: Trail,
    trial: Trail,
    goal: Goal,
    distance: Cells,
    style: int,
    steps: int,
    rng: RandomState,
) -> bool:
    """Make a detour, then seek the food, by the current route wherever that is met again.

    Says whether the trial reached the food.
    """
    last = min(current.tip[0] + OVERSHOOT, len(trial.cells) - 1)
    # The current route is followed only beyond this index, so never round in a circle.
    passed = max(trial.tip[0] - 1, goal.length - 1)
    on_a_tie = int(_random(rng) * (WANDER + 1))
    for step in range(last - trial.tip[0]):
        head = head_of(trial)
        stay, cross = streets.exits[head, STAY], streets.exits[head, CROSS]
        detouring = step < steps
        if detouring and style == STRAIGHT:
            way = int(cross + trial.cells[trial.tip[0] - 1] == 2 * head)
        elif detouring and style != SEEK:
            way = style
        elif not detouring and passed < current.entered[head] < current.tip[0]:
            passed = current.entered[head]
            way = int(current.cells[passed + 1] == cross)
        elif not detouring and max(current.entered[stay], current.entered[cross]) > passed:
            way = int(current.entered[cross] > current.entered[stay])
        elif distance[stay] != distance[cross]:
            way = int(distance[cross] < distance[stay])
        else:
            way = on_a_tie
        if way == WANDER:
            way = int(_random(rng) * 2)
        wanted, other = (cross, stay) if way == CROSS else (stay, cross)
        # Where one exit is shut the other is open: that is what the streets are for.
        if advance(trial, goal, wanted if is_open(trial, goal, wanted) else other):
            return True
    return False
