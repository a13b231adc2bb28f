"""Where each cell of a board lies in a bitboard.

Cells side by side are bits side by side, and the rows above and below are the words before and
after, so one step of a flood is a few operations a word. Short rows share a word and long ones are
cut in two. Whichever neighbours that leaves apart, wrapped edges among them, are joined by seams.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import numpy as np

from tailchase_server.search.hunter.state import (
    NOWHERE,
    WAYS,
    WORD_BITS,
    Array,
    SearchState,
    fields,
)
from tailchase_shared.game.geometry import Cell, Grid


class Layout:
    """Converts between one grid's cells and the kernels' spots. It never changes, so
    `layout_of` shares one among all searches of that grid."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        y, x = np.divmod(np.arange(grid.area), grid.width)
        # Each cell's spot. Rows or columns run along the words, whichever takes fewer.
        self.spots: Array = min(_pack(x, y), _pack(y, x), key=lambda spots: spots.max())
        self.words = int(self.spots.max()) // WORD_BITS
        self.spot_of: list[int] = self.spots.tolist()
        self.cell_at = {spot: cell for cell, spot in enumerate(self.spot_of)}
        self.floor = self.bitboard(grid.cells())
        self._x, self._y = x, y
        self._neighbours = np.full((grid.area, WAYS), NOWHERE, np.int16)
        for cell in grid.cells():
            for way, to in grid.exits(cell):
                self._neighbours[cell, way] = self.spot_of[to]
        self._seams = self._find_seams()
        self._interior = self.bitboard(_inside(grid, _inside(grid, set(grid.cells()))))

    def bitboard(self, *groups: Iterable[Cell]) -> Array:
        bits = np.zeros((self.words + 1) * WORD_BITS, np.bool_)
        bits[self.spots[np.fromiter(chain(*groups), np.intp)]] = True
        return np.packbits(bits, bitorder="little").view("<i8")

    def cells(self, bitboard: Array) -> tuple[Cell, ...]:
        bits = np.unpackbits(bitboard.astype("<i8").view(np.uint8), bitorder="little")
        return tuple(np.flatnonzero(bits[self.spots]).tolist())

    def describe(self, state: SearchState) -> None:
        """Tell the kernels the board's shape."""
        grid, record = self.grid, fields(state)
        record["width"], record["height"], record["wraps"] = grid.width, grid.height, grid.wrap
        record["playable"], record["words"] = grid.playable, self.words
        record["checkered"] = not (grid.wrap and (grid.width % 2 or grid.height % 2))
        record["dark"][: self.words + 1] = self.bitboard(np.flatnonzero((self._x + self._y) % 2))
        record["interior"][: self.words + 1] = self._interior
        record["neighbours"][self.spots] = self._neighbours
        record["x"][self.spots], record["y"][self.spots] = self._x, self._y
        record["seam_count"] = len(self._seams)
        for index, seam in enumerate(self._seams):
            record["seams"][index] = seam

    def _find_seams(self) -> list[tuple[int, ...]]:
        masks: dict[tuple[int, int, int], int] = defaultdict(int)
        for spot, neighbours in zip(self.spot_of, self._neighbours.tolist(), strict=True):
            for to in neighbours:
                if to != NOWHERE and abs(to - spot) not in (1, WORD_BITS):
                    source, bit = divmod(spot, WORD_BITS)
                    target, to_bit = divmod(to, WORD_BITS)
                    masks[source, to_bit - bit, target] |= 1 << bit
        return [
            (source, mask, max(shift, 0), max(-shift, 0), target)
            for (source, shift, target), mask in masks.items()
        ]


@lru_cache(maxsize=8)
def layout_of(grid: Grid) -> Layout:
    return Layout(grid)


def _inside(grid: Grid, cells: set[Cell]) -> set[Cell]:
    """The cells that have others of them on every side."""
    return {cell for cell in cells if sum(to in cells for _, to in grid.exits(cell)) == WAYS}


def _pack(x: Array, y: Array) -> Array:
    """Spots for rows that run along x, with a blank bit after each and a blank first word."""
    width, height = int(x.max()) + 1, int(y.max()) + 1
    piece = width if width < WORD_BITS else -(-width // 2)
    rows_in_word = WORD_BITS // (piece + 1)
    words = -(-height // rows_in_word)
    word = 1 + x // piece * (words + 1) + y % words
    spots: Array = word * WORD_BITS + y // words * (piece + 1) + x % piece
    return spots
