from collections import Counter
from itertools import permutations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tailchase_server.bots.safety import open_moves
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Ending, Outcome
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board

UP, RIGHT, DOWN, LEFT = DIRECTIONS


def play(board, *moves, seed=0):
    diff = rule_set(board.settings.rules).step(board, moves, Random(seed))
    board.apply(diff)
    return diff


def causes(board):
    return [snake.death and snake.death.cause for snake in board.snakes]


def row(y, *xs):
    return [(x, y) for x in xs]


COIL = [(1, 1), (1, 2), (2, 2), (2, 1)]
FAR = [(9, 9)]
# Bodies, moves, food, and each snake's cause of death under survival.
COLLISIONS = {
    "wall": ([row(0, 2, 1)], [UP], FAR, [Cause.WALL]),
    "own tail leaves": ([COIL], [RIGHT], FAR, [None]),
    "own body": ([[*COIL, (3, 1)]], [RIGHT], FAR, [Cause.SELF]),
    "equals meet": ([row(0, 2, 1), row(0, 4, 5)], [RIGHT, LEFT], FAR, [Cause.HEAD_ON] * 2),
    "equals swap": ([row(0, 2, 1), row(0, 3, 4)], [RIGHT, LEFT], FAR, [Cause.HEAD_ON] * 2),
    "single cells swap": ([row(0, 2), row(0, 3)], [RIGHT, LEFT], FAR, [Cause.HEAD_ON] * 2),
    "longer meets": ([row(0, 2, 1, 0), row(0, 4, 5)], [RIGHT, LEFT], FAR, [None, Cause.HEAD_ON]),
    "longer swaps": ([row(0, 2, 1, 0), row(0, 3, 4)], [RIGHT, LEFT], FAR, [None, Cause.HEAD_ON]),
    "rival's tail leaves": ([row(0, 2, 1), row(0, 4, 3)], [RIGHT, RIGHT], FAR, [None, None]),
    "rival eats": ([row(0, 2, 1), row(0, 4, 3)], [RIGHT, RIGHT], [(5, 0)], [Cause.BODY, None]),
    "dying body kills": (
        [row(1, 3, 2, 1, 0), row(0, 4, 3, 2)],
        [UP, UP],
        FAR,
        [Cause.BODY, Cause.WALL],
    ),
    "player left": ([row(0, 2, 1), row(5, 2, 1)], [None, RIGHT], FAR, [Cause.LEFT, None]),
}


@pytest.mark.parametrize("case", COLLISIONS)
def test_collisions_in_every_seat_order(case):
    bodies, moves, food, expected = COLLISIONS[case]
    for order in permutations(range(len(bodies))):
        board = make_board(*(bodies[i] for i in order), food=food)
        play(board, *(moves[i] for i in order))
        assert causes(board) == [expected[i] for i in order]


def test_a_snake_grows_on_the_move_that_eats():
    board = make_board(row(0, 2, 1), food=[(3, 0)])
    play(board, RIGHT)
    assert (list(board.snakes[0].body), board.snakes[0].score) == ([3, 2, 1], 1)


def test_reversal_is_ignored_from_length_two():
    assert play(make_board(row(0, 2, 1), food=FAR), LEFT).moves == (RIGHT,)
    assert play(make_board(row(0, 2), food=FAR), LEFT).moves == (LEFT,)


def test_food_eaten_while_dying_scores_nothing_and_the_match_is_a_draw():
    board = make_board(row(0, 2, 1), row(0, 4, 5), food=[(3, 0)])
    play(board, RIGHT, LEFT)
    assert [snake.score for snake in board.snakes] == [0, 0]
    assert board.outcome == Outcome(Ending.ALL_DIED)


def test_the_last_food_wins_on_that_tick():
    path = [(x if y % 2 == 0 else 3 - x, y) for y in range(4) for x in range(4)]
    board = make_board(path[-2::-1], food=[path[-1]], size=(4, 4))
    play(board, LEFT)
    assert (board.outcome, board.food) == (Outcome(Ending.FILLED, 0), {})


def test_food_waits_for_a_free_cell():
    top, bottom = row(0, 0, 1, 2, 3) + row(1, 3, 2, 1), row(2, 0, 1, 2, 3) + row(3, 3, 2, 1, 0)
    board = make_board(top, bottom, food=[(0, 1)], size=(4, 4))
    play(board, DOWN, DOWN)
    assert (board.food, board.outcome) == ({}, None)
    play(board, RIGHT, DOWN)
    assert len(board.food) == 1


