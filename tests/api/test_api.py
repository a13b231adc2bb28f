import copy
import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import permutations

import pytest

import tailchase
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Direction
from tests.boards import make_board

ME = [(1, 1), (1, 2), (1, 3)]
RIVAL = [(3, 1), (3, 0), (4, 0)]


def view(*bodies, **more):
    board = tailchase.Board(make_board(*bodies, size=(5, 4), **more), 0, 0.5)
    return board, board.snakes[0]


def test_what_a_bot_sees():
    board, me = view(ME, RIVAL, food=[(4, 3)], walls=(0,))
    assert str(board) == "# . . r r\n. Y . R .\n. y . . .\n. y . . *"
    assert (me.head, me.tail.y, me.length, me.heading, me.health) == ((1, 1), 3, 3, "up", None)
    assert [rival.body for rival in board.rivals] == [tuple(RIVAL)]
    assert board.safe_moves(me) == {"up": (1, 0), "right": (2, 1), "left": (0, 1)}
    assert board.contested(me) == {(2, 1), (4, 1), (3, 2), (3, 0)}
    assert board.neighbours((1, 0)) == {"right": (2, 0), "down": (1, 1)}
    assert [board.is_free(at) for at in [(2, 2), (0, 0), (1, 2), (5, 0)]] == [True] + [False] * 3


def test_paths_go_round_bodies_and_may_end_on_a_tail():
    board, me = view(ME, RIVAL)
    assert board.path(me.head, [(4, 1)]) == [(2, 1), (2, 2), (3, 2), (4, 2), (4, 1)]
    assert board.path(me.head, [me.tail], avoid=[(2, 1)]) == [(0, 1), (0, 2), (0, 3), (1, 3)]
    assert board.path(me.head, [(4, 1)], avoid=[(2, 1)]) == []
    assert board.path(me.head, []) == board.path(me.head, [me.head]) == []


def test_a_path_never_leads_into_a_body():
    board, me = view([(1, 1), (1, 2), (2, 2), (2, 1), (2, 1)], rules="battlesnake")
    assert board.path(me.head, [(1, 2)]) == []
    assert board.path(me.head, [me.tail]) == [(1, 0), (2, 0), (2, 1)]


def test_a_flood_stops_at_bodies_and_at_what_is_avoided():
    board, _ = view(ME, RIVAL)
    assert len(board.flood((0, 0))) == 14
    assert board.flood((0, 3), avoid=[(0, 1)]) == {(0, 3), (0, 2)}


def test_rivals_are_no_obstacle_in_a_race_and_wrapped_edges_join():
    board, me = view(ME, RIVAL, rules="race", wrap=True)
    assert board.path(me.head, [(4, 1)]) == [(0, 1), (4, 1)]
    assert (board.direction((0, 1), (4, 1)), board.distance((0, 0), (4, 3))) == ("left", 2)
    assert board.is_free((3, 1))


def test_an_altered_snake_is_judged_where_it_was_put():
    board, me = view(ME, RIVAL, walls=(0,))
    moved = replace(me, body=((2, 1), *me.body[:-1]))
    assert board.safe_moves(moved) == {"up": (2, 0), "down": (2, 2)}
    assert board.contested(replace(me, body=((2, 1), *me.body))) == set()
    assert board.safe_moves(me) == {"up": (1, 0), "right": (2, 1), "left": (0, 1)}
    for wrong in ({"body": ((5, 0),)}, {"body": ((0, 0),)}, {"body": ()}, {"seat": 2}):
        with pytest.raises(ValueError, match=r"not on the board|needs a body|no seat"):
            board.safe_moves(replace(me, **wrong))


def test_mistakes_are_explained():
    board, me = view(ME)
    with pytest.raises(TypeError, match="several in a list"):
        board.path(me.head, me.tail)
    with pytest.raises(ValueError, match="No single move"):
        board.direction(me.head, me.tail)
    with pytest.raises(TypeError, match="0 is not a snake"):
        board.safe_moves(0)


def test_directions_and_points_do_their_own_arithmetic():
    up = tailchase.Direction.UP
    assert [way.opposite for way in tailchase.Direction] == ["down", "left", "up", "right"]
    assert [way.step for way in tailchase.Direction] == [(0, -1), (1, 0), (0, 1), (-1, 0)]
    assert tailchase.Point(0, 0).moved(up).moved("Right") == (1, -1)
    with pytest.raises(ValueError, match="'north' is not a move"):
        tailchase.Point(0, 0).moved("north")


