"""How far away the free cells are, for a head that could wait for the body to clear."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.search.filler.compiling import inlined, inner
from tailchase_server.search.filler.streets import Cells, Streets
from tailchase_server.search.filler.trail import Goal, Times, Trail, head_of
from tailchase_shared.game.geometry import Cell


class Flood(NamedTuple):
    """Working arrays for a breadth-first search of the junctions."""

    clears: Times
    # By junction: 1 until the search gets there.
    unseen: NDArray[np.uint8]
    queue: Cells


class Origin(NamedTuple):
    """Where a search starts, and how many steps from now."""

    cell: Cell
    delay: int


class Prices(NamedTuple):
    """What one step on the way to a free cell costs."""

    step: float
    # Extra for each step beyond width + height: such cells are shut in.
    overdue: float


def new_flood(clears: Times) -> Flood:
    return Flood(clears, np.zeros(len(clears), np.uint8), np.zeros(len(clears), np.uint16))


@inner
def mean_reach(
    streets: Streets,
    flood: Flood,
    trail: Trail,
    length: int,
    origin: Origin,
    prices: Prices,
    limit: float,
) -> float:
    """The mean cost of reaching a cell that is free when the search starts.

    It gives up once the cost passes `limit`.
    """
    due = origin.delay + streets.width + streets.area // streets.width
    missing = streets.size - length + origin.delay
    free = max(missing, 1)
    _start(streets, flood, origin.cell)
    done, queued, step, total = 0, 1, origin.delay, 0.0
    while missing > 0 and total <= limit * free:
        step += 1
        total += missing * (prices.step + prices.overdue * (step > due))
        frontier, queued = queued, _follow_tail(streets, flood, trail, length, step, queued)
        queued, found = _spread(streets, flood, done, frontier, queued, step, origin.delay)
        done, missing = frontier, missing - found
    return total / free


@inner
def steps_to(streets: Streets, flood: Flood, trail: Trail, goal: Goal) -> int:
    """The fewest steps from the head to the goal, which must be free."""
    _start(streets, flood, head_of(trail))
    done, queued, step = 0, 1, 1
    while flood.unseen[streets.behind[goal.cell]]:
        frontier, queued = queued, _follow_tail(streets, flood, trail, goal.length, step, queued)
        queued, _ = _spread(streets, flood, done, frontier, queued, step, 0)
        done, step = frontier, step + 1
    return step


@inlined
def _start(streets: Streets, flood: Flood, cell: Cell) -> None:
    junctions = len(streets.leaving)
    for junction in range(junctions):
        flood.unseen[junction] = 1
    flood.unseen[junctions] = flood.unseen[streets.ahead[cell]] = 0
    flood.queue[0] = streets.ahead[cell]


@inlined
def _follow_tail(
    streets: Streets, flood: Flood, trail: Trail, length: int, step: int, queued: int
) -> int:
    """Pass through the cell that the tail leaves on this step, if the search was waiting there."""
    if step > length:
        return queued
    cleared = trail.cells[np.uint64(trail.tip[0] - length + step)]
    beyond = streets.ahead[cleared]
    if flood.unseen[streets.behind[cleared]] or not flood.unseen[beyond]:
        return queued
    flood.unseen[beyond] = 0
    flood.queue[np.uint64(queued)] = beyond
    return queued + 1


@inlined
def _spread(
    streets: Streets, flood: Flood, done: int, frontier: int, queued: int, step: int, delay: int
) -> tuple[int, int]:
    """Take one step from each junction of the frontier. Gives the queue's new length, and how
    many of the cells that it came to were free after `delay` steps."""
    clears, unseen, queue = flood
    found = 0
    # The hottest loop. It has no branch, and reads for both ways before it writes for either.
    for index in range(done, frontier):
        junction = queue[np.uint64(index)]
        wait, other_wait = (
            clears[streets.leaving[junction, 0]],
            clears[streets.leaving[junction, 1]],
        )
        to, other_to = streets.beyond[junction, 0], streets.beyond[junction, 1]
        was_unseen, other_was_unseen = unseen[to], unseen[other_to]
        is_new, other_is_new = was_unseen & (wait <= step), other_was_unseen & (other_wait <= step)
        unseen[to], unseen[other_to] = was_unseen ^ is_new, other_was_unseen ^ other_is_new
        queue[np.uint64(queued)] = to
        queue[np.uint64(queued + is_new)] = other_to
        queued += is_new + other_is_new
        found += (wait <= delay) + (other_wait <= delay)
    return queued, found
