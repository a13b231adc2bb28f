"""Routes and loops in real cells, from the kernels. Bodies here are tail first."""

import numpy as np

from tailchase_server.bots.filler.loops import new_loops, tour
from tailchase_server.bots.filler.outlook import new_outlook, weights_for
from tailchase_server.bots.filler.search import anneal, new_search
from tailchase_server.bots.filler.signposts import new_signposts, put_up_signposts
from tailchase_server.bots.filler.streets import (
    Cells,
    Streets,
    lawful_steps,
    lay_streets,
    on_streets,
)
from tailchase_server.bots.filler.trail import Errand, errand_to_eat, lay_body
from tailchase_shared.game.geometry import Cell

# A plan gets this many rounds of annealing for each step to the food, within these bounds.
_ROUNDS_PER_STEP = 30
_FEWEST_STEPS, _MOST_STEPS = 15, 100
# A round takes longer on a larger board, so boards above this many cells get fewer.
_FULL_EFFORT_AREA = 900


class Planner:
    def __init__(self, width: int, height: int, seed: int) -> None:
        area = width * height
        self.layouts = [lay_streets(width, height, clockwise) for clockwise in (True, False)]
        self._effort = _ROUNDS_PER_STEP * min(1, _FULL_EFFORT_AREA / area)
        self._outlook = new_outlook(width, height)
        self._loops = new_loops(area)
        self._signposts = new_signposts(area)
        self._search = new_search(area, seed)

    def streets_under(self, body: Cells) -> Streets | None:
        """Streets that the whole body lies along, if there are any."""
        for streets in self.layouts:
            cells = on_streets(streets, body)
            twins = np.count_nonzero(cells == streets.corner)
            if twins < 2 and lawful_steps(streets, cells).all():
                return streets
        return None

    def route(self, streets: Streets, body: Cells, food: Cell) -> tuple[Cells, int]:
        """A good way to the food, from the cell after the head, and a bound on the shortest."""
        search, errand = self._search, errand_to_eat(streets, len(body), food)
        best, cells = search.best, on_streets(streets, body)
        for trail in (best, search.current, search.trial):
            lay_body(trail, cells)
        outlook, weights = self._outlook, weights_for(streets.area, len(body))
        steps = put_up_signposts(streets, outlook, best, errand, weights, self._signposts)
        rounds = int(self._effort * min(max(steps, _FEWEST_STEPS), _MOST_STEPS))
        tour(streets, self._loops, best, errand)
        anneal(streets, outlook, search, self._signposts.distances, errand, weights, rounds)
        route = best.cells[len(body) : best.tip[0] + 1].copy()
        if food == streets.corner:
            # Until the meal is due, pass by the other twin.
            route[route == food] = streets.spare
        route[-1] = food
        return route, steps

    def loop(self, streets: Streets, body: Cells) -> Cells:
        """The longest loop along the streets that holds the body, ending with its head."""
        trail, cells = self._search.trial, on_streets(streets, body)
        lay_body(trail, cells)
        tour(streets, self._loops, trail, Errand(len(body), int(cells[0]), 0))
        return np.concatenate((trail.cells[len(body) : trail.tip[0]], body))
