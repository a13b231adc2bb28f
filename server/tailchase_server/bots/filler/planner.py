"""Routes and loops in real cells, from the kernels. Bodies here are tail first."""

import numpy as np

from tailchase_server.bots.filler.loops import new_loops, tour
from tailchase_server.bots.filler.outlook import Weights, new_outlook
from tailchase_server.bots.filler.search import Search, improve
from tailchase_server.bots.filler.signposts import new_signposts
from tailchase_server.bots.filler.streets import (
    Cells,
    Streets,
    lawful_steps,
    lay_streets,
    on_streets,
)
from tailchase_server.bots.filler.trail import Errand, errand_to_eat, lay_body, new_trail
from tailchase_shared.geometry import Cell

ROUNDS = 600
# Larger boards get fewer rounds, so that a plan takes about as long as on this many cells.
FULL_EFFORT_AREA = 900
WEIGHTS = Weights(reach=2.0, roughness=0.6)


class Planner:
    def __init__(self, width: int, height: int, seed: int) -> None:
        area = width * height
        self.layouts = [lay_streets(width, height, clockwise) for clockwise in (True, False)]
        self._rounds = ROUNDS * min(area, FULL_EFFORT_AREA) // area
        self._outlook = new_outlook(width, area)
        self._loops = new_loops(area)
        self._search = Search(
            new_trail(area),
            new_trail(area),
            new_trail(area),
            new_signposts(area),
            np.zeros(2 * area, np.uint16),
            np.array([seed % 2**64], np.uint64),
        )

    def streets_under(self, body: Cells) -> Streets | None:
        """Streets that the whole body lies along, if there are any."""
        for streets in self.layouts:
            cells = on_streets(streets, body)
            twins = np.count_nonzero(cells == streets.corner)
            if twins < 2 and lawful_steps(streets, cells).all():
                return streets
        return None

    def route(self, streets: Streets, body: Cells, food: Cell) -> Cells:
        """A good way to the food, from the cell after the head."""
        search, errand = self._search, errand_to_eat(streets, len(body), food)
        best, cells = search.best, on_streets(streets, body)
        for trail in (best, search.current, search.trial):
            lay_body(trail, cells)
        tour(streets, self._loops, best, errand)
        improve(streets, self._outlook, search, errand, WEIGHTS, self._rounds)
        route = best.cells[len(body) : best.tip[0] + 1].copy()
        if food == streets.corner:
            route[route == food] = streets.spare
        route[-1] = food
        return route

    def loop(self, streets: Streets, body: Cells) -> Cells:
        """The longest loop along the streets that holds the body, ending with its head."""
        trail, cells = self._search.trial, on_streets(streets, body)
        lay_body(trail, cells)
        tour(streets, self._loops, trail, Errand(len(body), int(cells[0]), 0))
        return np.concatenate((trail.cells[len(body) : trail.tip[0]], body))
