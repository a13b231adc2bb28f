"""The hole: the one cell that the streets leave out of a board with two odd sides.

Bend i passes through twin i or twin i + 1. The bends before the hole take the earlier twin and the
rest the later one, so no two ever want the same cell. The hole can therefore move across any bend
that the body is not on. Routes are planned in bends, and given real cells afterwards.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.search.filler.compiling import inlined, inner, outer
from tailchase_server.search.filler.forecast import Forecast, forecast_waits, new_forecast
from tailchase_server.search.filler.streets import STAY, Cells, Streets, steps_on_streets
from tailchase_server.search.filler.trail import Goal, Times, Trail, fill_clear_times
from tailchase_shared.game.geometry import Cell


class HoleTables(NamedTuple):
    """Working arrays for `steer_hole`."""

    forecast: Forecast
    # By bend: the index in the trail by which the hole can have crossed it.
    crossings: NDArray[np.int32]


class Body(NamedTuple):
    """A body along the streets, tail first, with each bend under its name in their tables."""

    cells: Cells
    # The hole may be taken to be at any twin from this one to that one.
    first_hole: int
    last_hole: int


def new_hole_tables(streets: Streets) -> HoleTables:
    return HoleTables(new_forecast(streets), np.zeros(len(streets.twins), np.int32))


def lay_along(streets: Streets, body: Cells) -> Body | None:
    """The body as the streets name it, or None if it does not lie along them."""
    twins: list[Cell] = streets.twins.tolist()
    cells, first, last = body.copy(), 0, max(len(twins) - 1, 0)
    for index in np.flatnonzero(np.isin(body, twins, kind="table")).tolist() if twins else ():
        twin, name = twins.index(body[index]), _bend_at(streets, body, index)
        if name in twins[twin + 1 : twin + 2]:
            first = max(first, twin + 1)
        elif name == twins[twin]:
            last = min(last, twin - 1)
        else:
            return None
        cells[index] = name
    if first > last or not steps_on_streets(streets, cells).all():
        return None
    return Body(cells, first, last)


def _bend_at(streets: Streets, body: Cells, index: int) -> Cell:
    """The bend that passes through this twin of the body, going by the cells next to it."""
    if index > 0:
        return int(streets.exits[body[index - 1], STAY])
    if len(body) == 1:
        return int(max(body[0], streets.twins[1]))
    return int(streets.arriving[streets.behind[body[1]], 0])


def food_goals(streets: Streets, body: Body, food: Cell) -> list[Goal]:
    """The ways to eat: one, or for food in the hole, by the bend on either side of it."""
    twins: list[Cell] = streets.twins.tolist()
    length, end = len(body.cells), max(len(twins) - 1, 0)
    # The tail stays when the snake eats, so it must be off the bend by then.
    rest = length + 1
    if food not in twins:
        return [Goal(length, food, rest, body.first_hole, 0, end)]
    twin = twins.index(food)
    hole, goals = min(max(twin, body.first_hole), body.last_hole), []
    if hole <= twin and twin > 0:
        goals.append(Goal(length, twins[twin], rest, hole, 0, twin - 1))
    if hole >= twin and twin < end:
        goals.append(Goal(length, twins[twin + 1], rest, hole, twin + 1, end))
    return goals


def last_route(streets: Streets, body: Cells, food: Cell) -> Cells:
    """The way to the hole once the body covers every street: after the tail, until the food is a
    step away. The game ends there, so that step need not be along a street."""
    cells = np.roll(body, 1)
    y, x = np.divmod(cells.astype(np.int64), streets.width)
    beside = abs(y - food // streets.width) + abs(x - food % streets.width) == 1
    return np.append(cells[1 : beside.argmax() + 1], np.uint16(food))


def real_cells(streets: Streets, cells: Cells, hole: int) -> Cells:
    """The cells that these streets pass through while the hole stays at that twin."""
    earlier = np.isin(cells, streets.twins[1 : hole + 1])
    return np.where(earlier, cells - np.uint16(streets.width + 1), cells)


@outer
def write_route(
    streets: Streets, clears: Times, trail: Trail, goal: Goal, tables: HoleTables, route: Cells
) -> None:
    """Write the trail's route in real cells, moving the hole to the best place on the way."""
    for step in range(len(route)):
        route[step] = trail.cells[goal.length + step]
    if len(streets.twins) == 0:
        return
    fill_clear_times(clears, trail, goal.length + 1)
    target, _ = steer_hole(streets, clears, trail, goal, tables)
    for bend in range(len(streets.twins) - 1):
        for step in range(len(route)):
            if trail.cells[goal.length + step] == streets.twins[bend + 1]:
                hole = target if goal.length + step >= tables.crossings[bend] else goal.hole
                route[step] = streets.twins[bend + (bend >= hole)]


@inner
def steer_hole(
    streets: Streets, clears: Times, trail: Trail, goal: Goal, tables: HoleTables
) -> tuple[int, float]:
    """The best twin that the hole can reach by the end of the route, and the waits from there."""
    forecast_waits(streets, tables.forecast, clears, goal.length + 1)
    waits, crossings = tables.forecast.waits, tables.crossings
    start, earliest = min(max(goal.hole, goal.first_hole), goal.last_hole), goal.length
    if start != goal.hole:
        # The food is in the hole, which moves on only as it is eaten.
        earliest = crossings[min(start, goal.hole)] = trail.tip[0]
    best = start
    for way in (-1, 1):
        hole, when = start, earliest
        while goal.first_hole <= hole + way <= goal.last_hole:
            bend = min(hole, hole + way)
            vacated = _entered_before(trail, streets.twins[bend + 1], when) + goal.length
            if vacated >= trail.tip[0]:
                break
            hole, when = hole + way, max(when, vacated)
            crossings[bend] = when
            if waits[hole] < waits[best]:
                best = hole
    return best, waits[best]


@inlined
def _entered_before(trail: Trail, cell: Cell, index: int) -> int:
    entered: int = trail.entered[cell]
    while entered >= index:
        entered = trail.displaced[entered]
    return entered
