"""Training the hunter's evaluation, on a scale that takes seconds."""

from itertools import count

import numpy as np
import pytest

from tailchase_server.search.hunter.inputs import INPUTS
from tailchase_server.search.hunter.weights import Goal, family_of, load_weights
from tailchase_shared.game.rules import check_playable
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board
from tools.train import calibration, network
from tools.train.__main__ import calibrate, train
from tools.train.families import FAMILIES, Family, Series, Setup
from tools.train.self_play import Samples, Tick, Verdict, labelled, points

SMALL = Setup(GameSettings("battlesnake-constrictor", 7, 7), 3)
ROW = np.zeros(INPUTS)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_trains_on_playable_games_of_its_own_rules(name):
    for settings, snakes in FAMILIES[name].setups:
        check_playable(settings, snakes)
        assert name in (family_of(settings.rules), FAMILIES[family_of(settings.rules)].parent)


def test_gradients_are_the_slopes_of_the_loss():
    rng = np.random.default_rng(0)
    layers = {name: values.astype(float) for name, values in network.random_layers(rng).items()}
    batch = Samples(rng.normal(size=(50, INPUTS)), rng.random(50))
    for name, slope in network.gradients(layers, batch).items():
        nudge = 1e-7 * rng.normal(size=slope.shape)
        rise = network.loss(layers | {name: layers[name] + nudge}, batch)
        assert rise - network.loss(layers, batch) == pytest.approx((slope * nudge).sum(), rel=1e-2)


def test_the_network_learns_from_inputs_on_any_scale():
    rng = np.random.default_rng(0)
    inputs = rng.normal(3, 0.2, (4000, INPUTS)).astype(np.float32)
    labels = ((inputs[:, 0] > 3) ^ (inputs[:, 1] > 3)).astype(np.float32)
    samples = Samples(inputs, labels)
    assert network.loss(network.fit(network.random_layers(rng), samples, 100, rng), samples) < 0.3


def tick(chances, explored=False, fed=(), luck=None):
    verdicts = {seat: Verdict(None, one, [(ROW, 0.0)]) for seat, one in enumerate(chances)}
    return Tick(verdicts, explored, fed, luck or {})


@pytest.mark.parametrize(
    ("only_tick", "goal", "expected"),
    [
        (tick([0.2, 0.2]), Goal(), [0.75, 0.25]),
        (tick([0.1, 0.3], explored=True), Goal(), [0.25, 0.75]),
        (tick([0.5, 0.5], luck={0: 0.2, 1: -0.2}), Goal(), [0.65, 0.35]),
        (tick([0.5, 0.5], fed=(1,)), Goal(meal_stake=0.2), [0.65, 0.35]),
        (tick([0.5, 0.5]), Goal(impatience=0.2), [0.7, 0.3]),
    ],
)
def test_labels_mix_the_result_with_the_searches(only_tick, goal, expected):
    family = Family({}, 0, 0, goal, fade=0.5)
    assert labelled([only_tick], {0: 1.0}, family).labels.tolist() == pytest.approx(expected)


def test_only_the_longest_share_a_draw_at_the_tick_limit():
    board = make_board([(0, 0), (1, 0)], [(0, 2)], [(0, 4), (1, 4)])
    assert points(board, [0, 1, 2]) == {0: 0.5, 2: 0.5}


def test_a_seed_decides_the_weights():
    family = Family({SMALL: 1}, games=4, nodes=20, goal=Goal(), fade=0.8)
    first, again, other = (train(family, [1.0], count(seed), map) for seed in (1, 1, 100))
    assert first == again != other


@pytest.mark.parametrize(
    ("true", "expected"), [([-0.5, 1.5], [-0.5, 1.5]), ([0.3, -0.2], [0.3, 0])]
)
def test_calibration_recovers_the_odds_unless_they_fall_with_the_score(true, expected):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(20_000, 2))
    results = rng.random(len(rows)) < calibration.chances(rows, np.array(true))
    assert calibration.fit(rows, results) == pytest.approx(expected, abs=0.06)


def test_calibration_plays_each_series_on_seeds_of_its_own():
    duel, asked = SMALL._replace(snakes=2), []

    def run(play, *columns):
        asked.extend(zip(*columns, strict=True))
        return map(play, *columns)

    series = Series(1, 20), Series(2, 30, duel)
    family = Family({SMALL: 1}, 0, 0, Goal(), fade=0.8, calibration=series).scaled(2)
    before = load_weights("constrictor")
    after = calibrate(family, before, count(), run)
    assert asked == [(20, SMALL, 0), (20, SMALL, 1), *((30, duel, seed) for seed in range(2, 6))]
    assert after.duel.layers == before.duel.layers
    assert after.duel.calibration != before.duel.calibration
