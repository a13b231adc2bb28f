"""The solver and its shortcuts, against brute force on positions from careless play."""

import subprocess
import sys
from collections import Counter

import pytest

from tailchase_server.coach.puzzles.best_play import resume
from tailchase_server.coach.puzzles.solver import OutOfBudgetError, Solver
from tailchase_server.coach.puzzles.space import has_sure_path
from tailchase_server.coach.puzzles.tree import Node
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.puzzle import PLAYER, Goal, Puzzle
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board
from tests.careless import boards
from tests.puzzles import EDGE, TRAP_IN_2, holds, moves_of, works

UP, RIGHT, DOWN, LEFT = Direction


@pytest.mark.parametrize(
    ("settings", "snakes", "ticks"),
    [
        (GameSettings("survival", 6, 6, food=6), 2, 3),
        (GameSettings("survival", 6, 6, start_length=1, food=4, max_ticks=9), 2, 3),
        (GameSettings("survival", 5, 5, food=8, wrap=True), 2, 3),
        (GameSettings("survival", 4, 4, food=8), 1, 6),
        (GameSettings("race", 6, 6, food=10), 2, 3),
        (GameSettings("battlesnake", 5, 5, food=5), 2, 3),
        (GameSettings("battlesnake-constrictor", 5, 5), 2, 4),
        (GameSettings("battlesnake-royale", 7, 7, shrink_every=1, hazard_damage=40), 2, 3),
        (GameSettings("battlesnake", 5, 5, food=5), 3, 2),
    ],
)
def test_the_solver_agrees_with_brute_force(settings, snakes, ticks):
    seen = Counter()
    for board, _ in boards(settings, snakes, games=4, ticks_apart=2):
        goals = (Goal if snakes == 2 else [Goal.GET_OUT]) if board.snakes[PLAYER].alive else []
        for goal in goals:
            found = set(Solver(goal).working_moves(Node(board), ticks))
            for move in moves_of(board, PLAYER):
                assert (move in found) == works(board, move, goal, ticks), (board.snapshot(), goal)
                seen[move in found] += 1
    assert seen[True] and seen[False]


def test_a_snake_that_is_sealed_in_crashes_once_its_pocket_is_used_up():
    checked = 0
    for board, _ in boards(GameSettings("survival", 5, 5, food=12), 1, games=60, ticks_apart=1):
        if cells := Solver(Goal.GET_OUT, unsealed_until=1).fatal_pocket(Node(board, depth=1)):
            assert not holds(board, Goal.GET_OUT, len(cells) + 1), board.snapshot()
            checked += 1
    assert checked


def test_a_path_is_not_sure_behind_a_tail_that_a_meal_can_stop():
    player, rival = [(0, 0), (0, 1), (0, 2)], [(3, 1), (2, 1), (2, 0), (1, 0)]
    assert has_sure_path(make_board(player, rival), PLAYER, 1)
    assert not has_sure_path(make_board(player, rival, food=[(4, 1)]), PLAYER, 1)


def test_judging_loads_no_compiler():
    modules = "tailchase_server.cli.coach, tailchase_server.coach.puzzles.best_play"
    program = f"import sys, {modules}; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_budget_ends_a_search():
    with pytest.raises(OutOfBudgetError):
        Solver(Goal.TRAP, budget=3).holds(Node(EDGE), 6)


def test_a_slower_trap_is_refuted_by_a_rival_that_outlives_the_moves():
    play, root = resume(TRAP_IN_2)
    best, *wrong = play.verdicts(root)
    assert (best.move, best.works, best.line[-1].outcome.winner) == (UP, True, PLAYER)
    # It goes on to the last free cell, and does not crash sooner than it must.
    assert [diff.moves[1] for diff in best.line] == [RIGHT, None]
    for verdict in wrong:
        assert not verdict.works
        assert [diff.deaths for diff in verdict.line] == [(), ()]


def test_every_move_that_works_is_accepted_and_the_quickest_comes_first():
    play, root = resume(Puzzle(Goal.TRAP, EDGE.snapshot(), moves=3, ticks=3))
    found = [(one.move, one.works, len(one.line)) for one in play.verdicts(root)]
    assert found == [(UP, True, 2), (RIGHT, True, 3), (DOWN, False, 3)]
