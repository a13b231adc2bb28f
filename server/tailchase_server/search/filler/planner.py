"""Routes and loops in real cells, from the kernels. Bodies here are tail first."""

import numpy as np

from tailchase_server.search.filler.annealing import anneal, new_annealing
from tailchase_server.search.filler.cost import new_cost_tables, weights_for
from tailchase_server.search.filler.distance_maps import fill_distance_maps, new_distance_maps
from tailchase_server.search.filler.loops import follow_loop, new_loops
from tailchase_server.search.filler.streets import (
    Cells,
    Streets,
    build_streets,
    merge_twins,
    steps_on_streets,
)
from tailchase_server.search.filler.trail import Goal, food_goal, load_body
from tailchase_shared.game.geometry import Cell

# A plan gets this many rounds of annealing for each step to the food, within these bounds.
_ROUNDS_PER_STEP = 30
_FEWEST_STEPS, _MOST_STEPS = 15, 100
# A round takes longer on a larger board, so boards above this many cells get fewer.
_FULL_EFFORT_AREA = 900


class Planner:
    """Plans routes for one board size. Every route keeps the snake on the streets, and so is
    safe. The same seed and the same calls give the same routes."""

    def __init__(self, width: int, height: int, seed: int) -> None:
        area = width * height
        self.layouts = [build_streets(width, height, clockwise) for clockwise in (True, False)]
        self._effort = _ROUNDS_PER_STEP * min(1, _FULL_EFFORT_AREA / area)
        self._tables = new_cost_tables(width, height)
        self._loops = new_loops(area)
        self._maps = new_distance_maps(area)
        self._annealing = new_annealing(area, seed)

    def streets_under(self, body: Cells) -> Streets | None:
        """Streets that the whole body lies along, if there are any."""
        for streets in self.layouts:
            cells = merge_twins(streets, body)
            twins = np.count_nonzero(cells == streets.corner)
            if twins < 2 and steps_on_streets(streets, cells).all():
                return streets
        return None

    def route(self, streets: Streets, body: Cells, food: Cell) -> tuple[Cells, int]:
        """A good way to the food, from the cell after the head, and a bound on the shortest."""
        annealing, goal = self._annealing, food_goal(streets, len(body), food)
        best, cells = annealing.best, merge_twins(streets, body)
        for trail in (best, annealing.current, annealing.trial):
            load_body(trail, cells)
        tables, weights = self._tables, weights_for(streets.area, len(body))
        steps = fill_distance_maps(streets, tables, best, goal, weights, self._maps)
        rounds = int(self._effort * min(max(steps, _FEWEST_STEPS), _MOST_STEPS))
        follow_loop(streets, self._loops, best, goal)
        anneal(streets, tables, annealing, self._maps.distances, goal, weights, rounds)
        route = best.cells[len(body) : best.tip[0] + 1].copy()
        if food == streets.corner:
            # Until the meal is due, pass by the other twin.
            route[route == food] = streets.spare
        route[-1] = food
        return route, steps

    def loop(self, streets: Streets, body: Cells) -> Cells:
        """The longest loop along the streets that holds the body, ending with its head."""
        trail, cells = self._annealing.trial, merge_twins(streets, body)
        load_body(trail, cells)
        follow_loop(streets, self._loops, trail, Goal(len(body), int(cells[0]), 0))
        return np.concatenate((trail.cells[len(body) : trail.tip[0]], body))
