"""Routes and loops in real cells, from the kernels. Bodies here are tail first."""

from typing import NamedTuple

import numpy as np

from tailchase_server.search.filler.annealing import Effort, anneal, new_annealing
from tailchase_server.search.filler.cost import new_cost_tables
from tailchase_server.search.filler.distance_maps import fill_distance_maps, new_distance_maps
from tailchase_server.search.filler.hole import (
    Body,
    food_goals,
    last_route,
    lay_along,
    real_cells,
    write_route,
)
from tailchase_server.search.filler.loops import follow_loop, new_loops
from tailchase_server.search.filler.streets import Cells, Streets, layouts_for
from tailchase_server.search.filler.trail import Goal, load_body
from tailchase_server.search.filler.weights import WeightTable, table_for, weights_by_length
from tailchase_shared.game.geometry import Cell

_FULL_EFFORT = Effort(runs=7, trials=3.0)
# A trial takes longer on a larger board, so boards above this many cells get less effort.
_FULL_EFFORT_AREA = 900
# A short snake has little to decide. It gets the full effort from this share of the board.
_FULL_EFFORT_SHARE = 0.25
_LEAST_EFFORT = 0.1


class _Option(NamedTuple):
    cost: float
    route: Cells
    fewest_steps: int


class Planner:
    """Plans routes for one board size. Every route keeps the snake on the streets, and so is
    safe. The same seed and the same calls give the same routes."""

    def __init__(self, width: int, height: int, seed: int, table: WeightTable | None = None):
        """`table` replaces the fitted weights."""
        area = width * height
        self.layouts = layouts_for(width, height)
        self._weights = weights_by_length(table_for(area) if table is None else table, area)
        self._tables = new_cost_tables(self.layouts[0])
        self._loops = new_loops(area)
        self._maps = new_distance_maps(area)
        self._annealing = new_annealing(area, seed)

    def streets_under(self, body: Cells) -> Streets | None:
        """The best streets that the whole body lies along, if there are any."""
        return next((streets for streets in self.layouts if lay_along(streets, body)), None)

    def route(self, streets: Streets, body: Cells, food: Cell) -> tuple[Cells, int]:
        """A good way to the food, from the cell after the head, and a bound on the shortest."""
        if len(body) == streets.size:
            route = last_route(streets, body, food)
            return route, len(route)
        laid = _laid(streets, body)
        options = [self._search(streets, laid, goal) for goal in food_goals(streets, laid, food)]
        cheapest = min(options, key=lambda option: option.cost)
        return cheapest.route, min(option.fewest_steps for option in options)

    def loop(self, streets: Streets, body: Cells) -> Cells:
        """The longest loop along the streets that holds the body, ending with its head."""
        trail, laid = self._annealing.trial, _laid(streets, body)
        load_body(trail, laid.cells)
        follow_loop(streets, self._loops, trail, Goal(len(body), int(laid.cells[0]), 0))
        rest = real_cells(streets, trail.cells[len(body) : trail.tip[0]], laid.first_hole)
        return np.concatenate((rest, body))

    def _search(self, streets: Streets, body: Body, goal: Goal) -> _Option:
        annealing, tables, best = self._annealing, self._tables, self._annealing.best
        for trail in (best, annealing.current, annealing.trial):
            load_body(trail, body.cells)
        fewest_steps = fill_distance_maps(streets, tables.flood, best, goal, self._maps)
        follow_loop(streets, self._loops, best, goal)
        weights, effort = self._weights[goal.length], _effort(streets.area, goal.length)
        cost = anneal(streets, tables, annealing, self._maps.distances, goal, weights, effort)
        route = np.empty(best.tip[0] + 1 - goal.length, np.uint16)
        write_route(streets, tables.flood.clears, best, goal, tables.hole, route)
        return _Option(cost, route, fewest_steps)


def _laid(streets: Streets, body: Cells) -> Body:
    laid = lay_along(streets, body)
    assert laid is not None, "the body must lie along the streets"
    return laid


def _effort(area: int, length: int) -> Effort:
    share = min(max(length / area / _FULL_EFFORT_SHARE, _LEAST_EFFORT), 1)
    share *= min(_FULL_EFFORT_AREA / area, 1)
    runs = max(round(share * _FULL_EFFORT.runs), 1)
    return Effort(runs, _FULL_EFFORT.trials * share * (_FULL_EFFORT.runs + 1) / (runs + 1))
