"""A scene as rows of tiles. A tile is two cells at half scale, and otherwise one row of a cell."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from tailchase_client.drawing.overlay import Overlay
from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.shapes import Label, filled
from tailchase_client.drawing.tiles import Tile, Tileset, sides_along
from tailchase_client.model.terminal import Scale
from tailchase_shared.game.geometry import Cell, Grid

Rows = list[list[Tile]]

_DIGITS = {
    1: (" # ", "## ", " # ", " # ", "###"),
    2: ("###", "  #", "###", "#  ", "###"),
    3: ("###", "  #", "###", "  #", "###"),
}
# A smaller board has no room for them.
_DIGIT_MIN_SIDE = 11
# Heads, food and crashes come above all of these.
_PROMINENCE = {mark: rank for rank, mark in enumerate("-·░+█▒")}


def paint(scene: Scene, tileset: Tileset, scale: Scale) -> Rows:
    grid = scene.board.grid
    cells = _ground(scene, tileset, scale)
    _paint_pieces(cells, scene, tileset, scale)
    _paint_labels(cells, scene, tileset)
    if scale is Scale.HALF and not tileset.marked:
        _paint_pixel_cues(cells, scene, tileset)
    rows = [cells[start : start + grid.width] for start in range(0, grid.area, grid.width)]
    if scale is Scale.HALF:
        rows = _halved(rows, tileset, beyond=tileset.empty if grid.wrap else tileset.wall)
    elif scale.zoom > 1:
        rows = _enlarged(rows, scale.zoom)
    for seat, label in zip(scene.own, scene.pointers, strict=False):
        _point_at(rows, scene, seat, label, tileset, scale)
    return rows


def _ground(scene: Scene, tileset: Tileset, scale: Scale) -> list[Tile]:
    grid = scene.board.grid
    cells = [tileset.empty] * grid.area
    for cell in scene.board.hazards:
        cells[cell] = tileset.hazard
    if scene.ghost:
        _paint_ghost(cells, grid, scene.ghost, tileset)
    if scene.explanation is not None or scene.marks:
        Overlay(scene, scene.explanation, tileset).paint(cells)
    for cell in grid.walls:
        cells[cell] = tileset.wall
    if scene.countdown is not None and scene.countdown in _DIGITS:
        _paint_digit(cells, grid, scene.countdown, tileset, zoom=2 if scale is Scale.HALF else 1)
    return cells


def _paint_ghost(cells: list[Tile], grid: Grid, body: Sequence[Cell], tileset: Tileset) -> None:
    sides = sides_along(grid, body)
    for cell, side in zip(body, sides, strict=True):
        cells[cell] = tileset.ghost_body[side]
    cells[body[0]] = tileset.ghost_heads[sides[0]]


def _paint_digit(cells: list[Tile], grid: Grid, digit: int, tileset: Tileset, zoom: int) -> None:
    if min(grid.width, grid.height) < _DIGIT_MIN_SIDE * zoom:
        return
    # In ASCII, a block would look like a wall.
    glyph, colour = str(digit) if tileset.plain else "█", tileset.palette.accent
    ink = Tile(glyph * 2, tileset.style(colour), colour, glyph * tileset.plain, filled)
    shape = _DIGITS[digit]
    width, height = len(shape[0]) * zoom, len(shape) * zoom
    left, top = (grid.width - width) // 2, (grid.height - height) // 2
    for x, y in product(range(width), range(height)):
        if shape[y // zoom][x // zoom] == "#":
            cells[grid.cell(left + x, top + y)] = ink


def _paint_pieces(cells: list[Tile], scene: Scene, tileset: Tileset, scale: Scale) -> None:
    board = scene.board
    for death in scene.fallen:
        for cell in board.snakes[death.seat].body:
            cells[cell] = tileset.fallen(scene.seats[death.seat].colour)
    for cell in board.food if scene.food is None else scene.food:
        cells[cell] = tileset.food
    # Where snakes pass through each other, your own is on top, and heads are over all bodies.
    seats = sorted(board.living(), key=lambda seat: seat in scene.own)
    styles = {seat: tileset.snake(scene.seats[seat].colour, rival(scene, seat)) for seat in seats}
    for seat in seats:
        body = list(scene.snake(seat).body)
        skin = styles[seat].large_body if scale.zoom > 1 else styles[seat].body
        for cell, sides in zip(body, sides_along(board.grid, body), strict=True):
            cells[cell] = skin[sides]
    for seat in seats:
        snake, style = scene.snake(seat), styles[seat]
        heads = style.fed_heads if seat in scene.fed else style.heads
        cells[snake.body[0]] = heads[snake.facing]
    # A crash is not drawn over the head of a snake that survived it.
    survivors = {board.snakes[seat].head for seat in seats}
    for death in scene.fallen:
        crashed = board.snakes[death.seat].head
        cells[crashed if death.cell in survivors or death.cell is None else death.cell] = (
            tileset.fatal
        )


def _paint_labels(cells: list[Tile], scene: Scene, tileset: Tileset) -> None:
    """At full scale, a word is cut to its initial."""
    for cell, words in scene.labels.items():
        under, short = cells[cell], words if len(words) <= 2 else words[0].upper()
        if scene.board.occupied(cell) and under.pixel is not None:
            style = tileset.style(under.pixel, reverse=True)
        else:
            style = tileset.style(
                tileset.palette.muted if short == words else tileset.palette.accent
            )
        cells[cell] = under._replace(text=short.ljust(2), style=style, shape=Label(words))


def _paint_pixel_cues(cells: list[Tile], scene: Scene, tileset: Tileset) -> None:
    """Half a character cannot show a shape, so stripe rivals and light the cell ahead of a head."""
    board, grid = scene.board, scene.board.grid
    for seat in board.living():
        snake, number = scene.snake(seat), rival(scene, seat)
        skin = tileset.snake(scene.seats[seat].colour, number)
        for cell in () if number is None else snake.body:
            # The stripes are fixed to the board, or every row of the body would change each tick.
            if sum(grid.xy(cell)) % 2 and cells[cell].style is skin.stripe.style:
                cells[cell] = skin.stripe
        ahead = grid.step(snake.body[0], snake.facing)
        if ahead is not None and cells[ahead] is tileset.empty:
            cells[ahead] = tileset.beam


def rival(scene: Scene, seat: int) -> int | None:
    """None for the one snake drawn solid: yours, or else the first. The rest count from 0."""
    solid = scene.own[0] if scene.own else 0
    return None if seat == solid else seat - (seat > solid)


def _enlarged(rows: Rows, zoom: int) -> Rows:
    blocks = ([_block(tile, zoom) for tile in row] for row in rows)
    return [list(line) for row in blocks for line in zip(*row, strict=True)]


@lru_cache(maxsize=4096)
def _block(tile: Tile, zoom: int) -> list[Tile]:
    return [Tile(text, tile.style) for text in tile.shape(tile.text, zoom)]


def _halved(rows: Rows, tileset: Tileset, beyond: Tile) -> Rows:
    if len(rows) % 2:
        # The board ends halfway down its last line.
        rows = [*rows, [beyond] * len(rows[0])]
    return [
        [_pair(top, bottom, tileset) for top, bottom in zip(upper, lower, strict=True)]
        for upper, lower in zip(rows[::2], rows[1::2], strict=True)
    ]


@lru_cache(maxsize=4096)
def _pair(top: Tile, bottom: Tile, tileset: Tileset) -> Tile:
    if tileset.marked:
        chosen = max(top, bottom, key=_prominence)
        if chosen.mark:
            return Tile(chosen.mark, tileset.style(chosen.pixel or tileset.palette.text))
        top, bottom = (tileset.empty if tile.mark else tile for tile in (top, bottom))
    if top.pixel is None:
        return Tile(" " if bottom.pixel is None else "▄", tileset.style(bottom.pixel or "default"))
    if bottom.pixel is None:
        return Tile("▀", tileset.style(top.pixel))
    if top.pixel == bottom.pixel or tileset.marked:
        return Tile("█", tileset.style(top.pixel))
    # The terminal's own text colour can only be a foreground.
    if bottom.pixel == "default":
        return Tile("▄", tileset.style(bottom.pixel, top.pixel))
    return Tile("▀", tileset.style(top.pixel, bottom.pixel))


def _prominence(tile: Tile) -> int:
    """Where two cells share a character, an obstacle is shown rather than the ground."""
    if not tile.mark:
        return -1 if tile.pixel is None else _PROMINENCE["█"]
    return _PROMINENCE.get(tile.mark, len(_PROMINENCE))


def _point_at(
    rows: Rows, scene: Scene, seat: int, label: str, tileset: Tileset, scale: Scale
) -> None:
    """Write the label above a snake's head, or below it, with an arrow between."""
    snake, grid = scene.board.snakes[seat], scene.board.grid
    x, y = grid.xy(snake.head)
    size, top = scale.value, y * scale.value // 2
    bottom = top + scale.zoom - 1
    neck_above = snake.length > 1 and snake.body[1] == snake.head - grid.width
    below = top == 0 or ((top == 1 or neck_above) and bottom + 2 < len(rows))
    line, step, arrow = (bottom, 1, "↑") if below else (top, -1, "↓")
    style = tileset.style(tileset.palette.snake(scene.seats[seat].colour), bold=True)
    for distance, text in ((1, arrow * size), (2, label)):
        if 0 <= line + step * distance < len(rows):
            padded = text.center(math.ceil(len(text) / size) * size)
            tiles = [Tile(padded[at : at + size], style) for at in range(0, len(padded), size)]
            _write(rows[line + step * distance], x, tiles)


def _write(row: list[Tile], centre: int, tiles: Sequence[Tile]) -> None:
    start = max(0, min(centre - len(tiles) // 2, len(row) - len(tiles)))
    row[start : start + len(tiles)] = tiles[: len(row)]
