"""The filler's kernels against the real rules, and against plain versions of themselves."""

from random import Random

import numba
import numpy as np
import pytest

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_server.bots.safety import open_moves
from tailchase_server.search.filler.cost import (
    fill_clear_times,
    flood,
    new_cost_tables,
    weights_for,
)
from tailchase_server.search.filler.planner import Planner
from tailchase_server.search.filler.trail import advance, food_goal, is_open, load_body, new_trail
from tailchase_shared.game.game import Game
from tailchase_shared.game.rules.starts import lay_out
from tailchase_shared.game.settings import MAX_START_LENGTH, GameSettings

FILLER = built_in("filler")


def start(width, height, seed=0, **settings):
    game = Game(GameSettings(width=width, height=height, **settings), 1, seed)
    return game, game.board, FILLER.create(game.board, 0, game.bot_seed(0))


def move_to(board, cell):
    return board.grid.direction(board.snakes[0].head, cell)


def body_of(board):
    return np.array(board.snakes[0].body, np.uint16)[::-1].copy()


@pytest.mark.parametrize(("width", "height"), [(4, 99), (99, 5), (38, 18), (21, 21), (100, 100)])
def test_every_start_lies_on_the_streets(width, height):
    planner, grid = Planner(width, height, 0), GameSettings(width=width, height=height).grid
    for length in range(1, min(grid.area // 2, MAX_START_LENGTH) + 1):
        (snake,) = lay_out(grid, 1, length)
        assert planner.streets_under(np.array(snake.body[::-1], np.uint16)) is not None, length


@numba.njit
def kernel_step(trail, goal, cell):
    return is_open(trail, goal, cell) and not advance(trail, goal, cell)


@pytest.mark.parametrize(("width", "height"), [(6, 6), (7, 6)])
def test_the_imagined_snake_agrees_with_the_rules(width, height):
    """Random walks along the streets: the same exits are open, one always is, and the same step
    eats."""
    rng, planner, trail = Random(1), Planner(width, height, 0), new_trail(width * height)
    game, board, _ = start(width, height)
    streets, blocked = planner.streets_under(body_of(board)), 0
    while board.snakes[0].length < width * height - 2:
        body, (food,) = body_of(board), board.food
        goal = food_goal(streets, len(body), food)
        load_body(trail, body)
        for _ in range(width * height):
            real = {cell for _, cell in open_moves(board, 0)}
            for cell in rng.sample(streets.exits[board.snakes[0].head].tolist(), 2):
                tip = trail.tip[0]
                goes_on = kernel_step(trail, goal, cell)
                assert (trail.tip[0] > tip) == (cell in real)
                if cell in real:
                    break
                blocked += 1
            diff = game.advance([move_to(board, cell)])
            assert (diff.deaths, bool(diff.scored)) == ((), not goes_on)
            if diff.scored:
                break
    assert blocked > 20


def test_the_mean_reach_agrees_with_a_plain_search():
    @numba.njit
    def mean_reach(streets, tables, trail, length, weights):
        fill_clear_times(tables, trail, length)
        return flood(streets, tables, trail, length, weights, np.inf)

    game, board, bot = start(8, 7)
    planner, tables, trail = Planner(8, 7, 0), new_cost_tables(8, 7), new_trail(56)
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
        load_body(trail, body)
        expected = np.mean([steps[cell] for cell in free])
        assert mean_reach(streets, tables, trail, len(body), weights) == pytest.approx(expected)
        game.advance([bot.decide(board, Limits()).move])
