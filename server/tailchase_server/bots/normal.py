"""Normal: plays as `classic` does, but takes a tick to see new food."""

from collections.abc import Sequence

from tailchase_server.bots.classic import Analysis, Classic, Rule
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell


class Normal(Classic):
    """Follows its tail for one tick when all the food is new, which gives a person a chance."""

    def _choose(self, board: Board, analysis: Analysis) -> tuple[Sequence[Cell], str]:
        all_new = set(board.food.values()) == {board.tick}
        if all_new and (way := self._follow_tail(board, analysis)):
            analysis.rule = Rule.FOLLOW_TAIL
            return way, "Has not noticed the new food yet: carrying on"
        return super()._choose(board, analysis)