def test_food_is_uniform_over_free_cells():
    landed = Counter()
    for seed in range(2600):
        board = make_board(row(0, 1, 0), food=[(2, 0)], size=(4, 4))
        landed.update(play(board, RIGHT, seed=seed).food_new)
    assert set(landed) == set(range(3, 16))
    assert all(150 < count < 250 for count in landed.values())


def test_racers_pass_through_each_other_and_share_a_food():
    board = make_board(row(0, 2, 1), row(0, 4, 5), food=[(3, 0)], rules="race")
    play(board, RIGHT, LEFT)
    play(board, RIGHT, LEFT)
    assert causes(board) == [None, None]
    assert min(snake.score for snake in board.snakes) == 1


@pytest.mark.parametrize(
    ("size", "scores", "winner"),
    [((10, 10), (19, 3), 0), ((10, 10), (19, 19), None), ((6, 4), (0, 5), 1)],
)
def test_race_ends_at_its_target(size, scores, winner):
    board = make_board(
        row(0, 2, 1), row(0, 4, 5), food=[(3, 0)], rules="race", scores=scores, size=size
    )
    assert play(board, RIGHT, LEFT).outcome == Outcome(Ending.TARGET, winner)


@pytest.mark.parametrize(("second", "winner"), [(row(5, 2, 1), None), (row(5, 2, 1, 0), 1)])
def test_the_longest_wins_when_time_runs_out(second, winner):
    board = make_board(row(0, 2, 1), second, food=FAR, max_ticks=2)
    assert play(board, RIGHT, RIGHT).outcome is None
    assert play(board, RIGHT, RIGHT).outcome == Outcome(Ending.TIME, winner)


@pytest.mark.parametrize(("snakes", "moved_on"), [(2, [40]), (1, [])])
def test_uneaten_food_moves_only_among_rivals(snakes, moved_on):
    board = make_board(*[row(0, 0), row(0, 5)][:snakes], food=FAR)
    ticks = [n for n in range(1, 45) if play(board, *[(LEFT, RIGHT)[n % 2]] * snakes).food_gone]
    assert ticks == moved_on


@pytest.mark.parametrize(("bots_only", "outcome"), [(True, Outcome(Ending.STALLED)), (False, None)])
def test_only_a_bot_stalls(bots_only, outcome):
    game = Game(GameSettings(width=6, height=6, start_length=1), 1, 0, bots_only=bots_only)
    move = next(m for m, cell in open_moves(game.board, 0) if cell not in game.board.food)
    for tick in range(360):
        game.advance([move.opposite if tick % 2 else move])
    assert game.board.outcome == outcome


games = st.tuples(
    st.builds(
        GameSettings,
        rules=st.sampled_from(["survival", "race"]),
        width=st.integers(6, 9),
        height=st.integers(6, 9),
        start_length=st.integers(1, 4),
        food=st.integers(1, 12),
        max_ticks=st.just(80),
        wrap=st.booleans(),
    ),
    st.integers(1, 4),
    st.integers(0, 2**32),
)


def wander(board, rng):
    """Mostly careful moves, so that games last and snakes meet."""
    options = [[move for move, _ in open_moves(board, seat)] for seat in range(len(board.snakes))]
    return [rng.choice(moves if moves and rng.random() < 0.97 else DIRECTIONS) for moves in options]


@given(games)
def test_invariants_hold_and_a_copy_follows_by_diffs(case):
    settings, snakes, seed = case
    game, rng = Game(settings, snakes, seed), Random(seed)
    board, copy = game.board, Board(game.board.snapshot())
    while board.outcome is None and board.tick < 120:
        copy.apply(game.advance(wander(board, rng)))
        assert copy.snapshot() == board.snapshot()
        assert Board(board.snapshot()).covered == board.covered
        cells = [cell for seat in board.living() for cell in board.snakes[seat].body]
        assert settings.rules == "race" or len(cells) == len(set(cells))
        assert board.food.keys().isdisjoint(cells)
        assert len(board.food) == min(settings.food, board.grid.playable - len(set(cells)))
        assert all(s.length == settings.start_length + s.score for s in board.snakes)


@given(games)
def test_seat_order_never_matters(case):
    settings, snakes, seed = case
    board, rng = Game(settings, snakes, seed).board, Random(seed)
    while board.outcome is None and board.tick < 120:
        moves, before = wander(board, rng), board.snapshot()
        flipped = Board(replace(before, snakes=before.snakes[::-1]))
        play(board, *moves)
        play(flipped, *moves[::-1])
        assert causes(flipped)[::-1] == causes(board)
        assert [s.body for s in flipped.snakes[::-1]] == [s.body for s in board.snakes]
        assert (flipped.outcome is None) == (board.outcome is None)
