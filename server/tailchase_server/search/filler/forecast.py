"""The steps that will be lost waiting for food in the hole, for each twin that it may be at.

Such food can be eaten only when the tail leaves a bend beside the hole, and eating it takes the
hole across that bend. With no food in it, the hole may cross then or stay. The body says when the
tail leaves each bend, and is assumed to lie in the same order on the next lap. Dynamic programming
goes back through those moments, for each twin and each number of foods left.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from tailchase_server.search.filler.compiling import inlined, inner
from tailchase_server.search.filler.streets import Streets
from tailchase_server.search.filler.trail import Times

_LAPS = 2
# Beyond those laps: the wait for each food in the hole, as a share of the board's cells.
_USUAL_WAIT = 0.2
# A meal's steps grow by this much for each free cell, and level off at this times the board's side.
_STEPS_PER_FREE_CELL, _STEPS_PER_SIDE = 0.6, 1.8
# With no more foods left than this, the one that follows a meal in the hole needs no wait.
_FINAL_FOODS = 2

Steps = NDArray[np.int64]
Waits = NDArray[np.float64]


class Forecast(NamedTuple):
    """Tables for a board, working arrays, and the result. Waits are summed over the game."""

    # By foods left: the steps that they take without waiting, and the waits usual for them.
    duration: Steps
    usual: Waits
    # By duration: the foods left, as a fraction between two meals.
    foods_left: NDArray[np.float64]
    # The clearing time of each bend, then the body's length: all that the result depends on.
    inputs: Steps
    # The bends, as the tail leaves them.
    order: Steps
    # By twin: when the tail next leaves a bend beside it.
    due: Steps
    # By twin and foods left: the waits from that moment, with the hole empty and with food in it.
    empty: Waits
    filled: Waits
    # By foods left: the waits on each side of one bend, and running totals.
    sides: Waits
    totals: Waits
    # The result, by twin.
    waits: Waits


class _Foods(NamedTuple):
    """The numbers of foods left that the forecast covers."""

    fewest: int
    most: int


def new_forecast(streets: Streets) -> Forecast:
    twins = len(streets.twins)
    foods = np.arange(streets.area + 1 if twins else 1)
    pace = 1 / (1 / (_STEPS_PER_FREE_CELL * foods[1:]) + 1 / (_STEPS_PER_SIDE * streets.area**0.5))
    duration = np.cumsum(np.append(0, pace.round().clip(1))).astype(np.int64)
    return Forecast(
        duration=duration,
        # Of n foods left, the next falls in the hole one time in n.
        usual=_USUAL_WAIT * streets.area * np.cumsum(np.append(0, 1 / foods[1:])),
        foods_left=np.interp(np.arange(duration[-1] + 1), duration, foods),
        inputs=np.zeros(twins, np.int64),
        order=np.zeros(max(twins - 1, 0), np.int64),
        due=np.zeros(twins, np.int64),
        empty=np.zeros((twins, len(foods))),
        filled=np.zeros((twins, len(foods))),
        sides=np.zeros((2, len(foods))),
        totals=np.zeros(len(foods)),
        waits=np.zeros(twins),
    )


@inlined
def reaches_the_end(streets: Streets, forecast: Forecast, length: int) -> bool:
    """Whether the game could end within the laps that the forecast covers."""
    steps: int = forecast.duration[streets.area - length]
    return steps <= _LAPS * length


@inner
def forecast_waits(streets: Streets, forecast: Forecast, clears: Times, length: int) -> None:
    """Fill `forecast.waits` for a body with these clearing times."""
    # Most trials change no bend's clearing time.
    if not _read_inputs(streets, forecast, clears, length):
        return
    times, bends, most = forecast.inputs, len(forecast.order), streets.area - length
    fewest = forecast.foods_left[max(forecast.duration[most] - _LAPS * length, 0)]
    foods = _Foods(int(fewest), most)
    for bend in range(bends):
        earlier = 0
        for other in range(bends):
            earlier += times[other] < times[bend] + (other < bend)
        forecast.order[earlier] = bend
    for twin in range(bends + 1):
        forecast.due[twin] = _LAPS * length + min(
            times[max(twin - 1, 0)], times[min(twin, bends - 1)]
        )
        for left in range(foods.fewest, most + 1):
            forecast.empty[twin, left] = forecast.usual[left]
            forecast.filled[twin, left] = forecast.usual[max(left - 1, 0)]
    for lap in range(_LAPS - 1, -1, -1):
        for index in range(bends - 1, -1, -1):
            bend = forecast.order[index]
            _leave_bend(forecast, foods, bend, lap * length + times[bend])
    for twin in range(bends + 1):
        _waits_from(forecast, foods, twin, 0, forecast.sides[0])
        forecast.waits[twin] = forecast.sides[0, most]


@inlined
def _read_inputs(streets: Streets, forecast: Forecast, clears: Times, length: int) -> bool:
    """Says whether any has changed."""
    changed, bends = False, len(forecast.order)
    for index in range(bends + 1):
        value = clears[streets.twins[index + 1]] if index < bends else length
        changed |= value != forecast.inputs[index]
        forecast.inputs[index] = value
    return changed


@inlined
def _leave_bend(forecast: Forecast, foods: _Foods, bend: int, now: int) -> None:
    """Take the twins on both sides of the bend back to the moment when the tail leaves it."""
    sides, empty, filled = forecast.sides, forecast.empty, forecast.filled
    for side in range(2):
        _waits_from(forecast, foods, bend + side, now, sides[side])
    for side in range(2):
        twin = bend + side
        for left in range(foods.fewest + 1, foods.most + 1):
            eating_now = sides[1 - side, left - 1] if left > _FINAL_FOODS else 0.0
            filled[twin, left] = min(eating_now, forecast.due[twin] - now + filled[twin, left])
            empty[twin, left] = min(sides[0, left], sides[1, left])
        forecast.due[twin] = now


@inner
def _waits_from(forecast: Forecast, foods: _Foods, twin: int, now: int, waits: Waits) -> None:
    """By foods left: the waits from now, with the hole shut in at this twin until it is due.

    Say that n foods are left, and that m would be by then. With chance m / n none of those between
    falls in the hole, and each has chance 1 / n to be the first that does.
    """
    duration, totals = forecast.duration, forecast.totals
    empty, filled, steps = forecast.empty[twin], forecast.filled[twin], forecast.due[twin] - now
    waits[foods.fewest], totals[foods.fewest] = empty[foods.fewest], 0
    for left in range(foods.fewest + 1, foods.most + 1):
        n = uint64(left)
        totals[n] = totals[uint64(left - 1)] + filled[n] + duration[n]
        then = max(forecast.foods_left[uint64(max(duration[n] - steps, 0))], foods.fewest)
        # Between two whole numbers of foods, it is a mix of both.
        m = min(int(then), left - 1)
        lower = m * empty[uint64(m)] - totals[uint64(m)]
        upper = (m + 1) * empty[uint64(m + 1)] - totals[uint64(m + 1)]
        mixed = lower + (then - m) * (upper - lower)
        waits[n] = (mixed + totals[n] + (left - then) * (steps - duration[n])) / left
