"""A scene as rows of tiles. A tile is one cell at full scale, and two at half scale."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from tailchase_client.drawing.looks import Look, Looks, sides_along
from tailchase_client.drawing.overlay import Overlay
from tailchase_client.drawing.scene import Scene
from tailchase_client.fitting import Scale
from tailchase_shared.game.geometry import Grid

Rows = list[list[Look]]

_DIGITS = {
    1: (" # ", "## ", " # ", " # ", "###"),
    2: ("###", "  #", "###", "#  ", "###"),
    3: ("###", "  #", "###", "  #", "###"),
}
# A smaller board has no room for them.
_DIGIT_MIN_SIDE = 11
# Heads, food and crashes come above all of these.
_PROMINENCE = {mark: rank for rank, mark in enumerate("-·░+█▒")}


def paint(scene: Scene, looks: Looks, scale: Scale) -> Rows:
    grid = scene.board.grid
    cells = _ground(scene, looks, scale)
    _paint_pieces(cells, scene, looks)
    if scale is Scale.HALF and not looks.marked:
        _paint_pixel_cues(cells, scene, looks)
    rows = [cells[start : start + grid.width] for start in range(0, grid.area, grid.width)]
    if scale is Scale.HALF:
        rows = _halved(rows, looks, beyond=looks.empty if grid.wrap else looks.wall)
    for seat, label in zip(scene.own, scene.pointers, strict=False):
        _point_at(rows, scene, seat, label, looks, scale)
    return rows


def _ground(scene: Scene, looks: Looks, scale: Scale) -> list[Look]:
    grid = scene.board.grid
    cells = [looks.empty] * grid.area
    for cell in scene.board.hazards:
        cells[cell] = looks.hazard
    if scene.explanation is not None:
        Overlay(scene, scene.explanation, looks).paint(cells)
    for cell in grid.walls:
        cells[cell] = looks.wall
    if scene.countdown is not None and scene.countdown in _DIGITS:
        _paint_digit(cells, grid, scene.countdown, looks, zoom=1 if scale is Scale.FULL else 2)
    return cells


def _paint_digit(cells: list[Look], grid: Grid, digit: int, looks: Looks, zoom: int) -> None:
    if min(grid.width, grid.height) < _DIGIT_MIN_SIDE * zoom:
        return
    # In ASCII, a block would look like a wall.
    glyph, colour = str(digit) if looks.plain else "█", looks.palette.accent
    ink = Look(glyph * 2, looks.style(colour), colour, glyph * looks.plain)
    shape = _DIGITS[digit]
    width, height = len(shape[0]) * zoom, len(shape) * zoom
    left, top = (grid.width - width) // 2, (grid.height - height) // 2
    for x, y in product(range(width), range(height)):
        if shape[y // zoom][x // zoom] == "#":
            cells[grid.cell(left + x, top + y)] = ink


def _paint_pieces(cells: list[Look], scene: Scene, looks: Looks) -> None:
    board = scene.board
    for death in scene.fallen:
        for cell in board.snakes[death.seat].body:
            cells[cell] = looks.fallen(scene.seats[death.seat].colour)
    for cell in board.food:
        cells[cell] = looks.food
    # Where snakes pass through each other, your own is on top, and heads are over all bodies.
    seats = sorted(board.living(), key=lambda seat: seat in scene.own)
    styles = {seat: looks.snake(scene.seats[seat].colour, rival(scene, seat)) for seat in seats}
    for seat in seats:
        body, skin = list(board.snakes[seat].body), styles[seat].body
        for cell, sides in zip(body, sides_along(board.grid, body), strict=True):
            cells[cell] = skin[sides]
    for seat in seats:
        snake, style = board.snakes[seat], styles[seat]
        heads = style.fed_heads if seat in scene.fed else style.heads
        cells[snake.head] = heads[scene.turning.get(seat, snake.heading)]
    for death in scene.fallen:
        cells[board.snakes[death.seat].head if death.cell is None else death.cell] = looks.fatal


def _paint_pixel_cues(cells: list[Look], scene: Scene, looks: Looks) -> None:
    """Half a character has no shape. So rivals are striped, and a head lights the way it faces."""
    board, grid = scene.board, scene.board.grid
    for seat in board.living():
        snake, number = board.snakes[seat], rival(scene, seat)
        skin = looks.snake(scene.seats[seat].colour, number)
        for cell in () if number is None else snake.body:
            # The stripes are fixed to the board, or every row of the body would change each tick.
            if sum(grid.xy(cell)) % 2 and cells[cell].style is skin.stripe.style:
                cells[cell] = skin.stripe
        ahead = grid.step(snake.head, scene.turning.get(seat, snake.heading))
        if ahead is not None and cells[ahead] is looks.empty:
            cells[ahead] = looks.beam


def rival(scene: Scene, seat: int) -> int | None:
    """None for the one snake drawn solid: yours, or else the first. The rest count from 0."""
    solid = scene.own[0] if scene.own else 0
    return None if seat == solid else seat - (seat > solid)


def _halved(rows: Rows, looks: Looks, beyond: Look) -> Rows:
    if len(rows) % 2:
        # The board ends halfway down its last line.
        rows = [*rows, [beyond] * len(rows[0])]
    return [
        [_pair(top, bottom, looks) for top, bottom in zip(upper, lower, strict=True)]
        for upper, lower in zip(rows[::2], rows[1::2], strict=True)
    ]


@lru_cache(maxsize=4096)
def _pair(top: Look, bottom: Look, looks: Looks) -> Look:
    if looks.marked:
        chosen = max(top, bottom, key=_prominence)
        if chosen.mark:
            return Look(chosen.mark, looks.style(chosen.pixel or looks.palette.text))
        top, bottom = (looks.empty if look.mark else look for look in (top, bottom))
    if top.pixel is None:
        return Look(" " if bottom.pixel is None else "▄", looks.style(bottom.pixel or "default"))
    if bottom.pixel is None:
        return Look("▀", looks.style(top.pixel))
    if top.pixel == bottom.pixel or looks.marked:
        return Look("█", looks.style(top.pixel))
    # The terminal's own text colour can only be a foreground.
    if bottom.pixel == "default":
        return Look("▄", looks.style(bottom.pixel, top.pixel))
    return Look("▀", looks.style(top.pixel, bottom.pixel))


def _prominence(look: Look) -> int:
    """Of two cells that share a character, what can be run into hides what lies on the ground."""
    if not look.mark:
        return -1 if look.pixel is None else _PROMINENCE["█"]
    return _PROMINENCE.get(look.mark, len(_PROMINENCE))


def _point_at(rows: Rows, scene: Scene, seat: int, label: str, looks: Looks, scale: Scale) -> None:
    """Write the label above a snake's head, or below it, with an arrow between."""
    snake, grid = scene.board.snakes[seat], scene.board.grid
    x, y = grid.xy(snake.head)
    size, line = (2, y) if scale is Scale.FULL else (1, y // 2)
    neck_above = snake.length > 1 and snake.body[1] == snake.head - grid.width
    below = line == 0 or ((line == 1 or neck_above) and line + 2 < len(rows))
    step, arrow = (1, "↑") if below else (-1, "↓")
    style = looks.style(looks.palette.snake(scene.seats[seat].colour), bold=True)
    for distance, text in ((1, arrow * size), (2, label)):
        if 0 <= line + step * distance < len(rows):
            tiles = [
                Look(text[at : at + size].ljust(size), style) for at in range(0, len(text), size)
            ]
            _write(rows[line + step * distance], x, tiles)


def _write(row: list[Look], centre: int, tiles: Sequence[Look]) -> None:
    start = max(0, min(centre - len(tiles) // 2, len(row) - len(tiles)))
    row[start : start + len(tiles)] = tiles[: len(row)]
