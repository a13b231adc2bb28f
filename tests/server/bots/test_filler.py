"""One file, so that a cold run compiles the kernels once."""

from collections import deque
from itertools import pairwise, product
from random import Random

import numba
import numpy as np
import pytest
from msgspec.structs import replace

from tailchase_server.arena.game import play_game
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_server.bots.filler.outlook import flood, new_outlook, note_clearing, weights_for
from tailchase_server.bots.filler.planner import Planner
from tailchase_server.bots.filler.trail import advance, errand_to_eat, is_open, lay_body, new_trail
from tailchase_server.bots.requests import Open, Think
from tailchase_server.bots.safety import open_moves
from tailchase_server.bots.worker import Thinker, follow_path
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Ending
from tailchase_shared.game.game import Game
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.starts import lay_out
from tailchase_shared.game.settings import MAX_START_LENGTH, GameSettings
from tailchase_shared.protocol.reasoning import LayerKind
from tests.boards import make_board

FILLER = built_in("filler")
RULES = rule_set("survival")
# Even sides, one odd side either way, and two.
SHAPES = [(6, 6), (7, 6), (6, 5), (7, 5)]


def start(width, height, seed=0, **settings):
    match = Game(GameSettings(width=width, height=height, **settings), 1, seed)
    return match, match.board, FILLER.create(match.board, 0, match.bot_seed(0))


def move_to(board, cell):
    return board.grid.direction(board.snakes[0].head, cell)


def body_of(board):
    return np.array(board.snakes[0].body, np.uint16)[::-1].copy()


def play_on(match, bot):
    moves = []
    while match.board.outcome is None:
        moves.append(bot.decide(match.board, Limits()).move)
        match.advance(moves[-1:])
    return moves


