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
    # A board with two odd sides has no loop through every cell. These cells run down a diagonal,
    # and between each two the street makes a bend that may pass through either: see hole.py.
    # The tables name a bend by the later of its twins. Empty on other boards.
    twins: Cells
    # The first twin, which is on no street, or else `area`.
    spare: Cell
    # The number of cells on the streets.
    size: int
    # By row and column of blocks: the block's top left cell.
    blocks: Cells
    # By cell. Where no ring runs alongside, both exits are the same cell.
    exits: Cells
    ahead: Cells
    behind: Cells
    # By junction.
    arriving: Cells
    leaving: Cells
    # By junction: the junction ahead of each cell in `leaving`.
    beyond: Cells


class _Block(NamedTuple):
    left: int
    right: int
    top: int
    bottom: int


def layouts_for(width: int, height: int) -> list[Streets]:
    """All the streets that a snake may use on this board, best first."""
    # A long snake may start across the diagonal. It never starts across the last block.
    diagonals = (min(width, height) // 2, 1) if width * height % 2 else (1,)
    return [
        build_streets(width, height, clockwise, diagonal)
        for diagonal, clockwise in product(diagonals, (True, False))
    ]


@lru_cache(maxsize=16)
def build_streets(width: int, height: int, clockwise: bool, diagonal: int) -> Streets:
    """With two odd sides, `diagonal` blocks of 3x3 run corner to corner up to the last cell."""
    grid = Grid(width, height)
    area = grid.area
    twins = [area - 1 - back * (width + 1) for back in range(2 * diagonal if area % 2 else 0)][::-1]
    blocks = list(_blocks(grid, diagonal))
    onward = {
        cell: to
        for ring in (_ring(grid, block, twins) for block in blocks)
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
    corners = [grid.cell(block.left, block.top) for block in blocks]
    return Streets(
        width=width,
        area=area,
        twins=np.array(twins, np.uint16),
        spare=twins[0] if twins else area,
        size=len(onward),
        blocks=np.array(corners, np.uint16).reshape(height // 2, width // 2),
        exits=exits,
        ahead=ahead,
        behind=behind,
        arriving=arriving,
        leaving=leaving,
        beyond=ahead[leaving],
    )


def _blocks(grid: Grid, diagonal: int) -> Iterator[_Block]:
    columns, rows = grid.width // 2, grid.height // 2
    for row, column in product(range(rows), range(columns)):
        yield _Block(
            *_span(column, grid.width, columns - min(rows - row, diagonal)),
            *_span(row, grid.height, rows - min(columns - column, diagonal)),
        )


def _ring(grid: Grid, block: _Block, twins: list[Cell]) -> list[Cell]:
    """The block's rim, clockwise and back to its first cell."""
    left, right, top, bottom = block
    first = grid.cell(left, top)
    # Two blocks on the diagonal share a corner. The later one bends through its centre.
    if first in twins:
        first = grid.cell(left + 1, top + 1)
    return [
        first,
        *(grid.cell(x, top) for x in range(left + 1, right)),
        *(grid.cell(right, y) for y in range(top, bottom)),
        *(grid.cell(x, bottom) for x in range(right, left, -1)),
        *(grid.cell(left, y) for y in range(bottom, top, -1)),
        first,
    ]


def _span(block: int, side: int, thick: int) -> tuple[int, int]:
    """A block's first and last cell. Along an odd side, the `thick` one is three cells across."""
    odd = side % 2
    return 2 * block + odd * (block > thick), 2 * block + 1 + odd * (block >= thick)


def _junctions(grid: Grid, onward: dict[Cell, Cell], clockwise: bool) -> Iterator[list[Cell]]:
    """The cells that lead into each junction: two, or one where no ring runs alongside."""
    for cell, to in onward.items():
        heading = grid.direction(cell, to)
        assert heading is not None
        outward = DIRECTIONS[(heading + (-1 if clockwise else 1)) % len(DIRECTIONS)]
        oncoming = grid.step(to, outward)
        if oncoming is None or onward.get(oncoming) != grid.step(cell, outward):
            yield [cell]
        elif cell < oncoming:
            yield [cell, oncoming]


def steps_on_streets(streets: Streets, cells: Cells) -> NDArray[np.bool_]:
    """For each cell but the last, whether a street leads from it to the next."""
    exits, following = streets.exits[cells[:-1]], cells[1:]
    on_street: NDArray[np.bool_] = (exits[:, STAY] == following) | (exits[:, CROSS] == following)
    return on_street
