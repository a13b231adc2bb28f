"""What a route costs: its steps, and the steps to come that the position after the meal causes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.search.filler.compiling import inlined, inner
from tailchase_server.search.filler.forecast import reaches_the_end
from tailchase_server.search.filler.hole import HoleTables, new_hole_tables, steer_hole
from tailchase_server.search.filler.reach import Flood, Origin, Prices, mean_reach, new_flood
from tailchase_server.search.filler.shape import (
    SHAPE_MEASURES,
    ShapeTables,
    measure_shape,
    new_shape_tables,
)
from tailchase_server.search.filler.streets import Streets
from tailchase_server.search.filler.trail import Goal, Trail, fill_clear_times, head_of

# Reach is measured from the head, from the tail, and from where the tail will be once this share
# of the body has gone. The last two show a way that can be passed in only one direction.
_REACHES = ("head_reach", "tail_reach", "later_reach")
_LATER = 0.15
MEASURES = (*SHAPE_MEASURES, *(name + part for name in _REACHES for part in ("", "_overdue")))
REACH_COUNT = len(_REACHES)
FIRST_REACH = len(SHAPE_MEASURES)

# Measuring reach takes most of the time, so it is skipped for a route that would lose even with a
# reach as good as can be hoped for. In open space reach is about this times the root of the free
# cells. A small change of route is hoped to keep these shares of that part, and of the rest.
_OPEN_REACH = 0.9
_KEPT_OF_OPEN, _KEPT_OF_REST = 0.95, 0.7

# A step of waiting for the hole counts only in part, as later routes can make up for some of it.
_WAIT_WEIGHT = 0.65

# In the order of MEASURES.
Weights = NDArray[np.float64]


class CostTables(NamedTuple):
    """Working arrays for `route_cost`, allocated once for a board."""

    shape: ShapeTables
    flood: Flood
    hole: HoleTables
    measures: NDArray[np.float64]
    # By origin: what its reach cost for the last route, and the least that is hoped for.
    reaches: NDArray[np.float64]
    hopes: NDArray[np.float64]


def new_cost_tables(streets: Streets) -> CostTables:
    shape = new_shape_tables(streets)
    return CostTables(
        shape,
        new_flood(shape.cells.times),
        new_hole_tables(streets),
        np.zeros(len(SHAPE_MEASURES)),
        np.zeros(REACH_COUNT),
        np.zeros(REACH_COUNT),
    )


@inner
def route_cost(
    streets: Streets, tables: CostTables, trail: Trail, goal: Goal, weights: Weights, limit: float
) -> float:
    """The cost of a route that ends in a meal. Above `limit`, only the least it is hoped to be."""
    grown = goal.length + 1
    fill_clear_times(tables.flood.clears, trail, grown)
    cost = float(trail.tip[0] + 1 - goal.length)
    if len(streets.twins):
        # Or else it would count as a gap in the body.
        tables.flood.clears[streets.spare] = tables.flood.clears[streets.twins[1]]
        # Any earlier, a detour for the hole's sake does not pay.
        if reaches_the_end(streets, tables.hole.forecast, grown):
            _, waits = steer_hole(streets, tables.flood.clears, trail, goal, tables.hole)
            cost += _WAIT_WEIGHT * waits
    measure_shape(tables.shape, grown, tables.measures)
    for index in range(FIRST_REACH):
        cost += weights[index] * tables.measures[index]
    for index in range(REACH_COUNT):
        cost += tables.hopes[index]
    for index in range(REACH_COUNT):
        if cost > limit:
            break
        cost -= tables.hopes[index]
        origin, prices = origin_of(trail, grown, index), _prices(weights, index)
        reach = mean_reach(streets, tables.flood, trail, grown, origin, prices, limit - cost)
        tables.reaches[index] = reach
        cost += reach
    return float(cost)


@inlined
def set_hopes(streets: Streets, tables: CostTables, goal: Goal, weights: Weights) -> None:
    """Expect the next routes to be like the last one, which must have been costed in full."""
    open_reach = _OPEN_REACH * math.sqrt(streets.area - goal.length)
    for index in range(REACH_COUNT):
        reach = tables.reaches[index]
        open_part = min(reach, open_reach * _prices(weights, index).step)
        tables.hopes[index] = _KEPT_OF_OPEN * open_part + _KEPT_OF_REST * (reach - open_part)


@inlined
def clear_hopes(tables: CostTables) -> None:
    """Expect nothing, so that `route_cost` gives true lower bounds."""
    for index in range(REACH_COUNT):
        tables.hopes[index] = 0


@inlined
def origin_of(trail: Trail, length: int, index: int) -> Origin:
    if index == 0:
        return Origin(head_of(trail), 0)
    delay = int(_LATER * length) if index > 1 else 0
    return Origin(trail.cells[trail.tip[0] + 1 - length + delay], delay)


@inlined
def _prices(weights: Weights, index: int) -> Prices:
    return Prices(weights[FIRST_REACH + 2 * index], weights[FIRST_REACH + 2 * index + 1])
