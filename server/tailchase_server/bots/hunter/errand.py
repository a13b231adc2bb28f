"""Where to go when no rival can get in the way: alone, and in a race.

This only ranks the moves. The search then takes the first one that leaves room to live.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tailchase_server.bots.bitboard import Bits, bit_grid, to_bits, to_cells
from tailchase_server.bots.hunter.state import Array
from tailchase_shared.board import Board
from tailchase_shared.geometry import Cell, Grid

# Under Battlesnake's rules a snake alone only has to last, so it eats as late as it dares.
_SPARE_HEALTH = 8
# Bounds on the work of choosing a post: the cells tried, and the cells next food is imagined on.
_POSTS = 150
_SAMPLES = 400


class Errand(NamedTuple):
    # The cells its head can enter, best first.
    steps: list[Cell]
    # The way it means to go if the first of them is safe.
    path: list[Cell]
    reason: str


def plan_errand(board: Board, seat: int, steps: Sequence[Cell]) -> Errand:
    bits, snake = bit_grid(board.grid), board.snakes[seat]
    free = bits.playable & ~to_bits(board.covered[seat]) | to_bits(steps)
    rivals = [board.snakes[other].head for other in board.living() if other != seat]
    food = to_bits(board.food)
    if rivals and food:
        return _race(board, free, steps, rivals)
    errand = _head_for(board.grid, food, free, steps)
    away = len(errand.path)
    if snake.health is not None and (not away or snake.health > away + _SPARE_HEALTH):
        return _fast(board, free, steps)
    reason = (
        f"Food is {away} away: going for it" if away else "No way to food: keeping room to move"
    )
    return errand._replace(reason=reason)


def _head_for(grid: Grid, goals: Bits, free: Bits, steps: Sequence[Cell]) -> Errand:
    """Nearest the goals first; between equals, the step that wastes the least space."""
    bits = bit_grid(grid)
    rings = bits.rings(goals & free, free, to_bits(steps))
    nearest = rings[-1] if rings else 0
    ranked = sorted(
        steps, key=lambda cell: (not nearest >> cell & 1, (bits.around(cell) & free).bit_count())
    )
    return Errand(ranked, bits.descend(rings, ranked[0]) if nearest >> ranked[0] & 1 else [], "")


def _fast(board: Board, free: Bits, steps: Sequence[Cell]) -> Errand:
    bits = bit_grid(board.grid)

    def cost(cell: Cell) -> tuple[bool, bool, int]:
        return cell in board.food, cell in board.hazards, (bits.around(cell) & free).bit_count()

    return Errand(sorted(steps, key=cost), [], "Not hungry yet: staying short to last longer")


def _race(board: Board, free: Bits, steps: Sequence[Cell], rivals: list[Cell]) -> Errand:
    """Take the nearest food that no rival reaches sooner. Failing that, wait for the next."""
    grid, bits, food = board.grid, bit_grid(board.grid), to_bits(board.food)
    # Ring n holds the cells that are n + 1 moves away.
    theirs = bits.rings(
        to_bits(to for head in rivals for to in bits.neighbours[head]), bits.playable
    )
    mine = bits.rings(to_bits(steps), free)
    lost = 0
    for my_ring, their_ring in zip(mine, [*theirs, *[0] * len(mine)], strict=False):
        if won := my_ring & food & ~lost:
            errand = _head_for(grid, won, free, steps)
            reason = f"Food is {len(errand.path)} away and no rival is nearer: going for it"
            return errand._replace(reason=reason)
        lost |= their_ring
    wait = next((n for n, ring in enumerate(theirs) if ring & food), None)
    if wait is None:
        return _head_for(grid, food, free, steps)._replace(reason="Nobody can reach the food yet")
    # A snake cannot stand still, so only every other ring can be stood on when the food goes.
    posts = sum(mine[wait % 2 : wait + 1 : 2]) or mine[0]
    post, share = _best_post(grid, next(to_cells(theirs[wait] & food)), posts)
    reason = f"That food is lost: moving to where {share:.0%} of next foods are mine"
    return _head_for(grid, 1 << post, free, steps)._replace(reason=reason)


def _best_post(grid: Grid, food: Cell, posts: Bits) -> tuple[Cell, float]:
    """The post that is nearer than `food`, where the rival will be, to the most cells."""
    packed = np.frombuffer(posts.to_bytes(grid.area // 8 + 1, "little"), np.uint8)
    cells = np.flatnonzero(np.unpackbits(packed, bitorder="little"))
    from_food = _distances(grid, cells, np.array([food]))[:, 0]
    cells = cells[np.argsort(from_food, kind="stable")[:_POSTS]]
    samples = _samples(grid)
    margins = _distances(grid, np.array([food]), samples) - _distances(grid, cells, samples)
    # In a tie both score, which is worth half.
    shares = (np.sign(margins).sum(axis=1) / len(samples) + 1) / 2
    return int(cells[shares.argmax()]), float(shares.max())


@lru_cache(maxsize=8)
def _samples(grid: Grid) -> Array:
    cells = np.fromiter(grid.cells(), np.int16)
    return cells[np.linspace(0, len(cells) - 1, min(len(cells), _SAMPLES)).astype(np.intp)]


def _distances(grid: Grid, starts: Array, ends: Array) -> Array:
    """`Grid.distance` from each start to each end."""
    start_y, start_x = np.divmod(starts.astype(np.int16)[:, None], grid.width)
    end_y, end_x = np.divmod(ends.astype(np.int16), grid.width)
    across, down = np.abs(start_x - end_x), np.abs(start_y - end_y)
    if grid.wrap:
        across, down = np.minimum(across, grid.width - across), np.minimum(down, grid.height - down)
    steps: Array = across + down
    return steps
