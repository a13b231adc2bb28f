"""Starting positions: apart, on one checkerboard colour, and safe for three ticks."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.geometry import DIRECTIONS, Cell, Direction, Grid
from tailchase_shared.game.settings import MAX_SIDE
from tailchase_shared.game.snapshot import SnakeState

SAFE_TICKS = 3
# Bounds the search around each ideal spot, which runs on the server's clock.
_CELLS_TRIED = 120
# Among walls: the clear run a start has if any nearby does, and the fewest cells it must lead to.
_EASY_RUN = 7
_ROOM_AHEAD = 12

# A head's x and y, and its heading.
Spot = tuple[int, int, Direction]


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
    for ideal in _spots(grid, snakes):
        colour = _colour(grid, starts[0].body[0]) if starts else None
        spot = _opposite(grid, starts[0]) if grid.walls and snakes == 2 and starts else ideal
        start = _start_near(grid, spot, colour, length, taken)
        if start is None:
            return None
        starts.append(start)
        taken.update(start.body, _cells_ahead(grid, start.body[0], start.heading))
    return tuple(starts)


def _opposite(grid: Grid, start: SnakeState) -> Spot:
    """Half a turn around the board, so that walls that pushed one snake aside push both alike."""
    return *grid.xy(grid.area - 1 - start.body[0]), start.heading.opposite


def _start_near(
    grid: Grid, spot: Spot, colour: int | None, length: int, taken: set[Cell]
) -> SnakeState | None:
    x, y, heading = spot
    ways = [DIRECTIONS[(heading + turn) % 4] for turn in (0, 1, 3, 2)]
    for run in (_EASY_RUN, SAFE_TICKS) if grid.walls else (SAFE_TICKS,):
        heads = (cell for cell in _outward(grid, x, y) if colour in (None, _colour(grid, cell)))
        for head, way in ((head, way) for head in islice(heads, _CELLS_TRIED) for way in ways):
            if len(_cells_ahead(grid, head, way, run)) < run:
                continue
            start = _try_start(grid, head, way, length, taken)
            if start is not None and (not grid.walls or _leads_on(grid, start)):
                return start
    return None


def _leads_on(grid: Grid, start: SnakeState) -> bool:
    """Whether there is room beyond the first safe cells, rather than a dead end."""
    *behind, end = _cells_ahead(grid, start.body[0], start.heading)
    seen, room = {behind[-1], end}, [end]
    for cell in room:
        if len(room) >= min(_ROOM_AHEAD, grid.playable // 2):
            return True
        onward = [to for _, to in grid.exits(cell) if to not in seen]
        seen.update(onward)
        room += onward
    return False


def _spots(grid: Grid, snakes: int) -> Iterator[Spot]:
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
    width, area, walls = grid.width, grid.area, grid.walls
    for radius in range(width + grid.height):
        for dx in range(max(-radius, -x), min(radius, width - 1 - x) + 1):
            level, rise = y * width + x + dx, (radius - abs(dx)) * width
            for cell in (level - rise, level + rise) if rise else (level,):
                if 0 <= cell < area and cell not in walls:
                    yield cell


def _try_start(
    grid: Grid, head: Cell, heading: Direction, length: int, taken: set[Cell]
) -> SnakeState | None:
    ahead = _cells_ahead(grid, head, heading)
    if head in taken or not taken.isdisjoint(ahead):
        return None
    # The neck may bend only against a wall, where turning back is impossible anyway.
    if length > 1 and grid.step(head, heading.opposite) in taken:
        return None
    body, way = [head], heading.opposite
    used = {head, *ahead}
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
        same_colour = not starts or _colour(grid, head) == _colour(grid, starts[0].body[0])
        if heading is not None and same_colour and _cells_ahead(grid, head, heading) == ahead:
            body = path[index - length + 1 : index + 1]
            starts.append(SnakeState(tuple(reversed(body)), heading))
            index += SAFE_TICKS + length + gap
        else:
            index += 1
    return tuple(starts) if len(starts) == snakes else None


def _cells_ahead(grid: Grid, head: Cell, heading: Direction, ticks: int = SAFE_TICKS) -> list[Cell]:
    """The cells a snake crosses before its player must act. Shorter if a wall is in the way."""
    cells: list[Cell] = []
    while len(cells) < ticks and (cell := grid.step(head, heading)) is not None:
        cells.append(cell)
        head = cell
    return cells


def _colour(grid: Grid, cell: Cell) -> int:
    return sum(grid.xy(cell)) % 2
