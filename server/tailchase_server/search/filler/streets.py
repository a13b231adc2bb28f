"""One-way streets on which a snake cannot trap itself.

The board is tiled with blocks, each a ring of cells, all turning the same way. Where two rings
run side by side there is a junction: two cells lead in, and each may go on to either of two cells
that lead out. A junction has as many ways out as in, so the body never takes the last one.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_shared.game.geometry import DIRECTIONS, Cell, Grid

# Unsigned, which spares compiled code a test for negative indices.
Cells = NDArray[np.uint16]

# A cell's two exits: on round its block, or across into the next one.
STAY, CROSS = 0, 1


class Streets(NamedTuple):
    """Where a table has no cell to name it holds `area`, which counts as for ever occupied."""

    width: int
    area: int
    # A board with two odd sides has no loop through every cell. Its last corner and the cell
    # diagonally inside it are twins: `corner` stands for both, and `spare` is on no street.
    # On other boards both are `area`.
    corner: Cell
    spare: Cell
    # The number of cells on the streets.
    size: int
    # By cell. Along the board's edge both exits are the same cell.
    exits: Cells
    ahead: Cells
    behind: Cells
    # By junction.
    arriving: Cells
    leaving: Cells


@lru_cache(maxsize=16)
def build_streets(width: int, height: int, clockwise: bool) -> Streets:
    grid = Grid(width, height)
    area = grid.area
    onward = {
        cell: to
        for ring in _rings(grid)
        for cell, to in pairwise(ring if clockwise else reversed(ring))
    }
    junctions = list(_junctions(grid, onward, clockwise))
    exits = np.full((area + 1, 2), area, np.uint16)
    ahead, behind = np.full((2, area + 1), len(junctions), np.uint16)
    arriving, leaving = np.full((2, len(junctions), 2), area, np.uint16)
    for junction, cells in enumerate(junctions):
        ways_out = [onward[cell] for cell in cells]
        arriving[junction, : len(cells)], leaving[junction, : len(cells)] = cells, ways_out
        ahead[cells] = behind[ways_out] = junction
        exits[cells, STAY], exits[cells, CROSS] = ways_out, ways_out[::-1]
    corner, spare = (area - 1, area - 2 - width) if area % 2 else (area, area)
    return Streets(width, area, corner, spare, len(onward), exits, ahead, behind, arriving, leaving)


def _rings(grid: Grid) -> Iterator[list[Cell]]:
    """Each block's rim, clockwise and back to its first cell."""
    for (left, right), (top, bottom) in product(_spans(grid.width), _spans(grid.height)):
        yield [
            *(grid.cell(x, top) for x in range(left, right)),
            *(grid.cell(right, y) for y in range(top, bottom)),
            *(grid.cell(x, bottom) for x in range(right, left, -1)),
            *(grid.cell(left, y) for y in range(bottom, top - 1, -1)),
        ]


def _spans(side: int) -> list[tuple[int, int]]:
    """Blocks are two cells across, but the last on an odd side is three."""
    starts = [*range(0, side - 1, 2), side]
    return [(start, following - 1) for start, following in pairwise(starts)]


def _junctions(grid: Grid, onward: dict[Cell, Cell], clockwise: bool) -> Iterator[list[Cell]]:
    """The cells that lead into each junction: two, or one along the board's edge."""
    for cell, to in onward.items():
        heading = grid.direction(cell, to)
        assert heading is not None
        outward = DIRECTIONS[(heading + (-1 if clockwise else 1)) % len(DIRECTIONS)]
        oncoming = grid.step(to, outward)
        if oncoming is None:
            yield [cell]
        elif cell < oncoming:
            yield [cell, oncoming]


def merge_twins(streets: Streets, cells: Cells) -> Cells:
    """The cells with the spare one replaced by its twin."""
    return np.where(cells == streets.spare, np.uint16(streets.corner), cells)


def steps_on_streets(streets: Streets, cells: Cells) -> NDArray[np.bool_]:
    """For each cell but the last, whether a street leads from it to the next."""
    exits, following = streets.exits[cells[:-1]], cells[1:]
    on_street: NDArray[np.bool_] = (exits[:, STAY] == following) | (exits[:, CROSS] == following)
    return on_street
