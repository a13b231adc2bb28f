"""What a route costs: its steps, and how badly it leaves the snake placed for the next foods."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.search.filler.compiling import inner
from tailchase_server.search.filler.streets import Cells, Streets
from tailchase_server.search.filler.trail import Goal, Trail, head_of

UNREACHED = 30_000
_CENTRAL = 1000


class Weights(NamedTuple):
    """The steps that one unit of each measure is worth."""

    reach: float
    # Extra for each step of reach beyond width + height: such cells are shut in.
    overdue: float
    roughness: float
    clutter: float


# Tuned by self-play on a board of this many cells, for a snake that fills these shares of it.
_TUNED_AREA = 900
_SHARES = (0.15, 0.5, 0.85)
_EARLY = Weights(reach=0.95, overdue=0.0, roughness=0.06, clutter=0.8)
_MIDDLE = Weights(reach=1.0, overdue=0.9, roughness=1.15, clutter=1.2)
_LATE = Weights(reach=2.0, overdue=0.0, roughness=1.2, clutter=0.2)
# On a larger board a long body stays in the way for more meals, so its shape matters more.
_AREA_EXPONENT = 1 / 3


def weights_for(area: int, length: int) -> Weights:
    scale = (area / _TUNED_AREA) ** _AREA_EXPONENT
    return Weights._make(
        float(np.interp(length / area, _SHARES, (early, middle * scale, late * scale)))
        for early, middle, late in zip(_EARLY, _MIDDLE, _LATE, strict=True)
    )


class CostTables(NamedTuple):
    """Working arrays for `route_cost`, allocated once for a board."""

    # By cell: the first step on which the head may enter it, or 0 if it is free.
    clears: NDArray[np.int16]
    # By cell: all ones if it has a neighbour to its right, else 0.
    has_right: NDArray[np.int16]
    # By cell: from 0 in the corners to _CENTRAL in the middle.
    centrality: NDArray[np.int16]
    # By junction: the step on which the head could first stand before it.
    reached: NDArray[np.int16]
    queue: Cells


def new_cost_tables(width: int, height: int) -> CostTables:
    area = width * height
    y, x = np.divmod(np.arange(area), width)
    remoteness = ((2 * x + 1 - width) ** 2 + (2 * y + 1 - height) ** 2) / (width**2 + height**2)
    return CostTables(
        np.full(area + 1, UNREACHED, np.int16),
        np.where(x < width - 1, -1, 0).astype(np.int16),
        (_CENTRAL * (1 - remoteness)).astype(np.int16),
        np.zeros(area, np.int16),
        np.zeros(area, np.uint16),
    )


@inner
def route_cost(
    streets: Streets, tables: CostTables, trail: Trail, goal: Goal, weights: Weights, limit: float
) -> float:
    """The cost of a route that ends in a meal. Above `limit`, only a lower bound."""
    grown = goal.length + 1
    fill_clear_times(tables, trail, grown)
    shape = weights.roughness * _roughness(streets, tables) + weights.clutter * _clutter(tables)
    cost: float = trail.tip[0] + 1 - goal.length + shape / grown
    return cost + flood(streets, tables, trail, grown, weights, limit - cost)


@inner
def fill_clear_times(tables: CostTables, trail: Trail, length: int) -> None:
    shift = np.int32(length - trail.tip[0])
    for cell in range(len(tables.has_right)):
        tables.clears[cell] = max(np.int32(trail.entered[cell] + shift), np.int32(0))


@inner
def _roughness(streets: Streets, tables: CostTables) -> int:
    """The differences in clearing time between neighbours, summed.

    It equals the body's exposed outline, summed over the ticks until the body has gone. So it is
    low when the snake lies compactly, and also when it will leave no slivers as it moves off.
    """
    clears, width = tables.clears, np.uint64(streets.width)
    # The casts keep the numbers narrow, so that the loops compile to vector instructions.
    total = np.int32(0)
    for cell in range(streets.area):
        step = np.int16(clears[cell] - clears[cell + 1])
        total = np.int32(total + (max(step, np.int16(-step)) & tables.has_right[cell]))
    for cell in range(streets.area - streets.width):
        step = np.int16(clears[cell] - clears[np.uint64(cell) + width])
        total = np.int32(total + max(step, np.int16(-step)))
    return int(total)


@inner
def _clutter(tables: CostTables) -> float:
    """How long the body will lie near the middle, where it is most in the way."""
    total = 0
    for cell in range(len(tables.centrality)):
        total += tables.clears[cell] * tables.centrality[cell]
    return total / _CENTRAL


@inner
def flood(
    streets: Streets, tables: CostTables, trail: Trail, length: int, weights: Weights, limit: float
) -> float:
    """The mean cost of reaching a free cell, if the head could wait for the body to clear.

    Fills in `tables.reached`, and gives up once the cost passes `limit`.
    """
    clears, reached, queue = tables.clears, tables.reached, tables.queue
    due = streets.width + streets.area // streets.width
    for junction in range(len(streets.leaving)):
        reached[junction] = UNREACHED
    reached[len(streets.leaving)] = 0
    queue[0] = streets.ahead[head_of(trail)]
    reached[queue[0]] = 0
    missing = streets.size - length
    free = max(missing, 1)
    tail = trail.tip[0] + 1 - length
    done, queued, step, total = 0, 1, 0, 0.0
    while missing > 0 and total <= limit * free:
        step += 1
        total += missing * (weights.reach + weights.overdue * (step > due))
        frontier = queued
        for index in range(done, frontier):
            for way in range(2):
                cell = streets.leaving[queue[np.uint64(index)], way]
                beyond = streets.ahead[cell]
                missing -= clears[cell] == 0
                # No branch here: it could not be predicted, and this is the hottest loop.
                earlier = reached[beyond]
                is_new = (clears[cell] <= step) & (earlier == UNREACHED)
                reached[beyond] = earlier + is_new * (step - UNREACHED)
                queue[np.uint64(queued)] = beyond
                queued += is_new
        done = frontier
        if step <= length:
            cleared = trail.cells[np.uint64(tail + step - 1)]
            beyond = streets.ahead[cleared]
            if reached[streets.behind[cleared]] < step and reached[beyond] == UNREACHED:
                reached[beyond] = step
                queue[np.uint64(queued)] = beyond
                queued += 1
    return total / free
