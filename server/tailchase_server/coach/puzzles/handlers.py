"""The coach's answers about puzzles."""

from collections.abc import Iterator

from tailchase_server.coach.puzzles.best_play import resume
from tailchase_server.coach.puzzles.blunders import puzzle_from
from tailchase_shared.errors import BoardError
from tailchase_shared.game.board import Board
from tailchase_shared.protocol.coach.puzzles import JudgeMoves, MadePuzzle, MakePuzzle, Verdicts


def judge_moves(request: JudgeMoves) -> Iterator[Verdicts]:
    play, node = resume(request.puzzle, request.played)
    yield Verdicts(tuple(play.verdicts(node)))


def make_puzzle(request: MakePuzzle) -> Iterator[MadePuzzle]:
    board = Board(request.snapshot)
    if board.outcome is not None or request.seat not in board.living():
        raise BoardError("That snake has no move to make.")
    yield MadePuzzle(puzzle_from(request.snapshot, request.seat))
