"""What Hard and Brutal do however little time they are given."""

import pytest

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tests.games import wander

NO_TIME = Limits(seconds=1e-6, floor=True)
GAMES = [{}, {"rules": "race"}, {"width": 100, "height": 100}, {"rules": "battlesnake"}]


def boards(snakes=3, **settings):
    played = wander(snakes, ticks=40, **settings)
    return (board for _, board in played if board.outcome is None and board.snakes[0].alive)


@pytest.mark.parametrize("settings", GAMES)
def test_hard_plays_alike_under_any_limits(settings):
    bot = None
    for board in boards(**settings):
        bot = bot or built_in("hard").create(board, 0, 0)
        ample = bot.decide(board, Limits(seconds=60))
        assert bot.decide(board, Limits(seconds=1e-6)) == bot.decide(board, Limits(1)) == ample
        assert bot.result.depth >= 1 or "Trapped" in ample.reason


@pytest.mark.parametrize("settings", GAMES)
def test_with_no_time_brutal_still_searches_its_floor(settings):
    bot = None
    for board in boards(**settings):
        bot = bot or built_in("brutal").create(board, 0, 0)
        expected = bot.decide(board, Limits(bot.floor_nodes, floor=True)), bot.nodes
        assert (bot.decide(board, NO_TIME), bot.nodes) == expected
        assert bot.result.depth >= 1 or "Trapped" in expected[0].reason
