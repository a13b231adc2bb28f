"""Simulated annealing over routes to the food. Every route it tries is safe."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.bots.filler.outlook import Outlook, Weights, route_cost
from tailchase_server.bots.filler.signposts import put_up_signposts
from tailchase_server.bots.filler.streets import CROSS, STAY, Cells, Streets
from tailchase_server.bots.filler.trail import (
    MAX_LAPS,
    Errand,
    Trail,
    advance,
    copy_route,
    entry,
    head_of,
    inlined,
    inner,
    is_open,
)

# How a detour chooses its exits. The first two are STAY and CROSS.
STRAIGHT, WANDER, SEEK = 2, 3, 4
STYLES = 5
LONGEST_DETOUR = 12
LONGEST_SEEK = 60
# A trial is dropped once it is this much longer than the route it varies.
OVERSHOOT = 40
# The annealing goes back to the best route this many times.
STAGES = 4
HEAT = 3.0

_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_FRACTIONS = 1 << 24


class Search(NamedTuple):
    best: Trail
    current: Trail
    trial: Trail
    signposts: Cells
    queue: Cells
    # One number: the state of a linear congruential generator.
    dice: NDArray[np.uint64]


@entry
def improve(
    streets: Streets,
    outlook: Outlook,
    search: Search,
    errand: Errand,
    weights: Weights,
    rounds: int,
) -> float:
    """Improve the route in `search.best`, and return its cost. The other trails hold the body."""
    best, current, trial, signposts, queue, dice = search
    put_up_signposts(streets, outlook, trial, errand, signposts, queue)
    cost = lowest = route_cost(streets, outlook, best, errand, weights, np.inf)
    openings = 3 * len(signposts)
    favourite = 0
    for turn in range(-openings, rounds):
        if turn == -openings or turn % (rounds // STAGES + 1) == 0:
            copy_route(best, current, errand, best.tip[0])
            cost = lowest
        if turn < 0:
            chosen, limit = -turn % len(signposts), cost
            copy_route(current, trial, errand, errand.length - 1)
            style, steps = SEEK, MAX_LAPS * streets.area
        else:
            chosen = favourite if roll(dice, 2) else roll(dice, len(signposts))
            luck = -math.log((1 + roll(dice, _FRACTIONS)) / _FRACTIONS)
            limit = cost + HEAT * (1 - turn / rounds) * luck
            if not _fork(streets, current, trial, errand, dice):
                continue
            style = roll(dice, STYLES)
            steps = roll(dice, LONGEST_SEEK if style == SEEK else 1 + roll(dice, LONGEST_DETOUR))
        if not _walk(streets, current, trial, errand, signposts[chosen], style, steps, dice):
            continue
        tried = route_cost(streets, outlook, trial, errand, weights, limit)
        if tried < limit:
            copy_route(trial, current, errand, trial.tip[0])
            cost = tried
            if tried < lowest:
                copy_route(trial, best, errand, trial.tip[0])
                lowest, favourite = tried, chosen
    return lowest


@inlined
def roll(dice: NDArray[np.uint64], sides: int) -> int:
    dice[0] = dice[0] * _MULTIPLIER + _INCREMENT
    scaled: int = np.int64(dice[0] >> np.uint64(32)) * sides >> 32  # type: ignore[assignment]
    return scaled


@inner
def _fork(
    streets: Streets, current: Trail, trial: Trail, errand: Errand, dice: NDArray[np.uint64]
) -> bool:
    """Follow the current route to a random junction and take the other exit, if one is open."""
    start = errand.length - 1
    copy_route(current, trial, errand, start + roll(dice, current.tip[0] - start))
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
    dice: NDArray[np.uint64],
) -> bool:
    """Make a detour, then seek the food, by the current route wherever that is met again."""
    last = min(current.tip[0] + OVERSHOOT, len(trial.cells) - 1)
    passed = max(trial.tip[0] - 1, errand.length - 1)
    on_a_tie = roll(dice, 3)
    for step in range(last - trial.tip[0]):
        head = head_of(trial)
        stay, cross = streets.exits[head, STAY], streets.exits[head, CROSS]
        detouring = step < steps
        if detouring and style == STRAIGHT:
            way = int(cross + trial.cells[trial.tip[0] - 1] == 2 * head)
        elif detouring and style != SEEK:
            way = roll(dice, 2) if style == WANDER else style
        elif not detouring and passed < current.entered[head] < current.tip[0]:
            passed = current.entered[head]
            way = int(current.cells[passed + 1] == cross)
        elif not detouring and max(current.entered[stay], current.entered[cross]) > passed:
            way = int(current.entered[cross] > current.entered[stay])
        elif distance[stay] != distance[cross]:
            way = int(distance[cross] < distance[stay])
        else:
            way = on_a_tie if on_a_tie <= CROSS else roll(dice, 2)
        wanted, other = (cross, stay) if way == CROSS else (stay, cross)
        if advance(trial, errand, wanted if is_open(trial, errand, wanted) else other):
            return True
    return False
