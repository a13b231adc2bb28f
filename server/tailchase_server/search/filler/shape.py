"""Measures of how the body lies, now and as it moves off.

All are sums over clearing times. A difference between two cells is how long one will be occupied
while the other is free, so a sum of differences is an outline, added up over the ticks to come.

The casts keep the numbers narrow, so that the loops compile to vector instructions.
"""

from typing import NamedTuple

import numpy as np
from numpy import int16, int32, uint64
from numpy.typing import NDArray

from tailchase_server.search.filler.compiling import inlined, inner
from tailchase_server.search.filler.streets import Cells, Streets
from tailchase_server.search.filler.trail import FOR_EVER, Times

# The distances at which 2x2 blocks are compared, in blocks.
_BLOCK_SPANS = (1, 2, 4)
# In the order in which `measure_shape` writes them. A number is a distance in cells.
SHAPE_MEASURES = (
    *(
        f"{measure}_{span}{horizon}"
        for span in (1, *(2 * span for span in _BLOCK_SPANS))
        for measure in ("roughness", "walls")
        for horizon in ("", "_soon")
    ),
    *("clutter", "clutter_soon", "rim", "rim_soon", "slopes", "cliffs"),
)
_GROUP = 4
# As shares of the body's length: the ticks that count as soon, and the differences between
# neighbours up to which a slope grows and from which a cliff does.
_SOON, _SLOPE, _CLIFF = 0.4, 0.1, 0.5
_CENTRAL = 100
_CELLS_PER_BLOCK = 4
# Arrays are padded to a multiple of this, so that no loop has a slow remainder.
_VECTOR = 32

# By position: all ones where a sum should count it, else 0.
Mask = NDArray[np.int16]
Sums = tuple[np.int32, np.int32, np.int32, np.int32]


class Layer(NamedTuple):
    """Clearing times on a grid of cells or of blocks, and the ways to compare them."""

    times: Times
    # By span, then by axis: how far away the next position is.
    offsets: NDArray[np.uint64]
    # By span and axis: whether the board has room for one such offset, and for two.
    pairs: Mask
    triples: Mask


class ShapeTables(NamedTuple):
    cells: Layer
    blocks: Layer
    # By block: its top left cell. A thicker block is judged by the 2x2 cells from there.
    corners: Cells
    # By block: from 0 in the corners to _CENTRAL in the middle, and 1 along the board's edge.
    centrality: NDArray[np.int16]
    rim: NDArray[np.int16]


def new_shape_tables(streets: Streets) -> ShapeTables:
    width, height = streets.width, streets.area // streets.width
    rows, columns = streets.blocks.shape
    cells, (x, y) = _new_layer(width, height, (1,)), _coordinates(columns, rows)
    cells.times[width * height] = FOR_EVER
    inside = y < rows
    remoteness = ((2 * x + 1 - columns) ** 2 + (2 * y + 1 - rows) ** 2) / (columns**2 + rows**2)
    return ShapeTables(
        cells,
        _new_layer(columns, rows, _BLOCK_SPANS),
        streets.blocks.ravel(),
        (inside * _CENTRAL * (1 - remoteness)).astype(np.int16),
        (inside & (np.isin(x, (0, columns - 1)) | np.isin(y, (0, rows - 1)))).astype(np.int16),
    )


