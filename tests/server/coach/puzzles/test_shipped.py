"""The shipped puzzles. PUZZLE_SAMPLE=1000 checks every proof, and not only a sample."""

import os
from collections import Counter
from random import Random

import pytest

from tailchase_client.model.terminal import Scale, TerminalSize, choose_scale
from tailchase_client.storage.puzzle_library import SHIPPED
from tailchase_server.coach.puzzles.best_play import resume
from tailchase_server.coach.puzzles.grading import choices, grade
from tailchase_shared.formats.puzzle_set import encode_puzzles
from tailchase_shared.game.puzzle import PLAYER, Goal, Grade
from tests.puzzles import after_replies, holds, moves_of, shipped, works
from tools.puzzles.variety import likenesses

PUZZLES = shipped()
SAMPLE = Random(0).sample(PUZZLES, min(len(PUZZLES), int(os.environ.get("PUZZLE_SAMPLE", 8))))


def position(board):
    return [(snake.body, snake.health, snake.alive) for snake in board.snakes], set(board.food)


def check_line(puzzle, board, verdict):
    """It keeps to the rules, and ends as the verdict says."""
    board, move = board.copy(), verdict.move
    for index, diff in enumerate(verdict.line):
        moves = moves_of(board, PLAYER) if index else [move]
        possible = [position(after) for move in moves for after in after_replies(board, move)]
        board.apply(diff)
        assert position(board) in possible
    reached = board.living() == [PLAYER] if puzzle.goal is Goal.TRAP else PLAYER in board.living()
    assert reached == verdict.works


def check_from(puzzle, played):
    """Every move is judged rightly, in every position that accepted moves lead to."""
    play, node = resume(puzzle, played)
    board, ticks = node.board, puzzle.ticks - len(played)
    verdicts = play.verdicts(node)
    assert verdicts[0].works
    assert sorted(verdict.move for verdict in verdicts) == moves_of(board, PLAYER)
    for verdict in verdicts:
        assert verdict.works == works(board, verdict.move, puzzle.goal, ticks)
        check_line(puzzle, board, verdict)
        if verdict.works and len(verdict.line) > 1:
            check_from(puzzle, (*played, verdict.line[0]))


@pytest.mark.parametrize("solved", SAMPLE, ids=lambda solved: solved.id)
def test_a_proof_stands_up_to_brute_force(solved):
    puzzle = solved.puzzle
    check_from(puzzle, ())
    play, root = resume(puzzle)
    best, *others = play.verdicts(root)
    assert tuple(diff.moves[PLAYER] for diff in best.line) == solved.solution
    assert not any(verdict.works for verdict in others)
    assert grade(choices(play, root)) is puzzle.grade
    if puzzle.goal is Goal.TRAP:
        # No quicker trap exists, and the rival held out for as long as it could.
        assert not holds(root.board, Goal.TRAP, puzzle.moves - 1)


def test_there_are_plenty_of_each_goal_and_grade_and_no_two_alike():
    counts = Counter((one.puzzle.goal, one.puzzle.grade) for one in PUZZLES)
    assert min(counts[goal, grade] for goal in Goal for grade in Grade) >= 25
    keys = [key for one in PUZZLES for key in (one.id, *likenesses(one))]
    assert len(set(keys)) == len(keys)


def test_each_fits_an_ordinary_terminal_with_its_shapes_intact():
    scales = {choose_scale(one.puzzle.start.settings, TerminalSize(80, 24)) for one in PUZZLES}
    assert Scale.HALF not in scales


def test_reading_and_writing_the_file_changes_nothing():
    assert encode_puzzles(PUZZLES).splitlines() == SHIPPED.read_bytes().splitlines()
