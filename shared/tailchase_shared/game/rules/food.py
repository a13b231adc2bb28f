"""Placing food."""

from collections.abc import Callable
from random import Random

from tailchase_shared.game.geometry import Cell, Grid

_GUESSES = 24


def place_food(
    grid: Grid, count: int, is_free: Callable[[Cell], bool], rng: Random
) -> tuple[Cell, ...]:
    """Up to `count` cells, uniform over the free ones. Fewer if the board runs out."""
    placed: list[Cell] = []
    # Guessing is constant time until the board is nearly full; only then list what is left.
    misses = 0
    while len(placed) < count and misses < _GUESSES:
        cell = rng.randrange(grid.area)
        if cell not in grid.walls and cell not in placed and is_free(cell):
            placed.append(cell)
        else:
            misses += 1
    if len(placed) < count:
        free = [cell for cell in grid.cells() if is_free(cell) and cell not in placed]
        placed += rng.sample(free, min(count - len(placed), len(free)))
    return tuple(placed)
