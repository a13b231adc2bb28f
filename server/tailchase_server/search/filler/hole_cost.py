"""The steps that will be lost waiting for food in the hole.

Such food can be eaten only when the tail leaves a bend beside the hole. So the hole is well placed
where that happens soon, and where it can then move on from bend to bend as the tail leaves them.
"""

import math

from tailchase_server.search.filler.compiling import inlined, inner
from tailchase_server.search.filler.streets import Streets
from tailchase_server.search.filler.trail import Times

# How many bends ahead the hole is followed.
_BENDS_AHEAD = 16
# The wait for food in a hole that is placed at random, as a share of the body's length.
_USUAL_WAIT = 0.45
# Near the end of a game, a meal takes one more step for each this many free cells.
_FREE_CELLS_PER_STEP = 4
# The sum 1 + 1/2 + ... + 1/n grows as the logarithm of n + this.
_HARMONIC_SHIFT = 0.5
# The forecast assumes that the body will lie in the same order again, so it counts only in part.
_TRUST = 0.5


@inner
def hole_cost(streets: Streets, clears: Times, length: int, hole: int) -> float:
    """The waiting to expect with the hole at this twin, beyond what is usual."""
    free = float(streets.area - length)
    before = _next_clear(streets, clears, length, hole - 1, 0)
    after = _next_clear(streets, clears, length, hole, 0)
    now, total = 0, 0.0
    for _ in range(_BENDS_AHEAD):
        if free <= 0 or now > length:
            break
        soonest = min(before, after)
        excess, free = _excess_wait(soonest - now + 1, free, length)
        now, total = soonest, total + excess
        # The hole crosses that bend if the next chance comes sooner on the far side.
        if before < after:
            before, beyond = now + length, _next_clear(streets, clears, length, hole - 2, now)
            if beyond < after:
                hole, before, after = hole - 1, beyond, before
        else:
            after, beyond = now + length, _next_clear(streets, clears, length, hole + 1, now)
            if beyond < before:
                hole, before, after = hole + 1, after, beyond
    return _TRUST * total


@inlined
def _next_clear(streets: Streets, clears: Times, length: int, bend: int, now: int) -> int:
    """The next step on which the tail leaves the bend, if it does so once in every lap."""
    if not 0 <= bend < len(streets.twins) - 1:
        return now + length
    step: int = clears[streets.twins[bend + 1]]
    while step < now:
        step += length
    return step


@inlined
def _excess_wait(steps: int, free: float, length: int) -> tuple[float, float]:
    """With the hole shut for so many steps: the wait to expect, less the usual wait for as many
    meals, and the free cells to expect afterwards."""
    pace = 1 + free / _FREE_CELLS_PER_STEP
    meals = min(steps / pace, free)
    # Food that falls in the hole does so halfway on average, and holds up the rest.
    chance = meals / free
    wait = chance * (steps - meals * pace / 2)
    left = free - meals * (1 - chance / 2) if free > 1 else free - meals
    foods_in_hole = math.log((free + _HARMONIC_SHIFT) / (left + _HARMONIC_SHIFT))
    return wait - _USUAL_WAIT * length * foods_in_hole, left
