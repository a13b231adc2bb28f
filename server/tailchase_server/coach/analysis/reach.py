"""Where snakes are, and may be, on the ticks to come. A step is a number of ticks from now."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import accumulate, count
from operator import or_

from tailchase_server.coach.cells import free_cells
from tailchase_server.search.bitboard import Bits, bit_grid, to_bits
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Grid
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Constrictor


def rivals_of(board: Board, seat: int) -> list[int]:
    """The living snakes that can get in this one's way."""
    solid = rule_set(board.settings.rules).solid
    return [other for other in board.living() if other != seat and solid]


def tail_moves(board: Board) -> float:
    """The most moves that a tail makes. A constrictor's makes one, unless it is doubled."""
    return 1 if isinstance(rule_set(board.settings.rules), Constrictor) else math.inf


@lru_cache(maxsize=32)
def dark_cells(grid: Grid) -> Bits | None:
    """One colour of a checkerboard, or None if a move across an edge can stay on its colour."""
    if grid.wrap and (grid.width % 2 or grid.height % 2):
        return None
    return to_bits(cell for cell in grid.cells() if sum(grid.xy(cell)) % 2)


def territory(board: Board, seat: int, cell: Cell) -> Bits:
    """The free cells that a snake which enters `cell` reaches before any rival."""
    bits, rivals = bit_grid(board.grid), rivals_of(board, seat)
    free = free_cells(board, seat)
    mine = wave = 1 << cell
    theirs = bits.beside(to_bits(board.snakes[rival].head for rival in rivals)) & free & ~mine
    while wave:
        free &= ~(wave | theirs)
        theirs = bits.beside(theirs) & free
        wave = bits.beside(wave) & free & ~theirs
        mine |= wave
    return mine


class Body:
    """The cells of a present body that remain as its tail moves on."""

    def __init__(self, board: Board, seat: int) -> None:
        cells = (1 << cell for cell in board.snakes[seat].body)
        self._remaining = list(accumulate(cells, or_, initial=0))[::-1]
        self._last = int(min(board.snakes[seat].length, tail_moves(board)))

    def after(self, moves: int) -> Bits:
        return self._remaining[max(0, min(moves, self._last))]


class Obstacles:
    """What one snake's rivals put in its way on each step.

    `certain` is the least, and `possible` the most. The rivals in `threats` may go anywhere, and
    the others keep out of the way.
    """

    def __init__(self, board: Board, seat: int, threats: Sequence[int] = ()) -> None:
        self.threatened = bool(threats)
        self._board, self._seat = board, seat
        self._bodies = {rival: Body(board, rival) for rival in rivals_of(board, seat)}
        self._own = Body(board, seat)
        self._threats = [self._threat(rival) for rival in threats]
        self._possible = [self.certain(0)]

    def certain(self, step: int) -> Bits:
        cells = 0
        for body in self._bodies.values():
            cells |= body.after(step)
        return cells

    def possible(self, step: int) -> Bits:
        while (known := len(self._possible)) <= step:
            self._possible.append(reduce(or_, map(next, self._threats), self.certain(known)))
        return self._possible[step]

    def _threat(self, rival: int) -> Iterator[Bits]:
        """Other rivals do not stop this one, since they may be dead by then."""
        board, body = self._board, self._bodies[rival]
        bits, food = bit_grid(board.grid), to_bits(board.food)
        lead = board.snakes[self._seat].length - board.snakes[rival].length
        reached = 1 << board.snakes[rival].head
        for step in count(1):
            before = reached
            reached |= bits.beside(reached) & ~(body.after(step) | self._own.after(step))
            meals = (reached & food).bit_count()
            # A shorter rival's head is no danger on the step on which it first gets to a cell.
            yield (before if lead > meals else reached) | body.after(step - meals)
