"""Where to go in a race. This only ranks the moves: the search takes the first that is safe.

It takes a food that it reaches first. When the food is lost, it goes to the *post* from which it
would win the most next foods against a rival standing where this one lies.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from time import perf_counter

import numpy as np

from tailchase_server.bots.hunter.solo import Plan
from tailchase_server.search.bitboard import Bits, bit_grid, to_bits, to_cells
from tailchase_server.search.hunter.state import Array
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Grid
from tailchase_shared.game.rules import rule_set

# With more foods than this to go, giving one away to break a tie is likely to be made up.
_COMEBACK = 5
# Bounds on the work of choosing a post: the cells tried, and the cells next food is imagined on.
_POSTS = 100
_SAMPLES = 400
# Its own body can bar the way to the next food, so it tries every way to make the last few steps.
_LAST_STEPS = 3
_LARGEST_AREA_TRIED = 1600

# Ring n holds the cells that take n + 1 moves to reach.
Rings = list[Bits]


class RacePlanner:
    """Ranks one racer's moves on one tick, by who reaches which cells first."""

    def __init__(self, board: Board, seat: int) -> None:
        self._board, self._grid = board, board.grid
        self._bits = bit_grid(board.grid)
        self._me = board.snakes[seat]
        rivals = [board.snakes[other] for other in board.living() if other != seat]
        self._mine = self._rings(list(self._me.body))
        if len(rivals) == 1:
            self._theirs = self._rings(list(rivals[0].body))
        else:
            # One search for them all, as if their own bodies were not in their way.
            heads = to_bits(rival.head for rival in rivals)
            self._theirs = self._bits.rings(heads, self._bits.playable)[1:]
        self._their_score = max(rival.score for rival in rivals)

    def territory(self) -> tuple[Cell, ...]:
        """The cells on which it would win a food outright."""
        return tuple(to_cells(_won(self._mine, self._theirs, ties=False)))

    def plan(self, steps: Sequence[Cell], deadline: float) -> Plan:
        food = to_bits(self._board.food)
        won = _won(self._mine, self._theirs, self._may_tie(self._their_score)) & food
        if (ring := _first_ring(self._mine, won)) is not None:
            reason = f"Food is {ring + 1} away and no rival is nearer: going for it"
            return self._head_for(next(to_cells(self._mine[ring] & won)), steps, reason)
        if (ring := _first_ring(self._theirs, food)) is not None:
            return self._concede(
                next(to_cells(self._theirs[ring] & food)), ring + 1, steps, deadline
            )
        return Plan(list(steps), [], "No way to food: keeping room to move")

    def _may_tie(self, their_score: int) -> bool:
        """Snakes that share a food start level for the next, and so tend to tie to the end."""
        target = rule_set(self._board.settings.rules).food_target(self._board) or 0
        level = self._me.score == their_score
        return self._me.score > their_score or target - their_score <= (_COMEBACK if level else 1)

    def _concede(self, food: Cell, moves: int, steps: Sequence[Cell], deadline: float) -> Plan:
        ties = self._may_tie(self._their_score + 1)
        # A snake cannot stand still, so only every other ring can be stood on when the food goes.
        posts = sum(self._mine[(moves - 1) % 2 : moves : 2]) & ~(1 << food) or to_bits(steps)
        post, share = _best_post(self._grid, food, posts, ties)
        reason = f"That food is lost: moving to where {share:.0%} of next foods are mine"
        plan = self._head_for(post, steps, reason)
        if moves > _LAST_STEPS or self._grid.area > _LARGEST_AREA_TRIED:
            return plan
        theirs, body = self._rings([food]), list(self._me.body)

        def best_finish(line: list[Cell]) -> tuple[int, list[Cell]]:
            """The most cells that it can win after starting so, and how."""
            moved = (line[::-1] + body)[: max(len(body), 2)]
            if line[-1] == food or perf_counter() > deadline:
                return 0, line
            if len(line) == moves:
                return _won(self._rings(moved), theirs, ties).bit_count(), line
            onward = [to for to in self._bits.neighbours[line[-1]] if to not in moved]
            return max((best_finish([*line, to]) for to in onward), default=(0, line))

        finishes = [best_finish([step]) for step in plan.steps]
        if perf_counter() > deadline:
            return plan
        finishes.sort(key=lambda finish: -finish[0])
        return Plan([line[0] for _, line in finishes], finishes[0][1], reason)

    def _head_for(self, goal: Cell, steps: Sequence[Cell], reason: str) -> Plan:
        """A shortest way that ends on a long straight, since a straight body bars the least."""
        grid, ring = self._grid, _first_ring(self._mine, 1 << goal)
        goal_x, goal_y = grid.xy(goal)

        def bend_score(cell: Cell) -> int:
            x, y = grid.xy(cell)
            across = grid.distance(cell, grid.cell(goal_x, y))
            return -abs(across - grid.distance(cell, grid.cell(x, goal_y)))

        path = []
        if ring is not None:
            # Back from the goal, keep only the cells of each ring that lie on a shortest way.
            useful = [1 << goal]
            for cells in reversed(self._mine[:ring]):
                useful.append(self._bits.beside(useful[-1]) & cells)
            head = self._me.head
            for cells in reversed(useful):
                head = min(
                    (to for to in self._bits.neighbours[head] if cells >> to & 1), key=bend_score
                )
                path.append(head)
        ranked = sorted(steps, key=lambda cell: ([cell] != path[:1], grid.distance(cell, goal)))
        return Plan(ranked, path if path[:1] == ranked[:1] else [], reason)

    def _rings(self, body: list[Cell]) -> Rings:
        """Where a racer can be, as its own tail clears. Other bodies are no obstacle."""
        bits, ring = self._bits, 1 << body[0]
        rings: Rings = []
        unseen = bits.playable & ~to_bits(body)
        # The head and neck are left out: turning back on them is never the shortest way.
        for cleared in body[:1:-1]:
            unseen |= 1 << cleared
            ring = bits.beside(ring) & unseen
            if not ring:
                return rings
            unseen ^= ring
            rings.append(ring)
        return rings + bits.rings(ring, unseen)[1:]


def _first_ring(rings: Rings, cells: Bits) -> int | None:
    return next((index for index, ring in enumerate(rings) if ring & cells), None)


def _won(mine: Rings, theirs: Rings, ties: bool) -> Bits:
    won = lost = 0
    for my_ring, their_ring in zip_longest(mine, theirs, fillvalue=0):
        won |= my_ring & ~(lost if ties else lost | their_ring)
        lost |= their_ring
    return won


def _best_post(grid: Grid, food: Cell, posts: Bits, ties: bool) -> tuple[Cell, float]:
    """The post that is nearer than `food` to the most cells, and their share of the board."""
    packed = np.frombuffer(posts.to_bytes(grid.area // 8 + 1, "little"), np.uint8)
    cells, rival = np.flatnonzero(np.unpackbits(packed, bitorder="little")), np.array([food])
    cells = cells[np.argsort(_distances(grid, rival, cells)[0], kind="stable")[:_POSTS]]
    samples = _samples(grid)
    margins = _distances(grid, rival, samples) - _distances(grid, cells, samples)
    shares = np.count_nonzero(margins >= 0 if ties else margins > 0, axis=1) / len(samples)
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
