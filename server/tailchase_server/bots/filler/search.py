"""Simulated annealing over routes to the food. Every route it tries is safe."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.bots.filler.compiling import inlined, inner, outer
from tailchase_server.bots.filler.outlook import Outlook, Weights, route_cost
from tailchase_server.bots.filler.signposts import DELAYS
from tailchase_server.bots.filler.streets import CROSS, STAY, Cells, Streets
from tailchase_server.bots.filler.trail import (
    Errand,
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
HEAT = 2.5

# Knuth's linear congruential generator. The multiplier also mixes fingerprints.
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_FRACTION_BITS = 32
_SLOT_BITS = 12

# One number: the generator's state.
Dice = NDArray[np.uint64]


class Search(NamedTuple):
    best: Trail
    current: Trail
    trial: Trail
    dice: Dice
    # Many trials repeat an earlier one. By slot: a route, and the least that it can cost.
    fingerprints: NDArray[np.uint64]
    floors: NDArray[np.float64]


def new_search(area: int, seed: int) -> Search:
    return Search(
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
    outlook: Outlook,
    search: Search,
    signposts: Cells,
    errand: Errand,
    weights: Weights,
    rounds: int,
) -> None:
    """Improve the route in `search.best`. The other trails must hold the same body."""
    best, current, trial, dice, fingerprints, floors = search
    copy_route(best, current, errand, best.tip[0])
    cost = lowest = route_cost(streets, outlook, best, errand, weights, math.inf)
    # Salted, so that what an earlier search remembered matches nothing.
    salt, favourite = dice[0], 0
    for turn in range(OPENINGS + rounds):
        if turn < OPENINGS:
            copy_route(current, trial, errand, errand.length - 1)
            chosen, style, steps, limit = turn % len(signposts), SEEK, len(trial.cells), cost
        elif _fork(streets, current, trial, errand, dice):
            # Half the time, the map that gave the best route so far.
            chosen = int(_chance(dice) * 2 * len(signposts))
            chosen = chosen if chosen < len(signposts) else favourite
            style = int(_chance(dice) * STYLES)
            longest = LONGEST_SEEK if style == SEEK else _chance(dice) * LONGEST_DETOUR
            steps = int(_chance(dice) * longest)
            heat = HEAT * (OPENINGS + rounds - turn) / rounds
            limit = cost - heat * math.log(1 - _chance(dice))
        else:
            continue
        if not _walk(streets, current, trial, errand, signposts[chosen], style, steps, dice):
            continue
        fingerprint = _fingerprint(trial, errand, salt)
        slot = fingerprint >> np.uint64(64 - _SLOT_BITS)
        if fingerprints[slot] == fingerprint and floors[slot] >= limit:
            continue
        tried = route_cost(streets, outlook, trial, errand, weights, limit)
        fingerprints[slot], floors[slot] = fingerprint, tried
        if tried < limit:
            copy_route(trial, current, errand, trial.tip[0])
            cost = tried
            if tried < lowest:
                copy_route(trial, best, errand, trial.tip[0])
                lowest, favourite = tried, chosen


@inlined
def _chance(dice: Dice) -> float:
    """A random number from 0 up to 1."""
    dice[0] = dice[0] * _MULTIPLIER + _INCREMENT
    return float(dice[0] >> np.uint64(64 - _FRACTION_BITS)) / (1 << _FRACTION_BITS)


@inlined
def _fingerprint(trail: Trail, errand: Errand, salt: np.uint64) -> np.uint64:
    mixed = salt
    for index in range(errand.length, trail.tip[0] + 1):
        mixed = (mixed ^ trail.cells[np.uint64(index)]) * _MULTIPLIER
    return mixed


@inner
def _fork(streets: Streets, current: Trail, trial: Trail, errand: Errand, dice: Dice) -> bool:
    """Follow the current route to a random junction and take the other exit, if one is open."""
    start = errand.length - 1
    copy_route(current, trial, errand, start + int(_chance(dice) * (current.tip[0] - start)))
    for index in range(trial.tip[0] + 1, current.tip[0] + 1):
        head, taken = head_of(trial), current.cells[index]
        other = streets.exits[head, int(streets.exits[head, STAY] == taken)]
        if other != taken and other != errand.goal and is_open(trial, errand, other):
            advance(trial, errand, other)
            return True
        advance(trial, errand, taken)
    return False


@inner
def _walk(
    streets: Streets,
    current: Trail,
    trial: Trail,
    errand: Errand,
    distance: Cells,
    style: int,
    steps: int,
    dice: Dice,
) -> bool:
    """Make a detour, then seek the food, by the current route wherever that is met again.

    Says whether the trial reached the food.
    """
    last = min(current.tip[0] + OVERSHOOT, len(trial.cells) - 1)
    # The current route is followed only beyond this index, so never round in a circle.
    passed = max(trial.tip[0] - 1, errand.length - 1)
    on_a_tie = int(_chance(dice) * (WANDER + 1))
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
            way = int(_chance(dice) * 2)
        wanted, other = (cross, stay) if way == CROSS else (stay, cross)
        # Where one exit is shut the other is open: that is what the streets are for.
        if advance(trial, errand, wanted if is_open(trial, errand, wanted) else other):
            return True
    return False
