"""The observations that are made of tiles: the whole grid, and the view round the head."""

import numpy as np

from tailchase.rl._vector.compiling import inner, outer
from tailchase.rl._vector.geometry import opposite, turned
from tailchase.rl._vector.state import WAYS, Array, Games, Point, Rules
from tailchase_shared.game.geometry import OFFSETS, Direction, Grid

_UP = int(Direction.UP)


def sight_lines(grid: Grid, size: int) -> Array:
    """[way, x or y, index]: what each step along a line through the head adds to a cell's number.

    A cell of a view is the sum of one entry for its row and one for its column, so edges, wrapping
    and turning cost nothing. A step off the board leads among the walls that follow a row's tiles.
    """
    lines = np.empty((WAYS, max(grid.width, grid.height), size), np.uint16)
    heads, steps = np.arange(lines.shape[1])[:, np.newaxis], np.arange(size) - size // 2
    for way, (dx, dy) in enumerate(OFFSETS):
        side, stride = (grid.width, 1) if dx else (grid.height, grid.width)
        places = heads + steps * (dx + dy)
        on_board = grid.wrap | (places >= 0) & (places < side)
        lines[way] = np.where(on_board, places % side * stride, grid.area)
    return lines


@inner
def _place_along(head: Point, way: int) -> int:
    is_horizontal = way & 1
    return head.x if is_horizontal else head.y


@inner
def _copy_view(rules: Rules, games: Games, row: int, lines: Array, view: Array) -> None:
    snake, tiles = games.snakes[row], games.tiles[row]
    up = snake.heading if rules.egocentric else _UP
    head, down, right = rules.points[snake.head], opposite(up), turned(up, 1)
    downwards = lines[down, _place_along(head, down)]
    rightwards = lines[right, _place_along(head, right)]
    for y in range(len(downwards)):
        start = downwards[y]
        for x in range(len(rightwards)):
            view[y, x] = tiles[start + rightwards[x]]


@outer
def fill_views(rules: Rules, games: Games, rows: Array, lines: Array, views: Array) -> None:
    """Write the view of each of the `rows` whose snake is alive."""
    for position, row in enumerate(rows):
        if games.snakes[row].alive:
            _copy_view(rules, games, row, lines, views[position])


@outer
def fill_grids(rules: Rules, games: Games, rows: Array, grids: Array) -> None:
    """Write the grid, as one line, of each of the `rows` whose snake is alive."""
    for position, row in enumerate(rows):
        if games.snakes[row].alive:
            for cell in range(rules.outside):
                grids[position, cell] = games.tiles[row, cell]
