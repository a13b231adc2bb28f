"""The imagined snake: its body, then the route it is trying, as one list of cells."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tailchase_server.search.filler.compiling import inlined, inner
from tailchase_server.search.filler.streets import Cells
from tailchase_shared.game.geometry import Cell

NEVER = -1_000_000
# No route is longer than this many times the number of cells.
MAX_LAPS = 2
# Going back to the cell it just left is a reversal, even if the tail is leaving that cell.
SHORTEST_RETURN = 3

# By cell: the first step on which the head may enter it, or 0 if it is free.
Times = NDArray[np.int16]
FOR_EVER = 30_000


class Trail(NamedTuple):
    """A body and a route, which can be extended and taken back one step at a time."""

    # Tail first.
    cells: Cells
    # By cell: its last index in `cells`, or NEVER.
    entered: NDArray[np.int32]
    # By index: what `entered` held before, so that a step can be taken back.
    displaced: NDArray[np.int32]
    # One number: the head's index.
    tip: NDArray[np.int64]


class Goal(NamedTuple):
    """The cell that a snake of this length is to reach."""

    length: int
    cell: Cell
    # Reaching it counts only this many steps after the head last left it.
    rest: int
    # With two odd sides, as indices of twins: where the hole is, and where it may be at the end.
    hole: int = 0
    first_hole: int = 0
    last_hole: int = 0


def new_trail(area: int) -> Trail:
    capacity = (1 + MAX_LAPS) * area + 1
    return Trail(
        np.zeros(capacity, np.uint16),
        np.zeros(area + 1, np.int32),
        np.zeros(capacity, np.int32),
        np.zeros(1, np.int64),
    )


def load_body(trail: Trail, body: Cells) -> None:
    """Start again from this body, tail first."""
    trail.cells[: len(body)] = body
    trail.entered[:] = NEVER
    trail.entered[body] = np.arange(len(body))
    trail.tip[0] = len(body) - 1


@inlined
def head_of(trail: Trail) -> Cell:
    head: Cell = trail.cells[np.uint64(trail.tip[0])]
    return head


@inlined
def is_open(trail: Trail, goal: Goal, cell: Cell) -> bool:
    """Whether the head may enter the cell on its next step."""
    age: int = trail.tip[0] + 1 - trail.entered[cell]
    return age >= goal.length and age >= SHORTEST_RETURN


@inlined
def advance(trail: Trail, goal: Goal, cell: Cell) -> bool:
    """Take a step, and say whether it reaches the goal."""
    tip = trail.tip[0] + 1
    before: int = trail.entered[cell]
    trail.tip[0] = tip
    trail.cells[np.uint64(tip)] = cell
    trail.displaced[np.uint64(tip)] = before
    trail.entered[cell] = tip
    return cell == goal.cell and tip - before >= goal.rest


@inlined
def rewind(trail: Trail, tip: int) -> None:
    for index in range(trail.tip[0], tip, -1):
        trail.entered[trail.cells[np.uint64(index)]] = trail.displaced[np.uint64(index)]
    trail.tip[0] = tip


@inner
def copy_route(source: Trail, target: Trail, goal: Goal, tip: int) -> None:
    """Make the target the same as the source up to that index, and end it there."""
    same, last = goal.length - 1, min(tip, target.tip[0])
    while same < last and source.cells[same + 1] == target.cells[same + 1]:
        same += 1
    rewind(target, same)
    for index in range(same + 1, tip + 1):
        advance(target, goal, source.cells[np.uint64(index)])


@inner
def fill_clear_times(clears: Times, trail: Trail, length: int) -> None:
    """For a body made of that many of the trail's last cells."""
    shift = np.int32(length - trail.tip[0])
    for cell in range(len(trail.entered) - 1):
        clears[cell] = max(np.int32(trail.entered[cell] + shift), np.int32(0))
