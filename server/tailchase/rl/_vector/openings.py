"""New games. The real rules say where snakes may start, and a kernel draws from those places."""

from random import Random
from typing import Annotated, NamedTuple

import numpy as np

from tailchase.rl._encoding import Tile
from tailchase.rl._vector.chance import below
from tailchase.rl._vector.compiling import inner, outer
from tailchase.rl._vector.food import add_food, scatter_food
from tailchase.rl._vector.state import CHUNK, HAS_WALL, NO_CELL, WAYS, Array, Games, Index, Rules
from tailchase.rl._vector.tiles import paint_snakes
from tailchase_server.search.records import record_type
from tailchase_server.search.simd import load, store
from tailchase_shared.game.rules import battlesnake_starts, rule_set
from tailchase_shared.game.settings import MAX_START_LENGTH, GameSettings
from tailchase_shared.game.snapshot import MAX_HEALTH, SnakeState


class Start:
    """A place for one snake."""

    heading: Index
    length: Index
    # One of the first `food_choices` cells gets a food.
    food_choices: Index
    food: Annotated[Array, np.uint16, WAYS]
    # The cells that it lies on, the tail first.
    cell_count: Index
    cells: Annotated[Array, np.uint16, MAX_START_LENGTH]


class Openings(NamedTuple):
    """Every way that a game can open."""

    # [group, index]: a Start. Seats take those of a random group in a random order, then the next.
    starts: Array
    # A cell that always has food, or NO_CELL; and how much more is put anywhere.
    fixed_food: int
    scattered_food: int
    # A game's `cells` and a row's `tiles`, with nothing but walls.
    blank_cells: Array
    blank_tiles: Array


def describe_openings(settings: GameSettings, rules: Rules) -> Openings:
    grid = settings.grid
    cells = np.full(grid.area + CHUNK, HAS_WALL, np.uint16)
    cells[list(grid.cells())] = 0
    tiles = np.where(cells, Tile.WALL, Tile.EMPTY).astype(np.uint8)
    if rules.battlesnake and battlesnake_starts.has_fixed_start(grid):
        starts = _fixed_starts(settings, rules)
        centre = NO_CELL if rules.constricts else grid.cell(*battlesnake_starts.centre(grid))
        return Openings(starts, centre, 0, cells, tiles)
    # Any other opening differs from this one only in the order of its snakes, and in its food.
    sample = rule_set(settings.rules).start(settings, rules.snakes, Random(0))
    return Openings(_table([list(sample.snakes)]), NO_CELL, len(sample.food), cells, tiles)


def _fixed_starts(settings: GameSettings, rules: Rules) -> Array:
    groups = battlesnake_starts.spot_groups(settings.grid)
    length = settings.start_length
    starts = _table([[SnakeState((at,) * length, way) for at, way in group] for group in groups])
    for start in () if rules.constricts else starts.flat:
        cells = battlesnake_starts.own_food_cells(
            settings.grid, int(start["cells"][0]), rules.snakes
        )
        start["food_choices"], start["food"][: len(cells)] = len(cells), cells
    return starts


def _table(groups: list[list[SnakeState]]) -> Array:
    starts = np.zeros((len(groups), len(groups[0])), _START)
    for start, snake in zip(starts.flat, (one for group in groups for one in group), strict=True):
        cells = list(dict.fromkeys(reversed(snake.body)))
        start["heading"], start["length"] = snake.heading, len(snake.body)
        start["cell_count"], start["cells"][: len(cells)] = len(cells), cells
    return starts


_START = record_type(Start)


@inner
def _place_snake(rules: Rules, games: Games, game: int, seat: int, start: Start) -> None:
    row, last = game * rules.snakes + seat, start.cell_count - 1
    for index in range(start.cell_count):
        games.trails[row, index] = start.cells[index]
        games.cells[game, start.cells[index]] |= 1 << seat
    snake = games.snakes[row]
    snake.alive, snake.heading, snake.score, snake.health = True, start.heading, 0, MAX_HEALTH
    snake.length, snake.stacked = start.length, start.length - start.cell_count
    snake.head, snake.head_at = start.cells[last], last
    snake.tail, snake.tail_at = start.cells[0], 0
    snake.neck = start.cells[last - 1] if last else NO_CELL
    if start.food_choices:
        add_food(rules, games, game, start.food[below(games.records[game], start.food_choices)])


@inner
def _place_snakes(rules: Rules, games: Games, game: int, openings: Openings) -> None:
    record, (groups, size) = games.records[game], openings.starts.shape
    group, taken = below(record, groups), 0
    for seat in range(rules.snakes):
        if taken == (1 << size) - 1:
            group, taken = (group + 1) % groups, 0
        index = below(record, size)
        while taken >> index & 1:
            index = below(record, size)
        taken |= 1 << index
        _place_snake(rules, games, game, seat, openings.starts[group, index])


@inner
def _copy_board(rules: Rules, source: Array, target: Array) -> None:
    for cell in range(0, rules.outside + 1, CHUNK):
        store(target, cell, load(source, cell, CHUNK))


@inner
def _open(rules: Rules, games: Games, game: int, openings: Openings) -> None:
    record = games.records[game]
    record.tick = record.last_meal = record.food_count = 0
    games.over[game] = False
    _copy_board(rules, openings.blank_cells, games.cells[game])
    for seat in range(rules.snakes):
        _copy_board(rules, openings.blank_tiles, games.tiles[game * rules.snakes + seat])
    _place_snakes(rules, games, game, openings)
    if openings.fixed_food != NO_CELL:
        add_food(rules, games, game, openings.fixed_food)
    scatter_food(rules, games, game, openings.scattered_food, False)
    paint_snakes(rules, games, game, True)


@outer
def open_games(rules: Rules, games: Games, openings: Openings, chosen: Array) -> None:
    """Begin anew each game whose number is in `chosen`."""
    for game in chosen:
        _open(rules, games, game, openings)
