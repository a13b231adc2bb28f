"""Where to go when no rival can get in the way: alone, and in a race.

This only ranks the moves. The search then takes the first one that leaves room to live.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import zip_longest
from operator import or_
from random import Random
from typing import NamedTuple

import numpy as np

from tailchase_server.bots.bitboard import Bits, bit_grid, to_bits, to_cells
from tailchase_server.bots.hunter.state import Array
from tailchase_server.bots.safety import open_moves
from tailchase_shared.board import Board
from tailchase_shared.geometry import Cell, Grid
from tailchase_shared.rules import rule_set

# Under Battlesnake's rules a snake alone only has to last, so it eats as late as it dares.
_SPARE_HEALTH = 8
# Once food has lain for as many ticks as there are cells, the chance of a move at random.
_WANDER = 0.3
# With more foods than this to go, giving one away to break a tie is likely to be made up.
_COMEBACK = 5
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
    food = to_bits(board.food)
    if len(board.living()) > 1 and food:
        return _race(board, seat, free, steps)
    if _is_stuck(board, seat) and (luck := Random(board.tick)).random() < _WANDER:
        return Errand(luck.sample(steps, len(steps)), [], "Going in circles: trying another way")
    errand = _head_for(board.grid, food, free, steps)
    away = len(errand.path)
    if snake.health is not None and (not away or snake.health > away + _SPARE_HEALTH):
        return _fast(board, snake.tail, free, steps)
    reason = (
        f"Food is {away} away: going for it" if away else "No way to food: keeping room to move"
    )
    return errand._replace(reason=reason)


def _is_stuck(board: Board, seat: int) -> bool:
    waited = board.tick - max(board.food.values(), default=board.tick)
    return board.snakes[seat].health is None and waited > board.grid.playable


def _head_for(grid: Grid, goals: Bits, free: Bits, steps: Sequence[Cell]) -> Errand:
    """Nearest the goals first; between equals, the step that wastes the least space."""
    bits = bit_grid(grid)
    rings = bits.rings(goals & free, free, to_bits(steps))
    nearest = rings[-1] if rings else 0
    ranked = sorted(
        steps, key=lambda cell: (not nearest >> cell & 1, (bits.around(cell) & free).bit_count())
    )
    return Errand(ranked, bits.descend(rings, ranked[0]) if nearest >> ranked[0] & 1 else [], "")


def _fast(board: Board, tail: Cell, free: Bits, steps: Sequence[Cell]) -> Errand:
    """Circling after the tail takes the least room, and leaves new food little to land on."""
    harmless = free & ~to_bits(board.food) & ~to_bits(board.hazards) | 1 << tail
    errand = _head_for(board.grid, 1 << tail, harmless, steps)
    if not errand.path:
        errand = _head_for(board.grid, 1 << tail, free | 1 << tail, steps)
    return errand._replace(reason="Not hungry yet: circling, to stay short and last longer")


def _race(board: Board, seat: int, free: Bits, steps: Sequence[Cell]) -> Errand:
    """Take the nearest food that no rival reaches sooner. Failing that, wait for the next."""
    grid, food = board.grid, to_bits(board.food)
    rivals = [other for other in board.living() if other != seat]
    mine = _rings(board, seat)
    arrivals = zip_longest(*(_rings(board, rival) for rival in rivals), fillvalue=0)
    theirs = [reduce(or_, rings) for rings in arrivals]
    may_tie = _can_afford_to_share(board, seat, rivals)
    lost = 0
    for my_ring, their_ring in zip_longest(mine, theirs, fillvalue=0):
        if won := my_ring & food & ~(lost if may_tie else lost | their_ring):
            errand = _head_for(grid, won, free, steps)
            reason = f"Food is {len(errand.path)} away and no rival is nearer: going for it"
            return errand._replace(reason=reason)
        lost |= their_ring
    wait = next((n for n, ring in enumerate(theirs) if ring & food), None)
    if wait is None:
        return _head_for(grid, food, free, steps)._replace(reason="Nobody can reach the food yet")
    # A snake cannot stand still, so only every other ring can be stood on when the food goes.
    posts = sum(mine[wait % 2 : wait + 1 : 2]) & ~food or to_bits(steps)
    post, share = _best_post(grid, next(to_cells(theirs[wait] & food)), posts, may_tie)
    reason = f"That food is lost: moving to where {share:.0%} of next foods are mine"
    return _head_for(grid, 1 << post, free & ~food, steps)._replace(reason=reason)


def _rings(board: Board, seat: int) -> list[Bits]:
    """Ring n holds the cells that a racer needs n + 1 moves to reach."""
    bits = bit_grid(board.grid)
    steps = to_bits(cell for _, cell in open_moves(board, seat))
    return bits.rings(steps, bits.playable & ~to_bits(board.covered[seat]))


def _can_afford_to_share(board: Board, seat: int, rivals: list[int]) -> bool:
    """Snakes that reach a food together start level for the next, and so tend to tie to the end."""
    mine, theirs = board.snakes[seat].score, max(board.snakes[rival].score for rival in rivals)
    to_go = (rule_set(board.settings.rules).food_target(board) or 0) - theirs
    return mine > theirs or to_go <= (_COMEBACK if mine == theirs else 1)


def _best_post(grid: Grid, food: Cell, posts: Bits, ties_count: bool) -> tuple[Cell, float]:
    """The post that is nearer than `food`, where the rival will be, to the most cells."""
    packed = np.frombuffer(posts.to_bytes(grid.area // 8 + 1, "little"), np.uint8)
    cells = np.flatnonzero(np.unpackbits(packed, bitorder="little"))
    from_food = _distances(grid, cells, np.array([food]))[:, 0]
    cells = cells[np.argsort(from_food, kind="stable")[:_POSTS]]
    samples = _samples(grid)
    margins = _distances(grid, np.array([food]), samples) - _distances(grid, cells, samples)
    shares = np.count_nonzero(margins >= 0 if ties_count else margins > 0, axis=1) / len(samples)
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
