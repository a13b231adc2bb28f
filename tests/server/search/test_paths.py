"""The searches in plain Python: A*, and breadth-first search on bitboards."""

from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_server.bots.overlay import distance_field
from tailchase_server.search.astar import a_star
from tailchase_server.search.bitboard import BodyTracker, bit_grid, to_bits
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Grid
from tailchase_shared.game.settings import GameSettings


def think(name, board, seed=0):
    bot = built_in(name).create(board, 0, seed)
    return bot.decide(board, Limits()), bot.explain(board)


@given(st.integers(4, 9), st.integers(4, 9), st.booleans(), st.randoms())
def test_searches_agree_with_a_plain_breadth_first_search(width, height, wrap, rng):
    start, goal, *walls = rng.sample(range(width * height), width * height // 3)
    grid = Grid(width, height, wrap, frozenset(walls))
    expected, queue = {start: 0}, deque([start])
    while queue:
        cell = queue.popleft()
        for to in grid.neighbours[cell]:
            if to not in expected:
                expected[to] = expected[cell] + 1
                queue.append(to)
    bits = bit_grid(grid)
    field = distance_field("", bits.rings(1 << start, bits.playable))
    assert dict(zip(field.cells, field.values, strict=True)) == expected
    assert len(a_star(grid, grid.neighbours[start], [goal], (), {}).path) == expected.get(goal, 0)


@pytest.mark.parametrize("rules", ["survival", "battlesnake"])
def test_bodies_are_followed_across_growth_and_missed_ticks(rules):
    game, bodies = Game(GameSettings(rules, 7, 7), 1, 3), BodyTracker()
    board = game.board
    while board.outcome is None and board.tick < 150:
        if board.tick % 7:
            assert bodies.of(board, 0) == to_bits(board.snakes[0].body)
        game.advance([think("classic", board)[0].move])
    assert board.snakes[0].length > 10
