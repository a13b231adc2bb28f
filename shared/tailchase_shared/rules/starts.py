"""Starting positions: apart, on one checkerboard colour, and safe for three ticks."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from tailchase_shared.errors import SettingsError
from tailchase_shared.geometry import DIRECTIONS, Cell, Direction, Grid
from tailchase_shared.settings import MAX_SIDE
from tailchase_shared.snapshot import SnakeState

SAFE_TICKS = 3
# Bounds the search around each ideal spot, which runs on the server's clock.
_CELLS_TRIED = 120


@lru_cache(maxsize=64)
def lay_out(grid: Grid, snakes: int, length: int) -> tuple[SnakeState, ...]:
    """One start for each snake. Raises SettingsError, naming a size that fits, if none exists."""
    starts = _find(grid, snakes, length)
    if starts is not None:
        return starts
    who = "1 snake" if snakes == 1 else f"{snakes} snakes"
    where = "this map" if grid.walls else f"{grid.width}x{grid.height}"
    raise SettingsError(
        f"There is no safe start for {who} of length {length} on {where}. "
        + _advice(grid, snakes, length)
    )


def _advice(grid: Grid, snakes: int, length: int) -> str:
    width, height = grid.width, grid.height
    while not grid.walls and min(width, height) < MAX_SIDE:
        width, height = (width + 1, height) if width <= height else (width, height + 1)
        if _find(Grid(width, height, grid.wrap), snakes, length) is not None:
            return f"{width}x{height} fits."
    return "Use fewer or shorter snakes."


def _find(grid: Grid, snakes: int, length: int) -> tuple[SnakeState, ...] | None:
    if snakes * length > grid.playable // 2:
        return None
    if snakes == 1 and not grid.walls:
        return (_alone(grid, length),)
    short = length <= (grid.width + grid.height) // 2
    spread = _spread(grid, snakes, length) if short else None
    return spread or _packed(grid, snakes, length)


def _alone(grid: Grid, length: int) -> SnakeState:
    """Straight if that fits, else folded along the top rows with the left column kept free.

    From either the board can be filled wherever food appears, which `filler` relies on.
    """
    last = grid.width - 1 - SAFE_TICKS
    if length - 1 <= last:
        head = grid.cell(min(max(grid.width // 4, length - 1), last), grid.height // 2)
        return SnakeState(tuple(range(head, head - length, -1)), Direction.RIGHT)
    across = range(1, grid.width)
    folds = (grid.cell(x, y) for y in range(grid.height) for x in across[:: -1 if y % 2 else 1])
    return SnakeState((grid.cell(0, 0), *islice(folds, length - 1)), Direction.DOWN)


def _spread(grid: Grid, snakes: int, length: int) -> tuple[SnakeState, ...] | None:
    """Each snake as near as it fits to its spot on a ring."""
    starts: list[SnakeState] = []
    taken: set[Cell] = set()
    for x, y, heading in _spots(grid, snakes):
        colour = _colour(grid, starts[0].body[0]) if starts else None
        heads = (cell for cell in _outward(grid, x, y) if colour in (None, _colour(grid, cell)))
        options = (
            _try_start(grid, head, DIRECTIONS[(heading + turn) % 4], length, taken)
            for head in islice(heads, _CELLS_TRIED)
            for turn in (0, 1, 3, 2)
        )
        start = next(filter(None, options), None)
        if start is None:
            return None
        starts.append(start)
        taken.update(start.body, _runway(grid, start.body[0], start.heading))
    return tuple(starts)


def _spots(grid: Grid, snakes: int) -> Iterator[tuple[int, int, Direction]]:
    """Ideal heads and headings. Snakes circle the centre, so that none starts facing another."""
    right, bottom = grid.width - 1, grid.height - 1
    if snakes == 1:
        yield grid.width // 4, grid.height // 2, Direction.RIGHT
    elif snakes == 2:
        x, y = grid.width // 4, grid.height // 4
        yield x, y, Direction.RIGHT
        yield right - x, bottom - y, Direction.LEFT
    else:
        for index in range(snakes):
            turns = index / snakes - 1 / 8
            x = round(right * (0.5 + 0.33 * math.sin(turns * math.tau)))
            y = round(bottom * (0.5 - 0.33 * math.cos(turns * math.tau)))
            yield x, y, DIRECTIONS[(1 + 4 * index // snakes) % 4]


def _outward(grid: Grid, x: int, y: int) -> Iterator[Cell]:
    """Playable cells, nearest to (x, y) first."""
    for radius in range(grid.width + grid.height):
        for dx in range(-radius, radius + 1):
            for dy in sorted({radius - abs(dx), abs(dx) - radius}):
                if 0 <= x + dx < grid.width and grid.holds(cell := grid.cell(x + dx, y + dy)):
                    yield cell


def _try_start(
    grid: Grid, head: Cell, heading: Direction, length: int, taken: set[Cell]
) -> SnakeState | None:
    runway = _runway(grid, head, heading)
    if len(runway) < SAFE_TICKS or head in taken or not taken.isdisjoint(runway):
        return None
    # The neck may bend only against a wall, where turning back is impossible anyway.
    if length > 1 and grid.step(head, heading.opposite) in taken:
        return None
    body, way = [head], heading.opposite
    used = {head, *runway}
    while len(body) < length:
        for turn in (0, 3, 1):
            cell = grid.step(body[-1], DIRECTIONS[(way + turn) % 4])
            if cell is not None and cell not in used and cell not in taken:
                body.append(cell)
                used.add(cell)
                way = DIRECTIONS[(way + turn) % 4]
                break
        else:
            return None
    return SnakeState(tuple(body), heading)


def _packed(grid: Grid, snakes: int, length: int) -> tuple[SnakeState, ...] | None:
    """Long or crowded snakes lie one after another along a path that winds through the board."""
    if grid.walls:
        return None
    for path in _winding_paths(grid):
        for gap in (len(path) // snakes - length - 2 * SAFE_TICKS, 0):
            starts = _along(grid, path, snakes, length, max(gap, 0))
            if starts is not None:
                return starts
    return None


def _winding_paths(grid: Grid) -> Iterator[list[Cell]]:
    rows = [range(y * grid.width, (y + 1) * grid.width) for y in range(grid.height)]
    columns = [range(x, grid.area, grid.width) for x in range(grid.width)]
    for lines in (rows, columns):
        yield [cell for n, line in enumerate(lines) for cell in (line[::-1] if n % 2 else line)]


def _along(
    grid: Grid, path: list[Cell], snakes: int, length: int, gap: int
) -> tuple[SnakeState, ...] | None:
    starts: list[SnakeState] = []
    index = length - 1
    while len(starts) < snakes and index + SAFE_TICKS < len(path):
        head, ahead = path[index], path[index + 1 : index + 1 + SAFE_TICKS]
        heading = grid.direction(head, ahead[0])
        matches = not starts or _colour(grid, head) == _colour(grid, starts[0].body[0])
        if heading is not None and matches and _runway(grid, head, heading) == ahead:
            body = path[index - length + 1 : index + 1]
            starts.append(SnakeState(tuple(reversed(body)), heading))
            index += SAFE_TICKS + length + gap
        else:
            index += 1
    return tuple(starts) if len(starts) == snakes else None


def _runway(grid: Grid, head: Cell, heading: Direction) -> list[Cell]:
    """The cells a snake crosses before its player must act. Shorter if a wall is in the way."""
    cells: list[Cell] = []
    cell: Cell | None = head
    while len(cells) < SAFE_TICKS and cell is not None:
        cell = grid.step(cell, heading)
        if cell is not None:
            cells.append(cell)
    return cells


def _colour(grid: Grid, cell: Cell) -> int:
    return sum(grid.xy(cell)) % 2