def test_a_board_keeps_its_tick_while_the_game_goes_on():
    engine = make_board(ME)
    board = tailchase.Board(engine, 0, 0.5)
    engine.apply(Diff((Direction.UP,)))
    assert (board.tick, board.me.body) == (0, tuple(ME))


def test_another_seat_sees_the_same_position_as_its_own():
    board, me = view(ME, RIVAL)
    theirs = board.seen_from(1)
    assert (theirs.seat, theirs.me, theirs.rivals) == (1, board.snake(1), (me,))
    assert str(theirs) == str(board).translate(str.maketrans("YyRr", "RrYy"))
    assert theirs.step({}) == board.step({}).seen_from(1) != board.step({})
    for ask in (board.seen_from, board.snake):
        with pytest.raises(ValueError, match="no seat 2"):
            ask(2)


def test_a_position_is_one_key_however_it_was_reached():
    board = tailchase.Board.build((5, 5), [[(1, 1)]], food=[(4, 4), (0, 4)])
    one = board.step({0: "right"}).step({0: "down"}).step({0: "down"})
    other = board.step({0: "down"}).step({0: "right"}).step({0: "down"})
    other.seconds = 9
    assert {one: "seen"}[other] == "seen"
    changes = [{}, {"food": [(0, 0)]}, {"walls": [(0, 0)]}, {"hazards": [(0, 0)]}, {"tick": 1}]
    changes += [{"wrap": True}, {"rules": "race"}, {"scores": [1]}]
    assert len({tailchase.Board.build((5, 5), [ME], **change) for change in changes * 2}) == 8


def test_a_board_can_be_stepped_in_another_process():
    board = tailchase.Board.build((5, 5), [ME, RIVAL], walls=[(2, 1)]).seen_from(1)
    code = (
        "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer).step({}), sys.stdout.buffer)"
    )
    sent = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(board))
    assert pickle.loads(sent) in {board.step({})}


def test_a_bot_may_change_its_own_copy_of_a_board():
    board, me = view(ME, RIVAL, food=[(4, 3)])
    changed = copy.deepcopy(board)
    changed.food, changed.snakes, changed.me = frozenset(), changed.snakes[::-1], "mine"
    again = copy.copy(changed)
    assert (again.food, again.me, board.food) == (set(), "mine", {(4, 3)})
    assert again.safe_moves(again.snakes[1]) == board.safe_moves(me)
    assert len({board, copy.copy(board), changed}) == 2


def test_altering_one_attribute_leaves_the_others_as_the_game_gave_them():
    board, me = view(ME, RIVAL)
    board.snakes = (me,)
    assert [rival.seat for rival in board.rivals] == [1]
    assert vars(board).keys() >= {"width", "rules", "tick", "food", "hazards", "walls"}


def test_food_comes_in_the_first_releases_order_so_that_a_seed_repeats_a_bots_ties():
    for food in permutations([(0, 0), (2, 0), (4, 1), (0, 3), (4, 3)], 4):
        board, _ = view(ME, food=food)
        assert list(board.food) == list(frozenset(food))


def test_a_table_that_a_bot_pickled_with_the_first_release_loads():
    stored = (
        b"(dccopy_reg\n_reconstructor\n(ctailchase._api\nPoint\nc__builtin__\ntuple\n(I1\nI2\nttR"
        b"ctailchase._api\nDirection\n(Vup\ntRs."
    )
    [(point, way)] = pickle.loads(stored).items()
    assert (point.y, way.name) == (2, "UP")


def test_every_method_works_after_your_death():
    board, me = view(ME, RIVAL, walls=(1,))
    lost = board.step({0: "up", 1: "down"})
    assert (lost.over, lost.winner, lost.me, lost.snakes) == (True, 1, None, lost.rivals)
    assert lost.path(me.head, [me.tail]) == [(1, 2), (1, 3)]
    assert len(lost.flood(me.head)) == 16
    assert lost.is_free(me.head)
    assert lost.safe_moves(lost.snake(1)) == {"right": (4, 2), "down": (3, 3), "left": (2, 2)}
    assert lost.contested(lost.snake(1)) == set()
    assert (
        repr(lost) == "<Board: survival on 5x4; tick 1; snake 1 at (3, 2), length 3; snake 1 won>"
    )
    with pytest.raises(TypeError, match="once its snake has died"):
        lost.safe_moves(lost.me)
