"""What the hunter's search adds to an analysis. Importing this does not load its kernels."""

import math
from typing import TYPE_CHECKING, cast

from tailchase_server.bots.catalog import BUILT_IN
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import rule_set

if TYPE_CHECKING:
    from tailchase_server.bots.hunter.bot import Hunter
    from tailchase_server.search.hunter.deepening import SearchResult


class Engine:
    """Searches the boards of one game, for any snake that has a solid rival.

    Effort is in multiples of the hunter's floor, which takes about as long on any board. The same
    board and effort give the same answer.
    """

    def __init__(self, board: Board) -> None:
        """Compiles the kernels unless they are cached."""
        self._hunter = cast("Hunter", BUILT_IN["hunter"].create(board, seat=0, seed=0))

    def chance(self, board: Board, seat: int, effort: float) -> tuple[float, Direction | None]:
        """A snake's chance of winning, and its best move if it has any."""
        from tailchase_server.search.hunter.chances import chance_of_winning

        found = self._search(board, seat, None, effort)
        if found is None:
            return 0.0, None
        return chance_of_winning(self._hunter.weights, board, seat, found.score), found.best

    def refutes(self, board: Board, seat: int, move: Direction, effort: float) -> bool:
        """Whether it proves that the rivals can force the snake's death after this move."""
        from tailchase_server.search.hunter.evaluation import PROVEN, WIN

        found = self._search(board, seat, move, effort)
        limit = rule_set(board.settings.rules).tick_limit(board) or math.inf
        # Being shorter when time runs out is a loss too, but no death.
        return (
            found is not None and found.score < -PROVEN and board.tick + WIN + found.score < limit
        )

    def _search(
        self, board: Board, seat: int, only: Direction | None, effort: float
    ) -> "SearchResult | None":
        from tailchase_server.search.hunter.deepening import IterativeDeepening

        position = self._hunter.position
        position.load(board, position.seats_from(board, seat))
        moves = position.open_moves(board)
        if only is not None:
            moves = [move for move in moves if move == only]
        nodes = max(1, round(effort * self._hunter.floor_nodes))
        search = IterativeDeepening(position.state, nodes, math.inf, floor=1)
        return search.best_move(moves, stop_if_forced=only is None) if moves else None
