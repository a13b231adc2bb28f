import hashlib
from datetime import date, timedelta
from random import Random

import pytest
from msgspec.structs import asdict, replace

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.daily.course import FOOD, course_of
from tailchase_shared.game.daily.days import check_begun, parse_day
from tailchase_shared.game.daily.par import _shortest_way
from tailchase_shared.game.diff import Ending, Outcome
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction, Grid
from tailchase_shared.game.reach import walled_off
from tailchase_shared.game.rules import RULE_SETS, check_playable
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.rooms import daily_options
from tests.daily import DAY, HOUR, NOON

DAYS = [DAY + timedelta(days) for days in range(25)]


def fingerprint(course):
    opening = course.opening
    numbers = [*opening.settings.walls, *opening.snakes[0].body, *course.food, *course.par]
    return hashlib.sha256(" ".join(f"{number:d}" for number in numbers).encode()).hexdigest()[:16]


# These values are released. If the test fails, the code is wrong.
@pytest.mark.parametrize(
    ("day", "par", "expected"),
    [
        ("1976-10-01", 359, "6579c543ac84d6f6"),
        ("2026-03-14", 350, "32f3fa24857137e6"),
        ("2026-12-25", 386, "bac09a0236c37767"),
        ("2028-02-29", 383, "91f2b0d0adf1708e"),
        ("2100-01-01", 373, "94f6c4339475dbbd"),
    ],
)
def test_a_days_course_and_par_never_change(day, par, expected):
    course = course_of(parse_day(day))
    assert (len(course.par), fingerprint(course)) == (par, expected)


def test_nor_do_its_settings_and_speed():
    options, opening = daily_options(DAY), course_of(DAY).opening
    assert asdict(options.settings) | {"walls": ()} == {
        **{"rules": "daily", "day": "2026-03-14", "width": 35, "height": 16, "walls": ()},
        **{"start_length": 3, "food": 1, "max_ticks": 1500, "wrap": False},
        **{"hazard_damage": 14, "food_chance": 15, "shrink_every": 25},
    }
    assert (options.speed, opening.tick, opening.snakes[0].heading) == (8, 0, Direction.RIGHT)


def test_nor_does_any_in_a_longer_stretch():
    joined = "".join(fingerprint(course_of(day)) for day in DAYS)
    assert hashlib.sha256(joined.encode()).hexdigest()[:16] == "b0da5a360061b7ea"


def test_maps_differ_and_have_no_dead_end():
    grids = {course_of(day).opening.settings.grid for day in DAYS}
    assert len(grids) == len(DAYS)
    for grid in grids:
        assert walled_off(grid) is None
        assert min(len(grid.neighbours[cell]) for cell in grid.cells()) >= 2


def test_par_is_a_real_run():
    for course in map(course_of, DAYS):
        game = Game(course.opening.settings, 1, seed=len(course.par))
        for move in course.par:
            game.advance([move])
        assert (game.board.outcome, game.board.snakes[0].score) == (Outcome(Ending.TARGET, 0), FOOD)


def test_any_route_meets_the_same_food_and_never_lies_on_it():
    rng, finished = Random(0), 0
    for course in map(course_of, DAYS[:8]):
        game = Game(course.opening.settings, 1, rng.getrandbits(32))
        board, snake = game.board, game.board.snakes[0]
        while board.outcome is None:
            (food,) = board.food
            assert food == course.food[snake.score]
            assert food not in snake.body
            detour = rng.choice([cell for cell in course.food if cell != snake.head])
            goal = food if rng.random() < 0.6 else detour
            way = _shortest_way(board.grid, list(reversed(snake.body)), goal) or [None]
            for cell in way[: rng.randint(1, 12)]:
                if game.advance([board.grid.direction(snake.head, cell)]).scored or not snake.alive:
                    break
        finished += snake.score == FOOD
        assert snake.score > 0
    assert finished >= 2


def test_the_ai_gives_up_when_it_is_shut_in():
    assert _shortest_way(Grid(4, 4, walls=frozenset({4})), [2, 1, 0], 15) is None


@pytest.mark.parametrize(
    ("settings", "snakes"),
    [
        (GameSettings("daily"), 1),
        (course_of(DAY).opening.settings, 2),
        (replace(course_of(DAY).opening.settings, walls=()), 1),
        (replace(course_of(DAY).opening.settings, day="2026-03-15"), 1),
    ],
)
def test_the_daily_rules_take_no_other_board(settings, snakes):
    with pytest.raises(SettingsError, match="tailchase daily"):
        check_playable(settings, snakes)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_no_other_rules_take_a_day(rules):
    with pytest.raises(SettingsError, match="Only a daily run"):
        check_playable(GameSettings(rules, day="2026-03-14"), 2)


@pytest.mark.parametrize(
    "text", ["", "20260314", "2026-W11-6", "2026-02-30", "0000-01-01", "٢٠٢٦-03-14"]
)
def test_a_date_has_one_form(text):
    with pytest.raises(SettingsError, match="YYYY-MM-DD"):
        parse_day(text)


def test_a_day_begins_at_midnight_utc():
    check_begun(date(2026, 3, 15), NOON + 12 * HOUR)
    with pytest.raises(SettingsError, match="today is 2026-03-14"):
        check_begun(date(2026, 3, 15), NOON + 12 * HOUR - 1)