@pytest.mark.parametrize(("width", "height"), list(product(range(4, 8), repeat=2)))
def test_it_fills_small_boards_from_every_start_length(width, height):
    for length in range(1, width * height // 2 + 1):
        match, board, bot = start(width, height, length, start_length=length, wrap=length % 3 == 0)
        play_on(match, bot)
        assert board.outcome.ending is Ending.FILLED, length


@pytest.mark.parametrize(("width", "height"), [(4, 31), (31, 4), (5, 25), (13, 13)])
def test_it_fills_narrow_and_larger_boards(width, height):
    game = play_game(GameSettings("race", width, height), [FILLER], seed=1)
    assert (game.ending, game.seats[0].effort.faults) == (Ending.FILLED, [])


@pytest.mark.parametrize(("width", "height"), [(4, 99), (99, 5), (38, 18), (21, 21), (100, 100)])
def test_every_start_lies_on_the_streets(width, height):
    planner, grid = Planner(width, height, 0), GameSettings(width=width, height=height).grid
    for length in range(1, min(grid.area // 2, MAX_START_LENGTH) + 1):
        (snake,) = lay_out(grid, 1, length)
        assert planner.streets_under(np.array(snake.body[::-1], np.uint16)) is not None, length


def test_it_beats_the_best_published_mean_on_10x10():
    settings = GameSettings(width=10, height=10, start_length=1)
    assert np.mean([play_game(settings, [FILLER], seed).ticks for seed in range(12)]) < 930


def test_it_plans_on_the_largest_board():
    match, board, bot = start(100, 100, start_length=MAX_START_LENGTH)
    while board.snakes[0].score < 5:
        assert match.advance([bot.decide(board, Limits()).move]).outcome is None


@numba.njit
def kernel_step(trail, errand, cell):
    return is_open(trail, errand, cell) and not advance(trail, errand, cell)


@pytest.mark.parametrize(("width", "height"), [(6, 6), (7, 6)])
def test_the_imagined_snake_agrees_with_the_rules(width, height):
    """Random walks along the streets: the same exits are open, one always is, and the same step
    eats."""
    rng, planner, trail = Random(1), Planner(width, height, 0), new_trail(width * height)
    match, board, _ = start(width, height)
    streets, blocked = planner.streets_under(body_of(board)), 0
    while board.snakes[0].length < width * height - 2:
        body, (food,) = body_of(board), board.food
        errand = errand_to_eat(streets, len(body), food)
        lay_body(trail, body)
        for _ in range(width * height):
            real = {cell for _, cell in open_moves(board, 0)}
            for cell in rng.sample(streets.exits[board.snakes[0].head].tolist(), 2):
                tip = trail.tip[0]
                goes_on = kernel_step(trail, errand, cell)
                assert (trail.tip[0] > tip) == (cell in real)
                if cell in real:
                    break
                blocked += 1
            diff = match.advance([move_to(board, cell)])
            assert (diff.deaths, bool(diff.scored)) == ((), not goes_on)
            if diff.scored:
                break
    assert blocked > 20


def test_the_outlook_agrees_with_a_plain_search():
    @numba.njit
    def mean_reach(streets, outlook, trail, length, weights):
        note_clearing(outlook, trail, length)
        return flood(streets, outlook, trail, length, weights, np.inf)

    match, board, bot = start(8, 7)
    planner, outlook, trail = Planner(8, 7, 0), new_outlook(8, 7), new_trail(56)
    weights = weights_for(56, 1)._replace(reach=1.0, overdue=0.0)
    while board.outcome is None:
        body = body_of(board)
        streets, waiting = planner.streets_under(body), body.tolist()
        steps, step = {waiting[-1]: 0}, 0
        free = set(board.grid.cells()) - set(waiting)
        while not free <= steps.keys():
            step, waiting = step + 1, waiting[1:]
            for cell in set(streets.exits[list(steps)].flat) - set(waiting):
                steps.setdefault(cell, step)
        lay_body(trail, body)
        expected = np.mean([steps[cell] for cell in free])
        assert mean_reach(streets, outlook, trail, len(body), weights) == pytest.approx(expected)
        match.advance([bot.decide(board, Limits()).move])


@pytest.mark.parametrize(("width", "height"), SHAPES)
@pytest.mark.parametrize("seed", range(5))
def test_late_plans_never_kill_it(width, height, seed):
    """The worker's own code, and a server that follows the fallback_path when a reply is late."""
    rng, match = Random(seed), Game(GameSettings(width=width, height=height), 1, seed)
    board, unsent, fallback_path, late, followed = match.board, [], deque(), 0, 0
    thinker = Thinker(Open(0, "filler", 500, 0, seed, board.snapshot()))
    while board.outcome is None:
        if late and fallback_path:
            move, late, followed = move_to(board, fallback_path[0]), late - 1, followed + 1
        else:
            reply, unsent = thinker.think(Think(0, unsent, Limits(), len(unsent) != 1)), []
            move, fallback_path = reply.move, deque(reply.fallback_path or fallback_path)
            late = rng.randrange(len(fallback_path)) if rng.random() < 0.1 else 0
        unsent.append(match.advance([move]))
        follow_path(fallback_path, board.snakes[0].head)
    assert board.outcome.ending is Ending.FILLED
    assert followed > 20


@pytest.mark.parametrize(("width", "height"), SHAPES)
@pytest.mark.parametrize("spite", [0.0, 0.5, 1.0])
def test_a_fallback_path_is_safe_wherever_food_appears(width, height, spite):
    """With spite, each food appears on the very next free cell of the fallback_path."""
    rng = Random(2)
    match, board, bot = start(width, height, start_length=1)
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
            match.advance([move_to(board, cell)])


@pytest.mark.parametrize(("width", "height"), SHAPES)
def test_a_new_bot_can_take_over_on_any_tick(width, height):
    match, board, _ = start(width, height, start_length=1)
    while board.outcome is None:
        match.advance([FILLER.create(board, 0, board.tick).decide(board, Limits()).move])
    assert board.outcome.ending is Ending.FILLED


@pytest.mark.parametrize("seed", range(12))
def test_it_recovers_from_a_game_begun_by_another_bot(seed):
    match, board, bot = start(8 + seed % 2, 8 + seed // 2 % 2, seed, wrap=seed % 3 == 0)
    other = built_in("classic").create(board, 0, seed)
    while board.snakes[0].length < 20:
        bot.decide(board, Limits())
        match.advance([other.decide(board, Limits()).move])
    assert "off my one-way streets" in bot.decide(board, Limits()).reason
    play_on(match, bot)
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
    match, board, watched = start(width, height, seed=4)
    for move in play_on(unwatched, bot):
        decision, insight = watched.decide(board, Limits()), watched.explain(board)
        (cycle,), facts = insight.layers, dict(insight.facts)
        assert decision.move == move == move_to(board, decision.path[0])
        assert decision.path[-1] in board.food
        assert len(decision.reason) <= 78
        assert cycle.kind is LayerKind.CYCLE
        assert len(set(cycle.cells)) == len(cycle.cells)
        assert all(board.grid.distance(*pair) == 1 for pair in pairwise(cycle.cells * 2))
        assert cycle.cells[-1] == decision.path[-1]
        assert facts["filled"].startswith(f"{board.snakes[0].length} of {width * height}")
        assert facts["steps"] == str(board.tick)
        match.advance([move])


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
