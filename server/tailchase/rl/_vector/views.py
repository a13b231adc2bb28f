"""The observations that are made of tiles: the whole grid, and the view round the head."""

import numpy as np

from tailchase.rl._vector.compiling import inner, outer
from tailchase.rl._vector.geometry import opposite, turned
from tailchase.rl._vector.state import CHUNK, WAYS, Array, Games, Point, Rules
from tailchase_server.search.simd import load, store
from tailchase_shared.game.geometry import OFFSETS, Direction, Grid

_UP, _DOWN = int(Direction.UP), int(Direction.DOWN)
# What one copy writes too far, the next writes over. The last needs this much room.
OVERHANG = 2 * CHUNK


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
def _gather_view(rules: Rules, games: Games, row: int, lines: Array, out: Array, at: int) -> None:
    """Any view, a tile at a time."""
    snake, tiles, size = games.snakes[row], games.tiles[row], lines.shape[-1]
    up = snake.heading if rules.egocentric else _UP
    head, down, right = rules.points[snake.head], opposite(up), turned(up, 1)
    downwards = lines[down, _place_along(head, down)]
    rightwards = lines[right, _place_along(head, right)]
    for y in range(size):
        start, line = downwards[y], out[at + y * size :]
        for x in range(size):
            line[x] = tiles[start + rightwards[x]]


@inner
def _copy_view(rules: Rules, games: Games, row: int, lines: Array, out: Array, at: int) -> None:
    """A narrow view that neither turns nor wraps, a line at a time: walls, the board, walls."""
    head, tiles, size = rules.points[games.snakes[row].head], games.tiles[row], lines.shape[-1]
    left = head.x - size // 2
    board_from, board_to = max(-left, 0), min(rules.width - left, size)
    walls = load(tiles, rules.outside, CHUNK)
    for y in range(size):
        line = at + y * size
        store(out, line, walls)
        store(out, line + board_from, load(tiles, lines[_DOWN, head.y, y] + max(left, 0), CHUNK))
        store(out, line + board_to, walls)


@inner
def _blank(out: Array, at: int, count: int) -> None:
    for index in range(at, at + count):
        out[index] = 0


@outer
def fill_views(rules: Rules, games: Games, rows: Array, lines: Array, out: Array) -> None:
    """Write the views of the `rows` end to end. `out` needs `OVERHANG` more room."""
    size = lines.shape[-1]
    for position, row in enumerate(rows):
        at = position * size * size
        if not games.snakes[row].alive:
            _blank(out, at, size * size)
        elif rules.egocentric or rules.wraps or size > CHUNK:
            _gather_view(rules, games, row, lines, out, at)
        else:
            _copy_view(rules, games, row, lines, out, at)


@outer
def fill_grids(rules: Rules, games: Games, rows: Array, out: Array) -> None:
    """Write the grids of the `rows` end to end. `out` needs `OVERHANG` more room."""
    area = rules.outside
    for position, row in enumerate(rows):
        if games.snakes[row].alive:
            for cell in range(0, area, CHUNK):
                store(out, position * area + cell, load(games.tiles[row], cell, CHUNK))
        else:
            _blank(out, position * area, area)
