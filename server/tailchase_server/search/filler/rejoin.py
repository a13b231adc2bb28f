"""Getting back on the streets after a move that was not the bot's own."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from tailchase_server.search.filler.streets import Cells, Streets, steps_on_streets
from tailchase_shared.game.geometry import Cell, Grid

# One attempt may take this many steps for each cell of the body, and some more.
_STEPS_PER_CELL = 4
_EXTRA_STEPS = 500
# How many of its first steps may leave the streets, in one attempt after another.
_FREE_STEPS = (0, 1, 2, 4, 8, 32, 128)


class Recovery(NamedTuple):
    route: list[Cell]
    # The streets that the body lies along at the end, with no food eaten, if that is so.
    streets: Streets | None


def way_back(grid: Grid, layouts: list[Streets], body: Cells, food: Cell) -> Recovery:
    """A route that brings the whole body onto the streets, or else the longest one found.

    One that avoids the food is certain, so it is preferred. Any other is cut at the food.
    """
    nearest_first = sorted(layouts, key=lambda streets: _last_stray(streets, body))
    longest: list[Cell] = []
    for may_eat, free_steps, streets in product((False, True), _FREE_STEPS, nearest_first):
        route, is_back = _Attempt(grid, streets, body, food, may_eat, free_steps).run()
        if is_back and food not in route:
            return Recovery(route, streets)
        if is_back or len(route) > len(longest):
            longest = route
        if is_back:
            break
    return Recovery(longest[: longest.index(food) + 1] if food in longest else longest, None)


def _last_stray(streets: Streets, body: Cells) -> int:
    """The index of the newest cell that the snake did not reach along a street."""
    return int(np.flatnonzero(~steps_on_streets(streets, body)).max(initial=-1)) + 1


class _Step(NamedTuple):
    """The snake after a step: all that is needed to go on, or to take the step back."""

    length: int
    last_stray: int
    displaced: int | None
    untried: Iterator[Cell]


class _Attempt:
    """One depth-first search for a route back onto the streets, within a budget of steps."""

    def __init__(
        self, grid: Grid, streets: Streets, body: Cells, food: Cell, may_eat: bool, free_steps: int
    ) -> None:
        self._grid, self._food, self._may_eat = grid, food, may_eat
        self._exits: list[list[Cell]] = streets.exits.tolist()
        self._start, self._free_steps = len(body), free_steps
        self._cells: list[Cell] = body.tolist()
        self._entered: dict[Cell, int | None] = {cell: i for i, cell in enumerate(self._cells)}
        self._steps = [_Step(len(body), _last_stray(streets, body), None, self._choices())]

    def run(self) -> tuple[list[Cell], bool]:
        """The longest route it tried, and whether that one ends on the streets."""
        cells, steps = self._cells, self._steps
        longest: list[Cell] = []
        for _ in range(_STEPS_PER_CELL * self._start + _EXTRA_STEPS):
            cell = next(filter(self._is_open, steps[-1].untried), None)
            if cell is not None:
                self._advance(cell)
                if steps[-1].last_stray <= len(cells) - steps[-1].length:
                    return cells[self._start :], True
                continue
            if len(cells) - self._start > len(longest):
                longest = cells[self._start :]
            if len(steps) == 1:
                break
            self._entered[cells.pop()] = steps.pop().displaced
        return max(longest, cells[self._start :], key=len), False

    def _choices(self) -> Iterator[Cell]:
        head = self._cells[-1]
        neighbours = self._grid.neighbours[head]
        # Crossing comes first: staying would wind the snake round its own block.
        on_street = [cell for cell in self._exits[head][::-1] if cell in neighbours]
        may_leave = len(self._cells) - self._start < self._free_steps
        return iter(dict.fromkeys((*on_street, *neighbours) if may_leave else on_street))

    def _is_open(self, cell: Cell) -> bool:
        if cell == self._food and not self._may_eat:
            return False
        entered = self._entered.get(cell)
        if entered is None:
            return True
        return cell != self._cells[-2] and len(self._cells) - entered >= self._steps[-1].length

    def _advance(self, cell: Cell) -> None:
        length, last_stray, _, _ = self._steps[-1]
        index = len(self._cells)
        if cell == self._food:
            length = self._start + 1
        if cell not in self._exits[self._cells[-1]]:
            last_stray = index
        self._cells.append(cell)
        self._steps.append(_Step(length, last_stray, self._entered.get(cell), self._choices()))
        self._entered[cell] = index
