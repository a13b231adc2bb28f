import re

import numpy as np
import pytest

from tailchase import Board, Snake

ME = [(1, 1), (1, 2), (1, 3)]
RIVAL = [(3, 1), (4, 1)]
HUNGRY = {"rules": "battlesnake"}


def test_a_board_holds_what_it_was_given():
    board = Board.build(
        (6, 4),
        [ME, None, [*RIVAL, (4, 1)]],
        food=[(0, 0)],
        walls=[(5, 3)],
        hazards=[(2, 2), (2, 2), (0, 0), (2, 1)],
        health=[7, 0, 100],
        scores=[1, 2, 3],
        rules="battlesnake-wrapped",
        tick=40,
        hazard_damage=20,
    )
    assert board.snakes == (
        Snake(0, tuple(ME), "up", 1, 7),
        Snake(2, (*RIVAL, (4, 1)), "left", 3, 100),
    )
    assert (board.width, board.height, board.wraps, board.tick) == (6, 4, True, 40)
    assert (board.food, board.walls) == ({(0, 0)}, {(5, 3)})
    assert (board.hazards, board.hazard_damage) == ({(2, 2), (0, 0), (2, 1)}, 20)
    assert [board.damage(at) for at in [(2, 1), (2, 2), (0, 0), (3, 3)]] == [20, 40, 0, 0]
    assert (board.seat, board.seconds, board.over, board.winner) == (0, 0.5, False, None)


def test_hazards_do_nothing_under_rules_without_health():
    board = Board.build((5, 5), [ME], hazards=[(1, 0)])
    assert (board.hazard_damage, board.damage((1, 0)), board.step({}).me.health) == (0, 0, None)


def test_lists_generators_and_numpy_integers_will_do():
    loose = Board.build(
        [np.int64(5), 5],
        ([[np.int8(x), y] for x, y in body] for body in (ME, RIVAL)),
        food=iter([(0, 0), (0, 0)]),
        health=np.array([5, 6]),
        **HUNGRY,
    )
    assert loose == Board.build((5, 5), [ME, RIVAL], food={(0, 0)}, health=(5, 6), **HUNGRY)
    assert type(loose.me.health) is int


@pytest.mark.parametrize(
    ("snakes", "options", "message"),
    [
        ([[(4, 1), (5, 1)]], {}, "Snake 0's body at (5, 1) is off the board"),
        ([ME, [(3, 1), (4, 2)]], {}, "Snake 1 is broken: (3, 1) and (4, 2) do not touch"),
        ([[(0, 1), (4, 1)]], {}, "(0, 1) and (4, 1) do not touch"),
        ([[*ME, (1, 3)]], {}, "Snake 0 lies on (1, 3) twice"),
        ([[(1, 1), *ME]], HUNGRY, "Snake 0 lies on (1, 1) twice"),
        ([[*ME, (1, 2), (1, 2)]], HUNGRY, "Snake 0 lies on (1, 2) twice"),
        ([ME, [(2, 2), (1, 2)]], {}, "Snakes 0 and 1 both lie on (1, 2)"),
        ([ME, []], {}, "Snake 1 has no body"),
        ([ME], {"food": [(1, 3)]}, "Food at (1, 3) is under snake 0"),
        ([ME], {"food": [(-1, 0)]}, "Food at (-1, 0) is off the board"),
        ([ME], {"walls": [(0, 5)]}, "A wall at (0, 5) is off the board"),
        ([ME], {"walls": [(1, 2)]}, "Snake 0's body at (1, 2) is on a wall"),
        ([ME], {"walls": [(0, 0)], "hazards": [(0, 0)]}, "A hazard at (0, 0) is on a wall"),
        ([ME], {"health": [50]}, "no health under survival"),
        ([ME, RIVAL], {"health": [50], **HUNGRY}, "one health for each snake: 2, not 1"),
        ([ME, RIVAL], {"health": [50, 0], **HUNGRY}, "Snake 1's health must be from 1 to 100"),
        ([ME], {"scores": [-1]}, "Snake 0's score must be from 0"),
        ([ME], {"rules": "royale"}, "no rules called 'royale'"),
        ([ME, RIVAL], {"tick": 1501}, "ends on tick 1500"),
        ([], {}, "from 1 to 8, not 0"),
        ([None], {}, "needs a living snake"),
        ([ME], {"size": (10**9, 5)}, "from 4x4 to 100x100"),
    ],
)
def test_an_impossible_position_is_refused_with_its_place(snakes, options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        Board.build(**{"size": (5, 5), "snakes": snakes, **options})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"size": 11}, "Give (width, height)"),
        ({"snakes": ME}, "Give a list of bodies"),
        ({"snakes": {0: ME}}, "Give a list of bodies"),
        ({"food": (0, 0)}, "several in a list"),
        ({"food": [(0.5, 0)]}, "is not a point"),
        ({"health": 50}, "in a list"),
        ({"health": {0: 50}}, "in a list"),
        ({"health": [50.0]}, "whole number"),
    ],
)
def test_an_argument_of_the_wrong_shape_is_explained(arguments, message):
    with pytest.raises(TypeError, match=re.escape(message)):
        Board.build(**{"size": (5, 5), "snakes": [ME], **HUNGRY, **arguments})


def test_snakes_may_cross_in_a_race_and_an_edge_that_wraps():
    board = Board.build((5, 5), [ME, [(1, 2), (0, 2), (4, 2)]], rules="race", wrap=True)
    assert board.step({}).snake(1).body == ((2, 2), (1, 2), (0, 2))


@pytest.mark.parametrize(
    ("snakes", "options", "winner"),
    [
        ([None, RIVAL], {}, 1),
        ([ME, RIVAL], {"tick": 1500}, 0),
        ([ME, RIVAL], {"rules": "race", "scores": [6, 6]}, None),
    ],
)
def test_a_game_may_be_built_already_over(snakes, options, winner):
    board = Board.build((5, 5), snakes, **options)
    assert (board.over, board.winner) == (True, winner)
