"""Puzzles made of a player's own positions."""

from itertools import islice

import pytest

from tailchase_server.bots.safety import open_moves
from tailchase_server.coach.puzzles.best_play import resume
from tailchase_server.coach.puzzles.blunders import puzzle_from
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.puzzle import PLAYER, Goal, Puzzle
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board
from tests.careless import boards
from tests.puzzles import works

UP, RIGHT, DOWN, LEFT = Direction
# It has come up to the top edge, and its body shuts off the 30 cells to the left.
CURTAIN = [
    *((5, y) for y in range(7)),
    *((x, 6) for x in range(4, -1, -1)),
    *((x if y % 2 else 11 - x, y) for y in range(7, 10) for x in range(12)),
]


def verdicts(puzzle):
    play, root = resume(puzzle)
    return {verdict.move: verdict for verdict in play.verdicts(root)}


@pytest.mark.parametrize("rivals", [[], [[(15, 3), (16, 3), (17, 3)]]])
def test_a_pocket_too_deep_to_search_is_a_wrong_move_all_the_same(rivals):
    board = make_board(*rivals, CURTAIN, size=(20, 12))
    found = verdicts(puzzle_from(board.snapshot(), len(rivals)))
    assert [move for move in found if found[move].works] == [RIGHT]
    assert len(found[LEFT].pocket) == 29


def test_a_dead_end_that_seems_to_open_in_time_is_found_by_looking_far_ahead():
    body = [
        *((x, 1) for x in range(13, 2, -1)),
        (3, 2),
        *((x, 3) for x in range(3, 20)),
        *((19, y) for y in (2, 1)),
        *((x, 0) for x in range(19, 3, -1)),
    ]
    found = verdicts(puzzle_from(make_board(body, size=(20, 12)).snapshot(), 0))
    assert [move for move in found if found[move].works] == [DOWN]
    assert len(found[RIGHT].line) > 20


def test_a_pocket_is_no_loss_if_the_game_may_end_first():
    doomed, free = [(3, 0), (2, 0)], [(15, 3), (16, 3), (17, 3), (18, 3)]
    out_of_time = make_board(CURTAIN, free, size=(20, 12), max_ticks=25)
    # This rival is in the pocket, and has no way out either.
    shut_in_too = make_board(CURTAIN, doomed[::-1], size=(20, 12))
    assert puzzle_from(out_of_time.snapshot(), 0) is None
    puzzle = Puzzle(Goal.GET_OUT, shut_in_too.snapshot(), 1, 1, fails_if_sealed=True)
    assert not verdicts(puzzle)[LEFT].pocket


def test_a_crowd_is_thinned_to_the_nearest_rivals():
    rivals = [[(x, 3), (x, 4), (x, 5)] for x in range(30, 0, -4)][1:]
    board = make_board(*rivals, [(2, 1), (2, 0), (1, 0)], size=(38, 18))
    start = puzzle_from(board.snapshot(), 7).start
    assert [board.grid.xy(snake.body[0]) for snake in start.snakes] == [(2, 1), (2, 3), (6, 3)]


def test_a_position_with_nothing_to_find_makes_no_puzzle():
    in_the_open = make_board([(5, 5), (4, 5), (3, 5)])
    cornered = make_board([(0, 0), (0, 1), (1, 1), (1, 0), (2, 0), (3, 0)])
    assert puzzle_from(in_the_open.snapshot(), 0) is None
    assert puzzle_from(make_board([(9, 5), (8, 5), (7, 5)]).snapshot(), 0) is None
    assert puzzle_from(cornered.snapshot(), 0) is None


def test_a_puzzle_agrees_with_the_analysis_that_it_comes_from():
    snapshot = make_board(CURTAIN, size=(20, 12)).snapshot()
    assert puzzle_from(snapshot, 0, works=RIGHT, fails=LEFT)
    assert puzzle_from(snapshot, 0, fails=RIGHT) is None
    assert puzzle_from(snapshot, 0, works=LEFT) is None


@pytest.mark.parametrize(
    "settings",
    [
        GameSettings("race", 6, 6, food=10),
        GameSettings("battlesnake-constrictor", 5, 5),
        GameSettings("battlesnake-royale", 7, 7, shrink_every=1, hazard_damage=40),
    ],
)
def test_other_rules_make_puzzles_whose_wrong_moves_end_badly(settings):
    played = (board for board, _ in boards(settings, 2, games=9))
    positions = (board.snapshot() for board in played if len(open_moves(board, 1)) < 3)
    puzzles = list(islice(filter(None, (puzzle_from(one, 1) for one in positions)), 2))
    assert puzzles
    for puzzle in puzzles:
        for move, verdict in verdicts(puzzle).items():
            assert verdict.works != bool(verdict.pocket or verdict.line[-1].moves[PLAYER] is None)
            if verdict.works:
                assert works(resume(puzzle)[1].board, move, Goal.GET_OUT, min(puzzle.ticks, 4))
