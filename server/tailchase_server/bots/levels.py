"""The levels between Normal and Brutal. Each chooses the same move however little time it gets."""

from random import Random

from tailchase_server.bots.base import Decision, Limits
from tailchase_server.bots.hunter.bot import Hunter
from tailchase_server.bots.normal import Normal
from tailchase_shared.game.board import Board
from tailchase_shared.protocol.reasoning import Insight

LAPSE = "A lapse: not looking ahead this time, and moving as Normal would"


class _Level(Hunter):
    """The hunter within limits of its own, whichever it is given. All its work is its floor."""

    own_limits = Limits(floor=True)

    def decide(self, board: Board, limits: Limits) -> Decision:
        decision = super().decide(board, self.own_limits)
        self.floor_share = 1.0
        return decision


class Hard(_Level):
    """The hunter, searching exactly one move ahead."""

    max_depth = 1


class _Lapsing(Hard):
    """Hard, but Normal on a share of the ticks. The seed and the tick alone decide which."""

    lapse_share: float

    def __init__(self, board: Board, seat: int, seed: int) -> None:
        super().__init__(board, seat, seed)
        self._normal, self._seed = Normal(board, seat, seed), seed

    def decide(self, board: Board, limits: Limits) -> Decision:
        if (normal := self._lapsed_into(board)) is not None:
            return normal.decide(board, limits)._replace(reason=LAPSE)
        return super().decide(board, limits)

    def explain(self, board: Board) -> Insight:
        normal = self._lapsed_into(board)
        return super().explain(board) if normal is None else normal.explain(board)

    def _lapsed_into(self, board: Board) -> Normal | None:
        if Random(f"{self._seed} {board.tick}").random() < self.lapse_share:
            return self._normal
        return None


class Tricky(_Lapsing):
    """Hard with many lapses."""

    lapse_share = 0.7


class Tough(_Lapsing):
    """Hard with a few lapses."""

    lapse_share = 0.4


class Fierce(_Level):
    """The hunter on a small budget of nodes, which depends only on the board's size."""

    # Of Brutal's floor, so that Brutal searches further even on a busy server.
    budget_share = 0.12

    def __init__(self, board: Board, seat: int, seed: int) -> None:
        super().__init__(board, seat, seed)
        self.floor_nodes = max(1, round(self.floor_nodes * self.budget_share))
        self.own_limits = Limits(nodes=self.floor_nodes, floor=True)
