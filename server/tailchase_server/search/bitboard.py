"""Breadth-first search on sets of cells held as big integers: bit n stands for cell n.

A few shifts advance a whole wavefront, which is hundreds of times faster than a queue of cells.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction, Grid

Bits = int

TIE_ORDER = (Direction.LEFT, Direction.RIGHT, Direction.UP, Direction.DOWN)


def to_bits(cells: Iterable[Cell]) -> Bits:
    bits = 0
    for cell in cells:
        bits |= 1 << cell
    return bits


def to_cells(bits: Bits) -> Iterator[Cell]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class BitGrid:
    """Breadth-first searches on one grid. It never changes, so `bit_grid` shares one per grid."""

    def __init__(self, grid: Grid) -> None:
        self.playable = to_bits(grid.cells())
        # Each cell's neighbours, in the order that breaks ties.
        self.neighbours = [
            [to for way in TIE_ORDER if (to := grid.step(cell, way)) is not None]
            for cell in range(grid.area)
        ]
        self._grid = grid
        self._left = to_bits(range(0, grid.area, grid.width))
        self._right = self._left << grid.width - 1
        self._top = (1 << grid.width) - 1
        self._not_left = self.playable & ~self._left
        self._not_right = self.playable & ~self._right

    def around(self, cell: Cell) -> Bits:
        return to_bits(self.neighbours[cell])

    def beside(self, cells: Bits) -> Bits:
        """The playable cells one step from any of these."""
        width = self._grid.width
        wave = (cells & self._not_left) >> 1 | (cells & self._not_right) << 1
        wave |= cells >> width | cells << width
        return (wave | self._across_edges(cells) if self._grid.wrap else wave) & self.playable

    def rings(self, sources: Bits, free: Bits, until: Bits = 0) -> list[Bits]:
        """The free cells 0, 1, 2... steps from the sources, up to the first ring that touches
        `until`. The sources themselves need not be free."""
        width, wrap = self._grid.width, self._grid.wrap
        not_left, not_right = self._not_left, self._not_right
        rings, ring, unseen = [], sources, free & ~sources
        while ring:
            rings.append(ring)
            if ring & until:
                break
            wave = (ring & not_left) >> 1 | (ring & not_right) << 1 | ring >> width | ring << width
            if wrap:
                wave |= self._across_edges(ring)
            ring = wave & unseen
            unseen ^= ring
        return rings

    def flood(self, sources: Bits, free: Bits) -> Bits:
        """The sources, and every free cell that can be reached from them."""
        return sum(self.rings(sources, free))

    def descend(self, rings: Sequence[Bits], start: Cell) -> list[Cell]:
        """A shortest way to the sources from `start`, which lies in the last ring."""
        path = [start]
        for ring in rings[-2::-1]:
            for cell in self.neighbours[path[-1]]:
                if ring >> cell & 1:
                    path.append(cell)
                    break
        return path

    def _across_edges(self, ring: Bits) -> Bits:
        row, column = self._grid.width - 1, self._grid.area - self._grid.width
        sideways = (ring & self._left) << row | (ring & self._right) >> row
        return sideways | (ring & self._top) << column | ring >> column


@lru_cache(maxsize=32)
def bit_grid(grid: Grid) -> BitGrid:
    return BitGrid(grid)


class BodyTracker:
    """The cells each snake covers. Following a board tick by tick costs the same at any length."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[int, Cell, Cell, Bits]] = {}

    def of(self, board: Board, seat: int) -> Bits:
        body, covered = board.snakes[seat].body, board.covered[seat]
        bits = None
        if seat in self._known and len(body) > 1:
            tick, head, tail, before = self._known[seat]
            if tick + 1 == board.tick and head == body[1]:
                bits = (before if tail in covered else before ^ 1 << tail) | 1 << body[0]
        if bits is None or bits.bit_count() != len(covered):
            bits = to_bits(covered)
        self._known[seat] = board.tick, body[0], body[-1], bits
        return bits
