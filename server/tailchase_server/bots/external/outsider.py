"""What Python files and Battlesnake servers have in common."""

from collections.abc import Sequence

from tailchase_server.bots.base import Bot, Decision, Limits
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.names import printable

REASON_WIDTH = 78


class BotError(TailchaseError):
    """Why an outside bot gave no move. The last line is the gist."""


class Outsider(Bot):
    def __init__(self, board: Board, seat: int, seed: int, timeout_ms: int) -> None:
        super().__init__(board, seat, seed)
        self._timeout = timeout_ms / 1000

    def fallback_path(self, board: Board, decision: Decision) -> Sequence[Cell]:
        """A late move continues straight, whatever was planned."""
        return ()

    def _allowance(self, limits: Limits) -> float:
        """The seconds it has for this move."""
        return self._timeout if limits.seconds is None else min(self._timeout, limits.seconds)


def one_line(text: str) -> str:
    """Someone else's text, made fit to be a decision's reason."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= REASON_WIDTH else line[: REASON_WIDTH - 1] + "…"


def stand_in(move: Direction, error: BotError) -> Decision:
    lines = [printable(line.expandtabs()) for line in str(error).rstrip().split("\n")]
    return Decision(move, one_line(f"Failed: {lines[-1]}"), fault="\n".join(lines))


def too_late(seconds: float) -> BotError:
    return BotError(f"No move within {seconds * 1000:.0f} ms.")
