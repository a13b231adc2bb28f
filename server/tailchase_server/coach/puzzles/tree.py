"""The positions that can follow from one, by the real rules but without chance."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product

from tailchase_server.bots.safety import is_open
from tailchase_server.coach.stepping import step_without_chance
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import DIRECTIONS, Direction
from tailchase_shared.game.puzzle import PLAYER
from tailchase_shared.game.rules.base import Moves


class Node:
    """A position. Its board and its children are built on first use, and then kept."""

    def __init__(self, before: Board, diff: Diff | None = None, depth: int = 0) -> None:
        """`diff` leads here from `before`. Without it, this is `before` itself."""
        self._before, self._diff, self.depth = before, diff, depth
        self._children: dict[Moves, Node] = {}
        # What the solver has found, by the ticks that are left.
        self.known: dict[int, bool] = {}

    @property
    def diff(self) -> Diff:
        assert self._diff is not None
        return self._diff

    @cached_property
    def board(self) -> Board:
        if self._diff is None:
            return self._before
        board = self._before.copy()
        board.apply(self._diff)
        return board

    @property
    def is_over(self) -> bool:
        return self._diff is not None and self._diff.outcome is not None

    def is_dead(self, seat: int) -> bool:
        return self._diff is not None and self._diff.moves[seat] is None

    @cached_property
    def moves(self) -> list[list[Direction]]:
        """Each seat's moves, the most promising first."""
        return [_ordered_moves(self.board, seat) for seat in range(len(self.board.snakes))]

    def after(self, move: Direction) -> Iterator["Node"]:
        """The position after the player's move and each reply that the rivals can make."""
        for moves in product([move], *self.moves[PLAYER + 1 :]):
            if moves not in self._children:
                self._children[moves] = Node(
                    self.board, step_without_chance(self.board, moves), self.depth + 1
                )
            yield self._children[moves]


def _ordered_moves(board: Board, seat: int) -> list[Direction]:
    """Open cells come first, and among them those nearest to the other side's head."""
    snake, grid = board.snakes[seat], board.grid
    if not snake.alive:
        return [snake.heading]
    other = board.snakes[-1 if seat == PLAYER else PLAYER].head

    def rank(move: Direction) -> tuple[int, bool]:
        cell = grid.step(snake.head, move)
        if cell is None or not is_open(board, seat, cell):
            return grid.area, move != snake.heading
        return grid.distance(cell, other), move != snake.heading

    return sorted((move for move in DIRECTIONS if not board.is_reversal(seat, move)), key=rank)
