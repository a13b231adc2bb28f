"""Bots of graded strength, for bench/ladder.py."""

from random import Random
from types import SimpleNamespace

from tailchase_server.bots.base import Decision
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.classic import Classic
from tailchase_server.bots.safety import survivable_moves

COUNT = 30
_MOST_LAPSES = 0.75


class Lapsing(Classic):
    """`classic`, but on a share of the ticks it makes any move that does not kill it at once."""

    share = 0.0

    def __init__(self, board, seat, seed):
        super().__init__(board, seat, seed)
        self._luck = Random(seed)

    def decide(self, board, limits):
        if self._luck.random() < self.share and (moves := survivable_moves(board, self.seat)):
            return Decision(self._luck.choice(moves)[0], "A lapse")
        return super().decide(board, limits)


_SHARES = {f"bot{n + 1:02}": _MOST_LAPSES * n / (COUNT - 1) for n in range(COUNT)}
CLASSES = SimpleNamespace(
    **{name: type(name, (Lapsing,), {"share": share}) for name, share in _SHARES.items()}
)
# Strongest first.
KINDS = [BotKind(name, "", f"{__name__}:CLASSES.{name}") for name in _SHARES]
