"""The filler's kernels against the real rules, and against plain versions of themselves."""

from functools import cache
from itertools import pairwise, product
from random import Random

import numba
import numpy as np
import pytest

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_server.bots.safety import open_moves
from tailchase_server.search.filler.cost import (
    FIRST_REACH,
    MEASURES,
    REACH_COUNT,
    new_cost_tables,
    origin_of,
)
from tailchase_server.search.filler.forecast import forecast_waits, new_forecast
from tailchase_server.search.filler.hole import food_goals, lay_along, real_cells
from tailchase_server.search.filler.planner import Planner
from tailchase_server.search.filler.reach import Prices, mean_reach
from tailchase_server.search.filler.shape import SHAPE_MEASURES, measure_shape
from tailchase_server.search.filler.streets import layouts_for
from tailchase_server.search.filler.trail import (
    advance,
    fill_clear_times,
    is_open,
    load_body,
    new_trail,
)
from tailchase_server.search.filler.weights import fitted_tables, table_for, weights_by_length
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Grid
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
        (goal,) = food_goals(streets, lay_along(streets, body), food)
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


def positions(width, height):
    """The streets and the body on each tick of a game."""
    game, board, bot = start(width, height)
    streets = Planner(width, height, 0).streets_under(body_of(board))
    while board.outcome is None:
        yield streets, body_of(board)
        game.advance([bot.decide(board, Limits()).move])


@numba.njit
def kernel_reach(streets, tables, trail, length, index):
    fill_clear_times(tables.flood.clears, trail, length)
    origin = origin_of(trail, length, index)
    return origin, mean_reach(streets, tables.flood, trail, length, origin, Prices(1, 2), np.inf)


@pytest.mark.parametrize("index", range(REACH_COUNT))
def test_the_mean_reach_agrees_with_a_plain_search(index):
    trail = new_trail(56)
    for streets, body in positions(8, 7):
        load_body(trail, body)
        origin, reach = kernel_reach(streets, new_cost_tables(streets), trail, len(body), index)
        waiting, steps, step = body.tolist()[origin.delay :], {origin.cell: 0}, 0
        free = set(range(56)) - set(waiting)
        while not free <= steps.keys():
            step, waiting = step + 1, waiting[1:]
            for cell in set(streets.exits[list(steps)].flat) - set(waiting):
                steps.setdefault(cell, step)
        costs = [steps[cell] + 2 * max(steps[cell] - (8 + 7), 0) for cell in free]
        assert reach == pytest.approx(np.mean(costs))


@numba.njit
def kernel_shape(tables, trail, length):
    fill_clear_times(tables.flood.clears, trail, length)
    measure_shape(tables.shape, length, tables.measures)


