from collections import deque
from itertools import pairwise, product
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from tailchase_server.arena.game import play_game
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_server.workers.main import HostedBot, follow_path
from tailchase_server.workers.messages import Think
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Ending
from tailchase_shared.game.game import Game
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.settings import MAX_START_LENGTH, GameSettings
from tailchase_shared.protocol.reasoning import LayerKind
from tests.boards import make_board

FILLER = built_in("filler")
RULES = rule_set("survival")
# Even sides, one odd side either way, and two.
SHAPES = [(6, 6), (7, 6), (6, 5), (7, 5)]


def start(width, height, seed=0, **settings):
    game = Game(GameSettings(width=width, height=height, **settings), 1, seed)
    return game, game.board, FILLER.create(game.board, 0, game.bot_seed(0))


def move_to(board, cell):
    return board.grid.direction(board.snakes[0].head, cell)


def play_on(game, bot):
    moves = []
    while game.board.outcome is None:
        moves.append(bot.decide(game.board, Limits()).move)
        game.advance(moves[-1:])
    return moves


@pytest.mark.parametrize(("width", "height"), list(product(range(4, 8), repeat=2)))
def test_it_fills_small_boards_from_every_start_length(width, height):
    for length in range(1, width * height // 2 + 1):
        game, board, bot = start(width, height, length, start_length=length, wrap=length % 3 == 0)
        play_on(game, bot)
        assert board.outcome.ending is Ending.FILLED, length


@pytest.mark.parametrize(("width", "height"), [(4, 31), (31, 4), (5, 25), (13, 13)])
def test_it_fills_narrow_and_larger_boards(width, height):
    game = play_game(GameSettings("race", width, height), [FILLER], seed=1)
    assert (game.ending, game.seats[0].effort.faults) == (Ending.FILLED, [])


def test_it_beats_the_best_published_mean_on_10x10():
    settings = GameSettings(width=10, height=10, start_length=1)
    assert np.mean([play_game(settings, [FILLER], seed).ticks for seed in range(12)]) < 930


def test_two_odd_sides_cost_it_few_steps():
    settings = GameSettings(width=11, height=11, start_length=1)
    assert np.mean([play_game(settings, [FILLER], seed).ticks for seed in range(12)]) < 1500


def test_it_plans_on_the_largest_board():
    game, board, bot = start(100, 100, start_length=MAX_START_LENGTH)
    while board.snakes[0].score < 5:
        assert game.advance([bot.decide(board, Limits()).move]).outcome is None


@pytest.mark.parametrize(("width", "height"), SHAPES)
@pytest.mark.parametrize("seed", range(5))
def test_late_plans_never_kill_it(width, height, seed):
    """The worker's own code, and a server that follows the fallback path when a reply is late."""
    rng, game = Random(seed), Game(GameSettings(width=width, height=height), 1, seed)
    board, unsent, fallback_path, late, followed = game.board, [], deque(), 0, 0
    hosted = HostedBot(FILLER.create(board, 0, seed), Board(board.snapshot()))
    while board.outcome is None:
        if late and fallback_path:
            move, late, followed = move_to(board, fallback_path[0]), late - 1, followed + 1
        else:
            reply, unsent = hosted.think(Think(0, unsent, Limits(seconds=60), len(unsent) != 1)), []
            move, fallback_path = reply.move, deque(reply.fallback_path or fallback_path)
            late = rng.randrange(len(fallback_path)) if rng.random() < 0.1 else 0
        unsent.append(game.advance([move]))
        follow_path(fallback_path, board.snakes[0].head)
    assert board.outcome.ending is Ending.FILLED
    assert followed > 20


@pytest.mark.parametrize(("width", "height"), SHAPES)
@pytest.mark.parametrize("spite", [0.0, 0.5, 1.0])
def test_a_fallback_path_is_safe_wherever_food_appears(width, height, spite):
    """With spite, each food appears on the very next free cell of the fallback path."""
    rng = Random(2)
    game, board, bot = start(width, height, start_length=1)
    while board.outcome is None:
        decision = bot.decide(board, Limits())
        fallback_path, future = bot.fallback_path(board, decision), Board(board.snapshot())
        assert len(fallback_path) >= len(decision.path) + width * height
        for cell, following in pairwise(fallback_path):
            diff = RULES.step(future, [move_to(future, cell)], rng)
            if diff.food_new and not future.occupied(following) and rng.random() < spite:
                diff = replace(diff, food_new=(following,))
            future.apply(diff)
            assert (diff.deaths, future.snakes[0].head) == ((), cell)
            if future.outcome:
                break
        for cell in decision.path:
            game.advance([move_to(board, cell)])


@pytest.mark.parametrize(("width", "height"), SHAPES)
def test_a_new_bot_can_take_over_on_any_tick(width, height):
    game, board, _ = start(width, height, start_length=1)
    while board.outcome is None:
        game.advance([FILLER.create(board, 0, board.tick).decide(board, Limits()).move])
    assert board.outcome.ending is Ending.FILLED


@pytest.mark.parametrize("seed", range(12))
def test_it_recovers_from_a_game_begun_by_another_bot(seed):
    game, board, bot = start(8 + seed % 2, 8 + seed // 2 % 2, seed, wrap=seed % 3 == 0)
    other = built_in("classic").create(board, 0, seed)
    while board.snakes[0].length < 20:
        bot.decide(board, Limits())
        game.advance([other.decide(board, Limits()).move])
    assert "off my one-way streets" in bot.decide(board, Limits()).reason
    play_on(game, bot)
    assert board.outcome.ending is Ending.FILLED


def test_it_notices_other_moves_that_ended_on_its_route():
    board = make_board([(2, 2), (1, 2), (0, 2), (0, 3)], food=[(9, 9)])
    bot = FILLER.create(board, 0, 0)
    route = bot.decide(board, Limits()).path
    corner = next(n for n in range(2, len(route)) if route[n] + route[n - 2] != 2 * route[n - 1])
    swapped = route[corner - 2] + route[corner] - route[corner - 1]
    for cell in (*route[: corner - 1], swapped, route[corner]):
        board.apply(RULES.step(board, [move_to(board, cell)], Random(0)))
    assert "off my one-way streets" in bot.decide(board, Limits()).reason


def test_with_no_way_out_it_still_answers():
    board = make_board([(0, 0), (0, 1), (1, 1), (1, 0), (2, 0), (3, 0)], food=[(9, 9)])
    bot = FILLER.create(board, 0, 0)
    decision = bot.decide(board, Limits())
    assert decision.reason == "Every way is blocked."
    assert (bot.fallback_path(board, decision), bot.explain(board).layers) == ((), ())


@pytest.mark.parametrize(("width", "height"), SHAPES)
def test_explaining_shows_the_real_plan_and_changes_nothing(width, height):
    unwatched, _, bot = start(width, height, seed=4)
    game, board, watched = start(width, height, seed=4)
    for move in play_on(unwatched, bot):
        decision, insight = watched.decide(board, Limits()), watched.explain(board)
        (cycle,), facts = insight.layers, dict(insight.facts)
        assert decision.move == move == move_to(board, decision.path[0])
        assert decision.path[-1] in board.food
        assert len(decision.reason) <= 78
        assert cycle.kind is LayerKind.CYCLE
        assert len(set(cycle.cells)) == len(cycle.cells)
        assert all(board.grid.distance(*pair) == 1 for pair in pairwise(cycle.cells * 2))
        if width * height % 2 and board.snakes[0].length == width * height - 1:
            assert set(cycle.cells) == set(board.snakes[0].body)
        else:
            assert cycle.cells[-1] == decision.path[-1]
        assert facts["filled"].startswith(f"{board.snakes[0].length} of {width * height}")
        assert facts["steps"] == str(board.tick)
        game.advance([move])


@pytest.mark.parametrize(
    ("settings", "snakes", "reason"),
    [
        (GameSettings(), 2, "plays alone"),
        (GameSettings(food=2), 1, "one food"),
        (GameSettings(walls=(5,)), 1, "walls"),
        (GameSettings("battlesnake"), 1, "survival and race"),
    ],
)
def test_it_refuses_what_it_cannot_play_safely(settings, snakes, reason):
    with pytest.raises(SettingsError, match=reason):
        FILLER.check(settings, snakes)
