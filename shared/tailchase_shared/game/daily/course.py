"""What a date decides: the map, the start, the food and par."""

from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tailchase_shared.game.daily.draws import Draws
from tailchase_shared.game.daily.par import par_route
from tailchase_shared.game.daily.walls import draw_map
from tailchase_shared.game.geometry import Cell, Direction, Grid
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import SnakeState, Snapshot

RULES = "daily"
FOOD = 20
_START_LENGTH = 3
_CLEAR_AHEAD = 8
# How much farther than the snake's length a food may be from the one before.
_SPREAD = 12


class Course(NamedTuple):
    day: date
    opening: Snapshot
    food: tuple[Cell, ...]
    # The AI's moves.
    par: tuple[Direction, ...]


@lru_cache(maxsize=256)
def course_of(day: date) -> Course:
    """A course is drawn again until the AI finishes it, so every day's can be finished."""
    draws = Draws(day)
    while (course := _draw_course(day, draws)) is None:
        pass
    return course


def _draw_course(day: date, draws: Draws) -> Course | None:
    grid = draw_map(draws)
    if (start := _draw_start(draws, grid)) is None:
        return None
    food = _draw_food(draws, grid, start.body[0])
    if food is None or (route := par_route(grid, start.body, food)) is None:
        return None
    # Every setting is written out, so that a change of defaults changes no course.
    settings = GameSettings(
        RULES,
        grid.width,
        grid.height,
        _START_LENGTH,
        food=1,
        max_ticks=1500,
        wrap=False,
        walls=tuple(sorted(grid.walls)),
        hazard_damage=14,
        food_chance=15,
        shrink_every=25,
        day=day.isoformat(),
    )
    steps = (grid.direction(*pair) for pair in pairwise([start.body[0], *route]))
    par = tuple(step for step in steps if step is not None)
    return Course(day, Snapshot(settings, (start,), ((food[0], 0),)), food, par)


def _draw_start(draws: Draws, grid: Grid) -> SnakeState | None:
    """Heading right, off the top and bottom edges, with a clear run ahead."""
    span = _START_LENGTH + _CLEAR_AHEAD
    tails = [
        cell
        for cell in range(grid.width, grid.area - grid.width)
        if cell % grid.width + span <= grid.width
        and grid.walls.isdisjoint(range(cell, cell + span))
    ]
    if not tails:
        return None
    tail = draws.choice(tails)
    return SnakeState(tuple(reversed(range(tail, tail + _START_LENGTH))), Direction.RIGHT)


def _draw_food(draws: Draws, grid: Grid, head: Cell) -> tuple[Cell, ...] | None:
    """A snake's whole body is fewer steps from its head than its length. Each food is at least that
    far from the one before, so no route can leave the body on it."""
    food = [head]
    for length in range(_START_LENGTH, _START_LENGTH + FOOD):
        if not (cells := _cells_between(grid, food[-1], length, length + _SPREAD) - set(food)):
            return None
        food.append(draws.choice(sorted(cells)))
    return tuple(food[1:])


def _cells_between(grid: Grid, origin: Cell, least: int, most: int) -> set[Cell]:
    """The cells whose distance from the origin, around the walls, is in this range."""
    steps, queue = {origin: 0}, [origin]
    for cell in queue:
        for to in grid.neighbours[cell] if steps[cell] < most else ():
            if to not in steps:
                steps[to] = steps[cell] + 1
                queue.append(to)
    return {cell for cell in queue if steps[cell] >= least}
