"""The learned evaluation: its kernel, its inputs and its data files."""

from itertools import pairwise

import msgspec
import numpy as np
import pytest

from tailchase_server.search.hunter.chances import chance_of_winning
from tailchase_server.search.hunter.choices import choose
from tailchase_server.search.hunter.evaluation import estimate, evaluate
from tailchase_server.search.hunter.inputs import INPUT_NAMES, JOINT, MINE, THEIRS
from tailchase_server.search.hunter.moves import advance
from tailchase_server.search.hunter.position import Position
from tailchase_server.search.hunter.state import MY_SIDE, THEIR_SIDE, WAYS
from tailchase_server.search.hunter.weights import Weights, family_of, load_weights, path_of
from tailchase_shared.formats.map_file import with_map
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board
from tests.careless import boards
from tools.train.network import activations

GAMES = [
    (GameSettings("survival"), 2),
    (GameSettings("survival", 100, 100, start_length=300, wrap=True), 8),
    (with_map(GameSettings("survival", food=9), "rooms"), 3),
    (GameSettings("battlesnake", 11, 11), 4),
    (GameSettings("battlesnake-royale", 7, 7, shrink_every=2), 2),
    (GameSettings("battlesnake-constrictor", 7, 7), 3),
]


def evaluated(board, seat):
    position = Position(board)
    load_weights(family_of(board.settings.rules)).install(position.state)
    position.load(board, position.seats_from(board, seat))
    evaluate(position.state, 0)
    return position.record


@pytest.mark.parametrize(("settings", "snakes"), GAMES)
def test_the_kernel_computes_the_network_that_was_trained(settings, snakes):
    weights = load_weights(family_of(settings.rules))
    for board, _ in boards(settings, snakes, games=2):
        record, model = evaluated(board, board.living()[0]), weights.model(len(board.living()) - 1)
        layers = {name: np.array(values) for name, values in model.layers.items()}
        assert record["log_odds"] == pytest.approx(
            activations(layers, record["inputs"])[-1][0], abs=1e-3
        )
        assert np.abs(record["inputs"]).max() < 4


def test_both_sides_of_a_duel_are_measured_alike():
    for board, _ in boards(GameSettings("battlesnake", 11, 11), 2, games=5):
        mine, theirs = evaluated(board, 0), evaluated(board, 1)
        # When both reach food on the same step, each takes its own for the next.
        if mine["mine"]["food_at"] != mine["theirs"]["food_at"]:
            assert mine["inputs"][MINE:THEIRS] == pytest.approx(theirs["inputs"][THEIRS:JOINT])


def test_inputs_have_the_values_that_their_names_say():
    board = make_board([(1, 0), (0, 0)], [(8, 5), (8, 6), (8, 7)], food=[(4, 0)], size=(10, 10))
    inputs = dict(zip(INPUT_NAMES, evaluated(board, 0)["inputs"], strict=True))
    expected = {
        "my first_step": 2 / 4,
        "my walls_beside": 1,
        "their walls_beside": 0,
        "my next_food_far": 3 / 20,
        "their next_food_far": 9 / 20,
        "their foods": 0,
        "next_food": 1,
        "longer": -1,
        "heads_apart": 12 / 20,
        "crowding": 5 / 100,
        "rivals": 0,
    }
    assert {name: inputs[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("food", "share"), [([(4, 5)], 0.25), ([(4, 5), (0, 0)], 1)])
def test_a_line_counts_for_less_beyond_the_meal_that_empties_the_board(food, share):
    board = make_board([(2, 5), (1, 5)], [(17, 1), (17, 0)], food=food, size=(20, 12))
    position, plies = Position(board), 6
    state = position.state
    load_weights("survival").install(state)
    position.load(board, [0, 1])
    for ply in range(plies):
        choose(state, ply, MY_SIDE, int(Direction.RIGHT))
        choose(state, ply, THEIR_SIDE, WAYS + Direction.DOWN)
        advance(state, ply)
    at_meal, at_end = estimate(state, 2), estimate(state, plies)
    assert abs(at_end - at_meal) > 12
    assert evaluate(state, plies) == pytest.approx(at_meal + share * (at_end - at_meal), abs=3)


@pytest.mark.parametrize(("settings", "snakes"), GAMES)
def test_a_higher_score_is_a_better_chance(settings, snakes):
    weights = load_weights(family_of(settings.rules))
    for board, _ in boards(settings, snakes, games=1):
        seat, scores = board.living()[0], range(-2000, 2001, 100)
        chances = [chance_of_winning(weights, board, seat, score) for score in scores]
        assert all(lower < higher for lower, higher in pairwise(chances))


def test_time_counts_only_where_the_snakes_can_last_until_the_limit():
    def when_ahead(size, tick):
        board = make_board([(2, 0), (1, 0), (0, 0)], [(0, 5)], size=size, tick=tick)
        return chance_of_winning(load_weights("survival"), board, 0, 0)

    assert 0.5 < when_ahead((38, 18), 0) < when_ahead((38, 18), 500) < when_ahead((38, 18), 1490)
    assert 0.5 < when_ahead((11, 11), 0) == when_ahead((11, 11), 500) < when_ahead((11, 11), 1490)


def test_weights_for_other_inputs_are_refused():
    stale = path_of("survival").read_bytes().replace(b'"my room"', b'"my space"')
    with pytest.raises(msgspec.ValidationError, match="train them again"):
        msgspec.json.decode(stale, type=Weights)
