"""Whether a puzzle's goal can be reached, by trying every reply."""

import math

from tailchase_server.coach.puzzles.space import has_sure_path, pocket
from tailchase_server.coach.puzzles.tree import Node
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.puzzle import PLAYER, Goal
from tailchase_shared.game.rules import rule_set

# The seat of the snake that is to be trapped.
RIVAL = PLAYER + 1


class OutOfBudgetError(Exception):
    """The solver has looked at as many positions as it may."""


class Solver:
    """Gives exact answers about one goal, against rivals that see each move before they reply.

    It notes its findings in the nodes, so a tree must be given to only one solver.
    """

    def __init__(self, goal: Goal, unsealed_until: int = 0, budget: float = math.inf) -> None:
        """Up to the depth `unsealed_until`, being sealed in fails. Once `budget` positions have
        been looked at, any method may raise OutOfBudgetError."""
        self.goal, self._unsealed_until, self.budget = goal, unsealed_until, budget

    def holds(self, node: Node, ticks: int) -> bool:
        """Whether the player can trap the rival within that many ticks, or live for that many."""
        if ticks not in node.known:
            self.budget -= 1
            if self.budget < 0:
                raise OutOfBudgetError
            node.known[ticks] = self._search(node, ticks)
        return node.known[ticks]

    def works(self, node: Node, move: Direction, ticks: int) -> bool:
        return all(self.holds(child, ticks - 1) for child in node.after(move))

    def working_moves(self, node: Node, ticks: int) -> list[Direction]:
        return [move for move in node.moves[PLAYER] if self.works(node, move, ticks)]

    def ticks_to_crash(self, node: Node, ticks: int) -> int:
        """How soon the goal's victim can be made to fail: the rival in a trap, and otherwise the
        player. It is more than `ticks` if that cannot be done within them."""
        decisive = self.goal is Goal.TRAP
        return next((n for n in range(ticks + 1) if self.holds(node, n) == decisive), ticks + 1)

    def fatal_pocket(self, node: Node) -> list[Cell] | None:
        """The cells left to a player who fails by being sealed in here."""
        if not 0 < node.depth <= self._unsealed_until or node.is_over or node.is_dead(PLAYER):
            return None
        board = node.board
        # With no cell left, the crash itself is plainer.
        if not (cells := pocket(board, PLAYER)):
            return None
        limit = rule_set(board.settings.rules).tick_limit(board)
        may_end_first = (
            (limit is not None and limit <= board.tick + len(cells))
            or board.snakes[PLAYER].length + len(board.food) >= board.grid.playable
            or any(pocket(board, seat) is not None for seat in board.living() if seat != PLAYER)
        )
        return None if may_end_first else cells

    def _search(self, node: Node, ticks: int) -> bool:
        if node.is_dead(PLAYER):
            return False
        if self.goal is Goal.TRAP:
            if node.is_over or ticks == 0:
                return node.is_dead(RIVAL)
            if has_sure_path(node.board, RIVAL, ticks):
                return False
        else:
            if self.fatal_pocket(node):
                return False
            if node.is_over or ticks == 0:
                return True
            if node.depth >= self._unsealed_until and has_sure_path(node.board, PLAYER, ticks):
                return True
        return any(self.works(node, move, ticks) for move in node.moves[PLAYER])
