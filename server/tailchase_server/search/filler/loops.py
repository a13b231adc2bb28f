"""The loop that keeps the snake safe.

Setting every junction one way or the other splits the streets into closed loops, one of which
holds the whole body. Switching a junction between two loops joins them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.search.filler.compiling import outer
from tailchase_server.search.filler.streets import CROSS, STAY, Cells, Streets
from tailchase_server.search.filler.trail import Goal, Trail, advance, head_of


class Loops(NamedTuple):
    # By junction: the exit that both cells leading into it take.
    setting: NDArray[np.uint8]
    # By cell: the first cell of its loop.
    loop: Cells
    # By first cell: whether that loop is now part of the snake's.
    joined: NDArray[np.bool_]


def new_loops(area: int) -> Loops:
    return Loops(np.zeros(area, np.uint8), np.zeros(area, np.uint16), np.zeros(area, np.bool_))


@outer
def follow_loop(streets: Streets, loops: Loops, trail: Trail, goal: Goal) -> None:
    """Follow the body's loop to the goal, joining every other loop on the way.

    It never meets the body, and within two laps it has passed every cell.
    """
    exits, ahead, unknown = streets.exits, streets.ahead, streets.area
    setting, loop, joined = loops
    for cell in range(streets.area):
        setting[cell], loop[cell], joined[cell] = STAY, unknown, False
    for index in range(goal.length - 1):
        cell = trail.cells[index]
        if exits[cell, STAY] != trail.cells[index + 1]:
            setting[ahead[cell]] = CROSS
    for first in range(streets.area):
        cell = first
        while cell != streets.spare and loop[cell] == unknown:
            loop[cell] = first
            cell = exits[cell, setting[ahead[cell]]]

    joined[loop[head_of(trail)]] = True
    arrived = False
    while not arrived:
        head = head_of(trail)
        junction = ahead[head]
        other = loop[exits[head, setting[junction] ^ 1]]
        if not joined[other]:
            joined[other] = True
            setting[junction] ^= 1
        arrived = advance(trail, goal, exits[head, setting[junction]])
