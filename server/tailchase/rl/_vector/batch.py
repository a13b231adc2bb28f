"""Many games at once. This is all of Python's dealings with the kernels."""

from math import prod

import numpy as np

from tailchase.rl._encoding import FEATURE_COUNT, Mask, Observation, Tile
from tailchase.rl._setup import Setup
from tailchase.rl._vector.features import Flood, fill_features
from tailchase.rl._vector.openings import describe_openings, open_games
from tailchase.rl._vector.rules import describe_rules
from tailchase.rl._vector.safety import fill_masks
from tailchase.rl._vector.state import CHUNK, HAS_HAZARD, Array, Food, Game, Games, Rules, Snake
from tailchase.rl._vector.stepping import Results, advance
from tailchase.rl._vector.views import OVERHANG, fill_grids, fill_views, sight_lines
from tailchase_server.search.records import record_type
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Death
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.snapshot import SnakeState, Snapshot

_GAME, _FOOD, _SNAKE = record_type(Game), record_type(Food), record_type(Snake)


class Batch:
    """Games with one setup, each with its own stream of chance. None is open at first.

    Rows and games are given as arrays of their numbers, and every array returned is a new one.
    """

    def __init__(self, setup: Setup, games: int, max_episode_steps: int | None) -> None:
        self._settings, self._encoding = setup.settings, setup.encoding
        self._rules = describe_rules(setup, max_episode_steps)
        self._openings = describe_openings(setup.settings, self._rules)
        self._lines = sight_lines(setup.settings.grid, setup.encoding.view_size)
        self._games = _allocate(self._rules, games)

    @property
    def over(self) -> Array:
        """The games that have ended."""
        return self._games.over.nonzero()[0]

    def field(self, name: str, dtype: type[np.generic] = np.int64) -> Array:
        """One field of `Snake`, for every row."""
        return self._games.snakes[name].astype(dtype)

    def seed(self, game: int, seed: int) -> None:
        state = np.random.SeedSequence(seed).generate_state(1, np.uint64)
        self._games.records["random_state"][game] = state[0]

    def open(self, games: Array) -> None:
        open_games(self._rules, self._games, self._openings, games)

    def advance(self, actions: Array) -> Results:
        """Play a tick in each game that is not over. Nothing checks the actions' range here."""
        results = Results.zeros(len(actions))
        advance(self._rules, self._games, actions, results)
        return results

    def observations(self, rows: Array) -> Observation:
        rules, games, encoding = self._rules, self._games, self._encoding
        if encoding.observation == "features":
            vectors = np.zeros((len(rows), FEATURE_COUNT), np.float32)
            size = rules.outside + 1
            flood = Flood(np.zeros(size, np.int64), np.empty(size, np.uint16))
            fill_features(rules, games, rows, flood, vectors)
            return vectors
        shape = (len(rows), *encoding.tiles_shape(self._settings.grid))
        tiles = np.empty(prod(shape) + OVERHANG, np.uint8)
        if encoding.observation == "view":
            fill_views(rules, games, rows, self._lines, tiles)
        else:
            fill_grids(rules, games, rows, tiles)
        return encoding.finish(tiles[:-OVERHANG].reshape(shape))

    def masks(self, rows: Array) -> Mask:
        masks = np.empty((len(rows), self._encoding.action_count), np.int8)
        fill_masks(self._rules, self._games, rows, masks)
        return masks

    def board(self, game: int) -> Board:
        """A game's position on a real board. It has no outcome, and no true cause for a death."""
        games, seats = self._games, self._rules.snakes
        record = games.records[game]
        snakes = tuple(self._snake(game * seats + seat) for seat in range(seats))
        food = tuple(games.food[game, : record["food_count"]].tolist())
        hazards = tuple(np.flatnonzero(games.cells[game] & HAS_HAZARD).tolist())
        return Board(Snapshot(self._settings, snakes, food, int(record["tick"]), hazards))

    def _snake(self, row: int) -> SnakeState:
        snake = dict(zip(_SNAKE.names or (), self._games.snakes[row].item(), strict=True))
        places = snake["head_at"] - np.arange(snake["length"] - snake["stacked"])
        cells = self._games.trails[row].take(places, mode="wrap").tolist()
        return SnakeState(
            (*cells, *[snake["tail"]] * snake["stacked"]),
            DIRECTIONS[snake["heading"]],
            snake["score"],
            snake["health"] if self._rules.battlesnake else None,
            None if snake["alive"] else Death(snake["seat"], Cause.LEFT),
        )


def _allocate(rules: Rules, count: int) -> Games:
    rows, area = count * rules.snakes, rules.outside
    snakes = np.zeros(rows, _SNAKE)
    snakes["game"], snakes["seat"] = np.divmod(np.arange(rows), rules.snakes)
    # Battlesnake's food piles up. Elsewhere new food only comes before the stale goes.
    most_food = area if rules.battlesnake else 2 * rules.food
    return Games(
        records=np.zeros(count, _GAME),
        over=np.zeros(count, np.bool_),
        cells=np.zeros((count, area + CHUNK), np.uint16),
        food=np.zeros((count, most_food), _FOOD),
        snakes=snakes,
        trails=np.zeros((rows, 1 << area.bit_length()), np.uint16),
        # A view's corner may be off the board both ways, which is `outside` twice.
        tiles=np.full((rows, 2 * area + CHUNK), Tile.WALL, np.uint8),
    )