def _coordinates(width: int, height: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    y, x = np.divmod(np.arange(-(-width * height // _VECTOR) * _VECTOR), width)
    return x, y


def _new_layer(width: int, height: int, spans: tuple[int, ...]) -> Layer:
    x, y = _coordinates(width, height)

    def room_for(steps: int) -> Mask:
        fits = [((y < height) & (x + steps * s < width), y + steps * s < height) for s in spans]
        return -np.array(fits, np.int16)

    return Layer(
        np.zeros(len(x) + 2 * max(spans) * width, np.int16),
        np.array([(span, span * width) for span in spans], np.uint64),
        room_for(1),
        room_for(2),
    )


@inner
def measure_shape(tables: ShapeTables, length: int, measures: NDArray[np.float64]) -> None:
    """Write the SHAPE_MEASURES of the body whose clearing times are in `tables.cells`."""
    soon = int16(_SOON * length + 1)
    _average_blocks(tables)
    _compare(tables.cells, 0, soon, 1 / length, measures, 0)
    at = _GROUP
    for index in range(len(_BLOCK_SPANS)):
        # An edge is two cells long, and is counted once for each block in the span.
        _compare(tables.blocks, index, soon, 2 / _BLOCK_SPANS[index] / length, measures, at)
        at += _GROUP
    clutter, clutter_soon, rim, rim_soon = _placement(tables, soon)
    per_cell = _CELLS_PER_BLOCK / length
    measures[at] = clutter * per_cell / _CENTRAL
    measures[at + 1] = clutter_soon * per_cell / _CENTRAL
    measures[at + 2], measures[at + 3] = rim * per_cell, rim_soon * per_cell
    slopes, cliffs = _steepness(tables.cells, int16(_SLOPE * length + 1), int16(_CLIFF * length))
    measures[at + _GROUP], measures[at + _GROUP + 1] = slopes / length, cliffs / length


@inlined
def _average_blocks(tables: ShapeTables) -> None:
    times, right, down = tables.cells.times, tables.cells.offsets[0, 0], tables.cells.offsets[0, 1]
    for block in range(len(tables.corners)):
        top = uint64(tables.corners[block])
        total = times[top] + times[top + right] + times[top + down] + times[top + down + right]
        tables.blocks.times[block] = uint64(total) // uint64(_CELLS_PER_BLOCK)


@inlined
def _compare(
    layer: Layer, span: int, soon: np.int16, scale: float, measures: NDArray[np.float64], at: int
) -> None:
    """Write four measures at one span: roughness and walls, each in all and soon.

    Roughness is the difference between two positions. A wall is a position that clears later
    than those on both sides of it, and so keeps them apart.
    """
    times = layer.times
    roughness = roughness_soon = walls = walls_soon = int32(0)
    for axis in range(2):
        offset = layer.offsets[span, axis]
        for here in range(layer.pairs.shape[-1]):
            pair, triple = layer.pairs[span, axis, here], layer.triples[span, axis, here]
            first, middle = times[here], times[uint64(here) + offset]
            sides = max(first, times[uint64(here) + offset + offset])
            high, low = int16(max(first, middle) & pair), int16(min(first, middle) & pair)
            top, foot = int16(max(sides, middle) & triple), int16(sides & triple)
            roughness = int32(roughness + int16(high - low))
            roughness_soon = int32(roughness_soon + int16(min(high, soon) - min(low, soon)))
            walls = int32(walls + int16(top - foot))
            walls_soon = int32(walls_soon + int16(min(top, soon) - min(foot, soon)))
    measures[at], measures[at + 1] = roughness * scale, roughness_soon * scale
    measures[at + 2], measures[at + 3] = walls * scale, walls_soon * scale


@inlined
def _placement(tables: ShapeTables, soon: np.int16) -> Sums:
    """How long the body lies near the middle, and along the edge, each in all and soon."""
    clutter = clutter_soon = rim = rim_soon = int32(0)
    for block in range(len(tables.rim)):
        time = tables.blocks.times[block]
        clutter = int32(clutter + time * tables.centrality[block])
        clutter_soon = int32(clutter_soon + min(time, soon) * tables.centrality[block])
        rim = int32(rim + time * tables.rim[block])
        rim_soon = int32(rim_soon + min(time, soon) * tables.rim[block])
    return clutter, clutter_soon, rim, rim_soon


@inlined
def _steepness(cells: Layer, slope: np.int16, cliff: np.int16) -> tuple[np.int32, np.int32]:
    """The parts of the roughness below `slope` and above `cliff` in each pair of neighbours."""
    slopes = cliffs = int32(0)
    for axis in range(2):
        offset = cells.offsets[0, axis]
        for here in range(cells.pairs.shape[-1]):
            rise = int16(cells.times[here] - cells.times[uint64(here) + offset])
            rise = int16(max(rise, int16(-rise)) & cells.pairs[0, axis, here])
            slopes = int32(slopes + min(rise, slope))
            cliffs = int32(cliffs + int16(max(rise, cliff) - cliff))
    return slopes, cliffs
