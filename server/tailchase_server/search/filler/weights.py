"""The steps that one unit of each measure is worth. `python -m bench.fit_filler` fits them."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tailchase_server.search.filler.cost import MEASURES
from tailchase_server.search.filler.shape import SHAPE_MEASURES

# For each of a few board areas and each measure, a weight at each of SHARES.
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# How much of the board the snake fills.
SHARES = (0.0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.88, 1.0)
# On a larger board a long body stays in the way for more meals, so its shape matters more.
_AREA_EXPONENT = 1 / 3

# By share, then by measure.
WeightTable = NDArray[np.float64]


@cache
def fitted_tables() -> dict[int, WeightTable]:
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return {
        int(area): np.column_stack([weights[name] for name in MEASURES])
        for area, weights in stored.items()
    }


def table_for(area: int) -> WeightTable:
    """Between the fitted areas the weights are interpolated. Beyond them they are scaled."""
    areas, tables = zip(*sorted(fitted_tables().items()), strict=True)
    table = np.tensordot(blend(np.log(area), np.log(areas)), tables, axes=1)
    table[:, : len(SHAPE_MEASURES)] *= (area / np.clip(area, areas[0], areas[-1])) ** _AREA_EXPONENT
    return table


def blend(at: float | NDArray[np.float64], knots: ArrayLike) -> NDArray[np.float64]:
    """Each knot's part in a linear interpolation, along the last axis."""
    knots = np.asarray(knots, np.float64)
    return np.stack([np.interp(at, knots, unit) for unit in np.eye(len(knots))], axis=-1)


def weights_by_length(table: WeightTable, area: int) -> NDArray[np.float64]:
    """A row of weights for each length of snake, from 0 to `area`."""
    weights: NDArray[np.float64] = np.einsum(
        "ls,sm->lm", blend(np.arange(area + 1) / area, SHARES), table
    )
    return weights
