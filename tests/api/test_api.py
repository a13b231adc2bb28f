from dataclasses import replace

import pytest

import tailchase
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