def plain_shape(times, length):
    blocks = (times[::2, ::2] + times[1::2, ::2] + times[::2, 1::2] + times[1::2, 1::2]) // 4
    rises = np.abs(np.concatenate([np.diff(times, axis=axis).ravel() for axis in (0, 1)]))
    totals = {
        "slopes": np.minimum(rises, int(0.1 * length + 1)).sum(),
        "cliffs": np.maximum(rises - length // 2, 0).sum(),
    }
    for horizon, cap in (("", length), ("_soon", int(0.4 * length + 1))):
        cells, coarse = np.minimum(times, cap), np.minimum(blocks, cap)
        totals[f"rim{horizon}"] = 4 * (coarse.sum() - coarse[1:-1, 1:-1].sum())
        scales = (1, cells, 1, 1), (2, coarse, 1, 2), (4, coarse, 2, 1), (8, coarse, 4, 0.5)
        for name, grid, n, scale in scales:
            ways = grid, grid.T
            steps = [abs(way[n:] - way[:-n]) for way in ways]
            walls = [way[n:-n] - np.maximum(way[: -2 * n], way[2 * n :]) for way in ways]
            totals[f"roughness_{name}{horizon}"] = scale * sum(step.sum() for step in steps)
            totals[f"walls_{name}{horizon}"] = scale * sum(wall.clip(0).sum() for wall in walls)
    return {name: total / length for name, total in totals.items()}


def test_the_shape_measures_agree_with_plain_sums():
    rng, trail = np.random.default_rng(0), new_trail(360)
    tables = new_cost_tables(layouts_for(20, 18)[0])
    for length in range(1, 360, 13):
        body, times = rng.permutation(360)[:length].astype(np.uint16), np.zeros(360, int)
        times[body] = np.arange(1, length + 1)
        load_body(trail, body)
        kernel_shape(tables, trail, length)
        expected = plain_shape(times.reshape(18, 20), length)
        measured = dict(zip(SHAPE_MEASURES, tables.measures, strict=True))
        assert {name: measured[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("area", [16, 100, 250, 900, 10_000])
def test_no_step_of_a_reach_costs_less_than_nothing(area):
    """A search for reach gives up once it costs too much, which relies on that."""
    weights = weights_by_length(table_for(area), area)
    step, overdue = weights[:, FIRST_REACH::2], weights[:, FIRST_REACH + 1 :: 2]
    assert weights.shape == (area + 1, len(MEASURES))
    assert min(step.min(), (step + overdue).min()) > -1e-9


def test_a_fitted_board_gets_its_own_weights():
    for area, table in fitted_tables().items():
        assert table_for(area) == pytest.approx(table)


ODD_BOARDS = [(5, 5), (9, 9), (11, 7), (5, 13)]


@pytest.mark.parametrize(("width", "height"), ODD_BOARDS)
def test_wherever_the_hole_is_one_loop_covers_all_other_cells(width, height):
    planner, grid = Planner(width, height, 0), Grid(width, height)
    for streets in planner.layouts:
        names = planner.loop(streets, np.zeros(1, np.uint16))
        for hole, twin in enumerate(streets.twins.tolist()):
            loop = real_cells(streets, names, hole).tolist()
            assert sorted([*loop, twin]) == list(grid.cells())
            assert all(grid.distance(*pair) == 1 for pair in pairwise(loop * 2))


def test_a_body_that_leaves_two_holes_is_not_on_the_streets():
    planner = Planner(9, 9, 0)
    streets = planner.layouts[0]
    body = planner.loop(streets, np.zeros(1, np.uint16))
    # The first bend takes its later twin and the last its earlier one. One between has none left.
    body = np.roll(body, -1 - body.tolist().index(streets.twins[-2]))[:-1]
    assert lay_along(streets, body) is not None
    body[body == streets.twins[-1]] = streets.twins[-2]
    assert lay_along(streets, body) is None


@pytest.mark.parametrize(("width", "height"), ODD_BOARDS)
@pytest.mark.parametrize("seed", range(4))
def test_food_that_keeps_to_the_diagonal_is_eaten_safely(width, height, seed):
    """Each route is walked in real cells. Most foods are on a twin."""
    rng, planner, grid = Random(seed), Planner(width, height, seed), Grid(width, height)
    streets, body, holes = planner.layouts[seed % 2], [0], set()
    while len(body) < grid.area:
        free = [cell for cell in grid.cells() if cell not in body]
        twins = [cell for cell in free if cell in streets.twins]
        food = rng.choice(twins if rng.random() < 0.7 else free)
        holes.update(twins if len(twins) == 1 else ())
        route, fewest_steps = planner.route(streets, np.array(body, np.uint16), food)
        assert route.tolist().index(food) + 1 == len(route) >= fewest_steps
        for cell in route.tolist():
            assert grid.distance(body[-1], cell) == 1
            body = body if cell == food else body[1:]
            assert cell not in body
            body.append(cell)
    assert len(holes) > 1


@pytest.mark.parametrize(("width", "height"), ODD_BOARDS)
def test_the_last_food_is_eaten_from_the_first_cell_beside_it(width, height):
    planner, grid = Planner(width, height, 0), Grid(width, height)
    streets = planner.layouts[0]
    names = planner.loop(streets, np.zeros(1, np.uint16))
    for (hole, food), turn in product(enumerate(streets.twins.tolist()), range(len(names))):
        body = np.roll(real_cells(streets, names, hole), turn)
        *way, last = body[-1], *planner.route(streets, body, food)[0].tolist()
        assert (way[1:], last) == (body[: len(way) - 1].tolist(), food)
        assert [grid.distance(int(cell), food) for cell in way].index(1) == len(way) - 1


@numba.njit
def kernel_waits(streets, forecast, clears, length):
    forecast_waits(streets, forecast, clears, length)


def plain_waits(forecast, times, length, foods):
    """The same model as a recursion, forwards through the moments when the tail leaves a bend."""
    duration, usual, bends = forecast.duration, forecast.usual, len(times)
    moments = sorted(
        (lap * length + times[bend], bend) for lap, bend in product(range(3), range(bends))
    )

    def next_beside(twin, index):
        return next(i for i in range(index, len(moments)) if twin - moments[i][1] in (0, 1))

    @cache
    def waits(twin, index, now, left):
        if left == 0:
            return 0
        index = next_beside(twin, index)
        due, bend = moments[index]

        def ending_with(rest):
            empty = usual[rest]
            if index < 2 * bends:
                empty = min(waits(side, index + 1, due, rest) for side in (bend, bend + 1))
            in_hole = [
                due - now - (duration[left] - duration[food]) + filled(twin, index, food)
                for food in range(rest + 1, left + 1)
            ]
            return (rest * empty + sum(in_hole)) / left

        rest = np.interp(duration[left] - (due - now), duration, range(len(duration)))
        return np.interp(rest, range(left + 1), [ending_with(n) for n in range(left + 1)])

    def filled(twin, index, left):
        if index >= 2 * bends:
            return usual[left - 1]
        (now, bend), later = moments[index], next_beside(twin, index + 1)
        at_once = waits(2 * bend + 1 - twin, index + 1, now, left - 1) if left > 2 else 0
        return min(at_once, moments[later][0] - now + filled(twin, later, left))

    return [waits(twin, 0, 0, foods) for twin in range(bends + 1)]


def test_the_forecast_agrees_with_a_plain_recursion():
    rng, streets = Random(0), layouts_for(9, 9)[0]
    forecast, clears = new_forecast(streets), np.zeros(82, np.int16)
    for foods in (0, 1, 2, 3, 5, 8, 12):
        times = [max(time, 0) for time in rng.sample(range(-foods, 82 - foods), 7)]
        clears[streets.twins[1:]] = times
        # The same times twice, since a remembered result must not serve another length.
        for left in (foods, foods + 1):
            kernel_waits(streets, forecast, clears, 81 - left)
            assert forecast.waits == pytest.approx(plain_waits(forecast, times, 81 - left, left))
