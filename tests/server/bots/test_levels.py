"""The levels between Normal and Brutal."""

import pytest

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BUILT_IN, built_in
from tailchase_server.bots.levels import LAPSE, _Lapsing
from tailchase_shared.protocol.rooms import DIFFICULTIES
from tests.games import wander

GAMES = [{}, {"rules": "race"}, {"width": 100, "height": 100}, {"rules": "battlesnake"}]


def boards(ticks=40, **settings):
    played = wander(3, ticks=ticks, **settings)
    return (board for _, board in played if board.outcome is None and board.snakes[0].alive)


def create(name, seed=0, **settings):
    return built_in(name).create(next(boards(**settings)), 0, seed)


def test_the_catalog_lists_the_levels_weakest_first():
    assert tuple(name for name in BUILT_IN if name in DIFFICULTIES) == DIFFICULTIES


@pytest.mark.parametrize("settings", GAMES)
@pytest.mark.parametrize("level", ["tricky", "tough", "hard", "fierce"])
def test_a_level_plays_alike_under_any_limits_and_after_missed_ticks(level, settings):
    steady, pressed = create(level, **settings), create(level, **settings)
    for board in boards(**settings):
        ample = steady.decide(board, Limits(seconds=60))
        steady.explain(board)
        if board.tick % 3:
            assert pressed.decide(board, Limits(seconds=1e-6)) == ample
            assert pressed.decide(board, Limits(nodes=1)) == ample
            assert pressed.floor_share == 1


@pytest.mark.parametrize("level", ["tricky", "tough"])
def test_a_lapse_is_normals_move_and_says_so(level):
    normal, hard, lapses = create("normal"), create("hard"), []
    for seed in range(12):
        bot = create(level, seed)
        for board in boards():
            decision = bot.decide(board, Limits())
            lapses.append(decision.reason == LAPSE)
            model = normal if lapses[-1] else hard
            assert decision.move == model.decide(board, Limits()).move
            assert bot.explain(board) == model.explain(board)
    assert sum(lapses) / len(lapses) == pytest.approx(bot.lapse_share, abs=0.08)


def test_a_bot_that_always_lapses_still_loads_its_kernels_when_it_is_created():
    class Dozing(_Lapsing):
        lapse_share = 1.0

    assert Dozing(next(boards()), 0, 0).nodes > 0


def test_fierce_looks_further_than_hard_and_does_less_than_brutal_at_its_floor():
    hard, fierce, brutal = bots = [create(name) for name in ("hard", "fierce", "brutal")]
    board = next(boards())
    for bot in bots:
        bot.decide(board, Limits(seconds=1e-6, floor=True))
    assert hard.result.depth < fierce.result.depth
    assert fierce.nodes < brutal.nodes
