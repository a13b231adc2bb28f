import re
from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.game import Game
from tailchase_shared.game.rules import check_playable
from tailchase_shared.game.settings import GameSettings, parse_size

sides = st.integers(4, 14) | st.integers(4, 100)


@given(sides, sides, st.integers(1, 8), st.integers(1, 6) | st.integers(1, 200))
@example(4, 4, 1, 3)
@example(4, 4, 2, 3)
@example(4, 4, 8, 3)
@example(38, 18, 8, 3)
@example(100, 100, 4, 1000)
def test_starts_are_safe_or_refused_with_a_size_that_fits(width, height, snakes, length):
    try:
        check_playable(GameSettings(width=width, height=height, start_length=length), snakes)
    except SettingsError as error:
        width, height = parse_size(re.search(r"(\S+) fits", str(error))[1])
    game = Game(GameSettings(width=width, height=height, start_length=length), snakes, 1)
    board, grid = game.board, game.board.grid
    assert len({cell for snake in board.snakes for cell in snake.body}) == snakes * length
    assert len({sum(grid.xy(snake.head)) % 2 for snake in board.snakes}) == 1
    assert all(grid.distance(a, b) == 1 for s in board.snakes for a, b in pairwise(s.body))
    for _ in range(3):
        assert game.advance([snake.heading for snake in board.snakes]).deaths == ()


@pytest.mark.parametrize("snakes", [1, 2])
def test_the_smallest_board_is_playable(snakes):
    assert len(Game(GameSettings(width=4, height=4), snakes, 0).board.snakes) == snakes


def test_no_seat_keeps_one_start():
    heads = [[s.head for s in Game(GameSettings(), 2, seed).board.snakes] for seed in range(200)]
    assert 80 < sum(first < second for first, second in heads) < 120


@pytest.mark.parametrize("text", ["38x18", "38X18", "38×18", " 38 x 18 "])
def test_sizes_are_read_as_people_write_them(text):
    assert parse_size(text) == (38, 18)
