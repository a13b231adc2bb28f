"""Who came first in a game. Rooms and the arena both score by this."""

from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff, Ending


def points(board: Board, last: Diff) -> list[float]:
    """What each seat takes from a game that ended with the diff `last`.

    The winner takes 1. In a draw, only the snakes that tied for first place share it.
    """
    first = _first_place(board, last)
    return [1 / len(first) if seat in first else 0.0 for seat in range(len(board.snakes))]


def _first_place(board: Board, last: Diff) -> list[int]:
    assert last.outcome is not None
    if last.outcome.winner is not None:
        return [last.outcome.winner]
    if len(board.snakes) == 1:
        return []
    if not (living := board.living()):
        return [death.seat for death in last.deaths]
    by_score = last.outcome.ending is Ending.TARGET
    marks = [snake.score if by_score else snake.length for snake in board.snakes]
    best = max(marks[seat] for seat in living)
    return [seat for seat in living if marks[seat] == best]
