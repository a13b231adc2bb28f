"""Random variations on a route to the food. Each keeps to the streets, and so is safe."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.search.filler.compiling import inlined, inner
from tailchase_server.search.filler.streets import CROSS, STAY, Cells, Streets
from tailchase_server.search.filler.trail import Goal, Trail, advance, copy_route, head_of, is_open

# How a detour chooses its exits: always STAY, always CROSS, or one of these.
WANDER, STRAIGHT, SEEK = 2, 3, 4
_STYLES = 5
# STAY and CROSS hug whatever is on one side, and so fill gaps. They get this share, and their turn.
_HUGGING = 0.5
_LONGEST_DETOUR = 80
_LONGEST_SEEK = 60
# The chance that one detour is followed by another.
_ANOTHER_DETOUR = 0.5
# A trial is dropped once it is this much longer than the route it varies.
_OVERSHOOT = 100

# Knuth's linear congruential generator.
MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_FRACTION_BITS = 32

# One number: the generator's state.
RandomState = NDArray[np.uint64]


class Detour(NamedTuple):
    style: int
    steps: int


@inlined
def random(rng: RandomState) -> float:
    """A random number from 0 up to 1."""
    rng[0] = rng[0] * MULTIPLIER + _INCREMENT
    return float(rng[0] >> np.uint64(64 - _FRACTION_BITS)) / (1 << _FRACTION_BITS)


@inner
def random_detour(rng: RandomState) -> Detour:
    style = int(random(rng) * (CROSS + 1 if random(rng) < _HUGGING else _STYLES))
    longest = _LONGEST_SEEK if style == SEEK else random(rng) * _LONGEST_DETOUR
    return Detour(style, int(random(rng) * longest))


@inner
def fork(streets: Streets, current: Trail, trial: Trail, goal: Goal, rng: RandomState) -> bool:
    """Follow the current route to a random junction and take the other exit, if one is open."""
    start = goal.length - 1
    copy_route(current, trial, goal, start + int(random(rng) * (current.tip[0] - start)))
    for index in range(trial.tip[0] + 1, current.tip[0] + 1):
        head, taken = head_of(trial), current.cells[index]
        other = streets.exits[head, int(streets.exits[head, STAY] == taken)]
        if other != taken and other != goal.cell and is_open(trial, goal, other):
            advance(trial, goal, other)
            return True
        advance(trial, goal, taken)
    return False


@inner
def walk(
    streets: Streets,
    current: Trail,
    trial: Trail,
    goal: Goal,
    distance: Cells,
    detour: Detour,
    rejoins: bool,
    rng: RandomState,
) -> bool:
    """Make a detour or a few, then seek the food: by the map, and if it `rejoins`, by the current
    route wherever that is met again. Says whether the trial reached the food."""
    last = min(current.tip[0] + _OVERSHOOT, len(trial.cells) - 1)
    # The current route is followed only beyond this index, so never round in a circle.
    passed = max(trial.tip[0] - 1, goal.length - 1) if rejoins else len(current.cells)
    on_a_tie, (style, steps) = int(random(rng) * (WANDER + 1)), detour
    for step in range(last - trial.tip[0]):
        if 0 < step == steps and random(rng) < _ANOTHER_DETOUR:
            style, more = random_detour(rng)
            steps += more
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
            way = int(random(rng) * 2)
        wanted, other = (cross, stay) if way == CROSS else (stay, cross)
        # Where one exit is shut the other is open: that is what the streets are for.
        if advance(trial, goal, wanted if is_open(trial, goal, wanted) else other):
            return True
    return False
