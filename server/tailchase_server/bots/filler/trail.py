"""The imagined snake: its body, then the route it is trying, as one list of cells."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.bots.filler.compiling import inlined, inner
from tailchase_server.bots.filler.streets import Cells, Streets
from tailchase_shared.game.geometry import Cell

NEVER = -1_000_000
# No route is longer than this many times the number of cells.
MAX_LAPS = 2
# Going back to the cell it just left is a reversal, even if the tail is leaving that cell.
SHORTEST_RETURN = 3


class Trail(NamedTuple):
    # Tail first.
    cells: Cells
    # By cell: its last index in `cells`, or NEVER.
    entered: NDArray[np.int32]
    # By index: what `entered` held before, so that a step can be taken back.
    displaced: NDArray[np.int32]
    # One number: the head's index.
    tip: NDArray[np.int64]


class Errand(NamedTuple):
    """Take a snake of this length to the goal."""

    length: int
    goal: Cell
    # Reaching the goal counts only this many steps after the head last left it.
    rest: int


def new_trail(area: int) -> Trail:
    capacity = (1 + MAX_LAPS) * area + 1
    return Trail(
        np.zeros(capacity, np.uint16),
        np.zeros(area + 1, np.int32),
        np.zeros(capacity, np.int32),
        np.zeros(1, np.int64),
    )


def lay_body(trail: Trail, body: Cells) -> None:
    """Start again from this body, tail first."""
    trail.cells[: len(body)] = body
    trail.entered[:] = NEVER
    trail.entered[body] = np.arange(len(body))
    trail.tip[0] = len(body) - 1


def errand_to_eat(streets: Streets, length: int, food: Cell) -> Errand:
    """The tail stays when the snake eats. So food on a twin must wait until the tail is off the
    other twin, unless that meal fills the board."""
    goal = streets.corner if food == streets.spare else food
    return Errand(length, goal, length if length == streets.size else length + 1)


@inlined
def head_of(trail: Trail) -> Cell:
    head: Cell = trail.cells[np.uint64(trail.tip[0])]
    return head


@inlined
def is_open(trail: Trail, errand: Errand, cell: Cell) -> bool:
    """Whether the head may enter the cell on its next step."""
    age: int = trail.tip[0] + 1 - trail.entered[cell]
    return age >= errand.length and age >= SHORTEST_RETURN


@inlined
def advance(trail: Trail, errand: Errand, cell: Cell) -> bool:
    """Take a step, and say whether it ends the errand."""
    tip = trail.tip[0] + 1
    before: int = trail.entered[cell]
    trail.tip[0] = tip
    trail.cells[np.uint64(tip)] = cell
    trail.displaced[np.uint64(tip)] = before
    trail.entered[cell] = tip
    return cell == errand.goal and tip - before >= errand.rest


@inlined
def rewind(trail: Trail, tip: int) -> None:
    for index in range(trail.tip[0], tip, -1):
        trail.entered[trail.cells[np.uint64(index)]] = trail.displaced[np.uint64(index)]
    trail.tip[0] = tip


@inner
def copy_route(source: Trail, target: Trail, errand: Errand, tip: int) -> None:
    """Make the target the same as the source up to that index, and end it there."""
    same, last = errand.length - 1, min(tip, target.tip[0])
    while same < last and source.cells[same + 1] == target.cells[same + 1]:
        same += 1
    rewind(target, same)
    for index in range(same + 1, tip + 1):
        advance(target, errand, source.cells[np.uint64(index)])
