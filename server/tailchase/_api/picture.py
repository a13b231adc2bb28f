"""A position as an SVG picture, which is how a notebook shows a board."""

from collections.abc import Iterator
from html import escape
from itertools import pairwise

from tailchase._api.position import LiveSnake, Position
from tailchase_shared.game.geometry import Cell, Grid

# One unit of the picture is one point of the board. The margin holds the coordinates.
_MARGIN = 1
_MAX_PIXELS_PER_POINT, _MAX_PIXELS = 28, 800
# From a point's middle, so that a body's round end stops at the edge, clear of the coordinates.
_TO_EDGE = 0.22
_PAPER, _FLOOR, _INK = "#14181f", "#222935", "#aab4c3"
_WALL, _FOOD, _HAZARD, _YOU = "#6b7686", "#ff5f5f", "#8a4fc9", "#4cd787"
# By seat.
_RIVALS = ("#5fd7e8", "#5fa8ff", "#ffb454", "#f58fd6", "#e6e05f", "#c0a8ff", "#d9a38a", "#e4e8ee")


def svg(position: Position, seat: int, caption: str) -> str:
    """It brings its own background, so it reads alike in light and dark notebooks."""
    setup, grid = position.setup, position.setup.layout.grid
    width, height = grid.width + 2 * _MARGIN, grid.height + 2 * _MARGIN
    scale = min(_MAX_PIXELS_PER_POINT, _MAX_PIXELS // max(width, height))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width * scale}" '
        f'height="{height * scale}" viewBox="{-_MARGIN} {-_MARGIN} {width} {height}" '
        'font-family="sans-serif" text-anchor="middle">',
        f"<title>{escape(caption)}</title>",
        f'<rect x="{-_MARGIN}" y="{-_MARGIN}" width="{width}" height="{height}" fill="{_PAPER}"/>',
        f'<rect width="{grid.width}" height="{grid.height}" fill="{_FLOOR}"/>',
        *(_square(grid, cell, f'fill="{_HAZARD}" opacity=".45"') for cell in setup.hazards),
        *(_square(grid, cell, f'fill="{_WALL}"') for cell in sorted(grid.walls)),
        *_axes(grid, every=1 if scale > _MAX_PIXELS_PER_POINT // 2 else 5),
        *(_disc(grid, cell, 0.28, _FOOD) for cell in sorted(position.food)),
    ]
    for snake in position.snakes:
        parts += _snake(grid, snake, _YOU if snake.seat == seat else _RIVALS[snake.seat])
    return "".join(parts) + "</svg>"


def _axes(grid: Grid, every: int) -> Iterator[str]:
    lines = [f"M{x} 0v{grid.height}" for x in range(1, grid.width)]
    lines += [f"M0 {y}h{grid.width}" for y in range(1, grid.height)]
    yield f'<path d="{"".join(lines)}" stroke="{_PAPER}" stroke-width=".04"/>'
    size = 0.42 if every == 1 else 0.8
    for x in range(0, grid.width, every):
        yield _label(x + 0.5, -0.45, x, size, _INK)
    for y in range(0, grid.height, every):
        yield _label(-0.5, y + 0.5, y, size, _INK)


def _snake(grid: Grid, snake: LiveSnake, colour: str) -> Iterator[str]:
    strokes = []
    for cell, behind in pairwise(snake.body):
        (x, y), (to_x, to_y) = grid.xy(cell), grid.xy(behind)
        dx, dy = to_x - x, to_y - y
        if abs(dx) + abs(dy) <= 1:
            strokes.append(f"M{x}.5 {y}.5l{dx} {dy}")
        else:
            # The body leaves by one edge and comes back by the other.
            out_x, out_y = (_TO_EDGE * ((d < 0) - (d > 0)) for d in (dx, dy))
            strokes.append(f"M{x}.5 {y}.5l{out_x} {out_y}M{to_x}.5 {to_y}.5l{-out_x} {-out_y}")
    yield (
        f'<path d="{"".join(strokes)}" fill="none" stroke="{colour}" stroke-width=".56" '
        'stroke-linecap="round"/>'
    )
    x, y = grid.xy(snake.body[0])
    yield _disc(grid, snake.body[0], 0.44, colour)
    yield _label(x + 0.5, y + 0.5, snake.seat, 0.55, _PAPER)


def _square(grid: Grid, cell: Cell, style: str) -> str:
    x, y = grid.xy(cell)
    return f'<rect x="{x}" y="{y}" width="1" height="1" {style}/>'


def _disc(grid: Grid, cell: Cell, radius: float, colour: str) -> str:
    x, y = grid.xy(cell)
    return f'<circle cx="{x}.5" cy="{y}.5" r="{radius}" fill="{colour}"/>'


def _label(x: float, y: float, number: int, size: float, colour: str) -> str:
    return f'<text x="{x}" y="{y}" dy=".35em" font-size="{size}" fill="{colour}">{number}</text>'
