"""What a route costs: its steps, and how badly it leaves the snake placed for the next foods."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.bots.filler.streets import Cells, Streets
from tailchase_server.bots.filler.trail import Errand, Trail, head_of, inner

UNREACHED = 30_000


class Weights(NamedTuple):
    """Steps that one unit of each measure is worth."""

    reach: float
    roughness: float


class Outlook(NamedTuple):
    # By cell: the first step on which the head may enter it, or 0 if it is free.
    clears: NDArray[np.int16]
    # By cell: all ones if it has a neighbour to its right, else 0.
    has_right: NDArray[np.int16]
    # By junction: the step on which the head could first stand before it.
    reached: NDArray[np.int16]
    queue: Cells


def new_outlook(width: int, area: int) -> Outlook:
    has_right = np.full(area, -1, np.int16)
    has_right[width - 1 :: width] = 0
    return Outlook(
        np.full(area + 1, UNREACHED, np.int16),
        has_right,
        np.zeros(area, np.int16),
        np.zeros(area, np.uint16),
    )


@inner
def route_cost(
    streets: Streets, outlook: Outlook, trail: Trail, errand: Errand, weights: Weights, limit: float
) -> float:
    """The cost of a route that ends in a meal. It gives up at some value above `limit`."""
    grown = errand.length + 1
    note_clearing(outlook, trail, grown)
    cost: float = trail.tip[0] + 1 - errand.length
    cost += weights.roughness * roughness(streets, outlook) / grown
    return cost + weights.reach * flood(
        streets, outlook, trail, grown, (limit - cost) / weights.reach
    )


@inner
def note_clearing(outlook: Outlook, trail: Trail, length: int) -> None:
    shift = np.int32(length - trail.tip[0])
    for cell in range(len(outlook.has_right)):
        outlook.clears[cell] = max(np.int32(trail.entered[cell] + shift), np.int32(0))


@inner
def roughness(streets: Streets, outlook: Outlook) -> int:
    """The differences in clearing time between neighbours, summed.

    It equals the body's exposed outline, summed over the ticks until the body has gone. So it is
    low when the snake lies compactly, and also when it will leave no slivers as it moves off.
    """
    clears, width = outlook.clears, np.uint64(streets.width)
    # The casts keep the numbers narrow, so that the loops compile to vector instructions.
    total = np.int32(0)
    for cell in range(streets.area):
        step = np.int16(clears[cell] - clears[cell + 1])
        total = np.int32(total + (max(step, np.int16(-step)) & outlook.has_right[cell]))
    for cell in range(streets.area - streets.width):
        step = np.int16(clears[cell] - clears[np.uint64(cell) + width])
        total = np.int32(total + max(step, np.int16(-step)))
    return int(total)


@inner
def flood(streets: Streets, outlook: Outlook, trail: Trail, length: int, limit: float) -> float:
    """The mean number of steps to a free cell, if the head could wait for the body to clear.

    Fills in `outlook.reached`. It gives up at some value above `limit`.
    """
    clears, _, reached, queue = outlook
    for junction in range(len(streets.leaving)):
        reached[junction] = UNREACHED
    reached[len(streets.leaving)] = 0
    queue[0] = streets.ahead[head_of(trail)]
    reached[queue[0]] = 0
    free = missing = max(streets.size - length, 0)
    tail = trail.tip[0] + 1 - length
    done, queued, step, total = 0, 1, 0, 0
    while missing > 0 and total <= limit * free:
        step += 1
        total += missing
        frontier = queued
        for index in range(done, frontier):
            for way in range(2):
                cell = streets.leaving[queue[np.uint64(index)], way]
                beyond = streets.ahead[cell]
                missing -= clears[cell] == 0
                # No branch here: it could not be predicted, and this is the hottest loop.
                earlier = reached[beyond]
                is_new = (clears[cell] <= step) & (earlier == UNREACHED)
                reached[beyond] = earlier + is_new * (step - UNREACHED)
                queue[np.uint64(queued)] = beyond
                queued += is_new
        done = frontier
        if step <= length:
            cleared = trail.cells[np.uint64(tail + step - 1)]
            beyond = streets.ahead[cleared]
            if reached[streets.behind[cleared]] < step and reached[beyond] == UNREACHED:
                reached[beyond] = step
                queue[np.uint64(queued)] = beyond
                queued += 1
    return total / max(free, 1)
