"""Whether a snake can get to every cell, and so to every food."""

from functools import lru_cache

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.geometry import Cell, Grid


def check_reachable(grid: Grid) -> None:
    """Raise SettingsError if walls cut the board in parts."""
    if (cell := walled_off(grid)) is not None:
        x, y = grid.xy(cell)
        raise SettingsError(
            f"Walls shut in the cell at row {y + 1}, column {x + 1}, "
            "so food there could not be reached."
        )


@lru_cache(maxsize=32)
def walled_off(grid: Grid) -> Cell | None:
    """The first cell that is cut off from the largest open area, if there is one."""
    if not grid.walls:
        return None
    unseen = bytearray(b"\1" * grid.area)
    for wall in grid.walls:
        unseen[wall] = 0
    sizes: dict[Cell, int] = {}
    first = 0
    while (first := unseen.find(1, first)) >= 0:
        sizes[first] = _flood(grid, first, unseen)
    largest = max(sizes, key=lambda cell: sizes[cell], default=None)
    return next((cell for cell in sizes if cell != largest), None)


def _flood(grid: Grid, start: Cell, unseen: bytearray) -> int:
    """Mark one open area as seen, and count it.

    A server runs this between ticks on walls from anyone. Plain arithmetic is several times
    faster than building the grid's table of neighbours.
    """
    width, area, wrap = grid.width, grid.area, grid.wrap
    unseen[start] = 0
    cells = [start]
    for cell in cells:
        x = cell % width
        # A step off an edge that does not wrap stays where it is.
        for to in (
            cell - 1 if x else cell + wrap * (width - 1),
            cell + 1 if x < width - 1 else cell - wrap * (width - 1),
            cell - width if cell >= width else cell + wrap * (area - width),
            cell + width if cell < area - width else cell - wrap * (area - width),
        ):
            if unseen[to]:
                unseen[to] = 0
                cells.append(to)
    return len(cells)
