"""A* search: the cheapest way to the nearest of several goals."""

from collections.abc import Collection, Container, Iterable, Mapping
from heapq import heappop, heappush
from typing import NamedTuple

from tailchase_shared.game.geometry import Cell, Grid


class PathSearch(NamedTuple):
    # From a first step to a goal. Empty if there is no way.
    path: list[Cell]
    # The cells taken from the queue, in order.
    explored: list[Cell]


def a_star(
    grid: Grid,
    first_steps: Iterable[Cell],
    goals: Collection[Cell],
    blocked: Container[Cell],
    extra_costs: Mapping[Cell, int],
) -> PathSearch:
    """A step costs 1, plus the extra cost of the cell it enters. Earlier first steps win ties."""
    # Entries are (cost + estimate, estimate, arrival, cell): of equal routes, the furthest along.
    queue: list[tuple[int, int, int, Cell]] = []
    costs: dict[Cell, int] = {}
    came_from: dict[Cell, Cell | None] = {}

    def reach(cell: Cell, before: Cell | None, cost_before: int) -> None:
        # A cell costs the same from every side, but a later route to it may still be cheaper.
        cost = cost_before + 1 + extra_costs.get(cell, 0)
        if cell not in costs or cost < costs[cell]:
            costs[cell], came_from[cell] = cost, before
            estimate = min([grid.distance(cell, goal) for goal in goals])
            heappush(queue, (cost + estimate, estimate, len(costs), cell))

    for cell in first_steps if goals else ():
        reach(cell, None, 0)
    explored = []
    while queue:
        total, estimate, _, cell = heappop(queue)
        if total - estimate > costs[cell]:
            continue
        explored.append(cell)
        if estimate == 0:
            return PathSearch(_trace_back(came_from, cell), explored)
        for to in grid.neighbours[cell]:
            if to not in blocked:
                reach(to, cell, costs[cell])
    return PathSearch([], explored)


def _trace_back(came_from: Mapping[Cell, Cell | None], goal: Cell) -> list[Cell]:
    path = [goal]
    while (before := came_from[path[-1]]) is not None:
        path.append(before)
    return path[::-1]
