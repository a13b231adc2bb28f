"""What a policy is shown and what it answers: the layout that every environment keeps to."""

from dataclasses import dataclass
from enum import IntEnum
from numbers import Integral
from operator import index
from typing import Any, Literal, SupportsIndex, get_args

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tailchase_shared.game.geometry import DIRECTIONS, Direction, Grid
from tailchase_shared.game.settings import MAX_SIDE

ObservationKind = Literal["grid", "view", "features"]
ActionKind = Literal["absolute", "relative"]
Observation = NDArray[Any]
Mask = NDArray[np.int8]

DEFAULT_VIEW_SIZE = 11
# From a corner of the largest board, this shows the opposite one.
MAX_VIEW_SIZE = 2 * MAX_SIDE - 1
# Each relative action's quarter turns clockwise: left, straight on, right.
TURNS = (-1, 0, 1)


class Tile(IntEnum):
    """What a cell of a grid or a view holds. A tail that will not move counts as body."""

    EMPTY = 0
    FOOD = 1
    HAZARD = 2
    WALL = 3
    BODY = 4
    TAIL = 5
    HEAD_UP = 6
    HEAD_RIGHT = 7
    HEAD_DOWN = 8
    HEAD_LEFT = 9
    RIVAL_BODY = 10
    RIVAL_TAIL = 11
    # Of a rival at least as long, which a head-on meeting would not beat.
    RIVAL_HEAD = 12
    SHORTER_RIVAL_HEAD = 13


class Feature(IntEnum):
    """Where each feature lies in the vector. The first six have a number for each direction."""

    SAFE = 0
    CLEAR = 4
    ROOM = 8
    FOOD = 12
    CONTESTED = 16
    HAZARD = 20
    FOOD_DISTANCE = 24
    LENGTH = 25
    HEALTH = 26
    LEAD = 27


FEATURE_COUNT = max(Feature) + 1
_ONE_HOT = np.eye(len(Tile), dtype=np.uint8)


@dataclass(frozen=True)
class Encoding:
    """A choice of observation and of actions. Making one checks it."""

    observation: ObservationKind = "grid"
    actions: ActionKind = "absolute"
    view_size: int = DEFAULT_VIEW_SIZE
    one_hot: bool = False

    def __post_init__(self) -> None:
        _check_choice("observation", self.observation, get_args(ObservationKind))
        _check_choice("actions", self.actions, get_args(ActionKind))
        size = self.view_size
        if not isinstance(size, Integral) or size not in range(3, MAX_VIEW_SIZE + 1, 2):
            raise ValueError(
                f"view_size must be an odd number from 3 to {MAX_VIEW_SIZE}, not {size!r:.60}."
            )
        if size != DEFAULT_VIEW_SIZE and self.observation != "view":
            raise ValueError('view_size is for the observation "view".')
        if self.one_hot and self.observation == "features":
            raise ValueError('one_hot is for the observations "grid" and "view".')

    @property
    def relative(self) -> bool:
        return self.actions == "relative"

    @property
    def action_count(self) -> int:
        return len(TURNS if self.relative else DIRECTIONS)

    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self.action_count)

    def observation_space(self, grid: Grid) -> spaces.Box:
        if self.observation == "features":
            return spaces.Box(0, 1, (FEATURE_COUNT,), np.float32)
        if self.one_hot:
            return spaces.Box(0, 1, (*self.tiles_shape(grid), len(Tile)), np.uint8)
        return spaces.Box(0, int(max(Tile)), self.tiles_shape(grid), np.uint8)

    def tiles_shape(self, grid: Grid) -> tuple[int, int]:
        """The rows and columns of a grid or a view."""
        if self.observation == "view":
            return self.view_size, self.view_size
        return grid.height, grid.width

    def finish(self, observations: Observation) -> Observation:
        """Apply `one_hot` to one observation, or to a batch."""
        return _ONE_HOT.take(observations, axis=0) if self.one_hot else observations

    def moves(self, heading: Direction) -> tuple[Direction, ...]:
        """The move that each action stands for."""
        return _RELATIVE_MOVES[heading] if self.relative else DIRECTIONS

    def move(self, heading: Direction, action: SupportsIndex) -> Direction:
        """Raises ValueError for anything but one of the actions."""
        try:
            number = index(action)
        except TypeError:
            number = None
        if number is None or isinstance(action, bool) or not 0 <= number < self.action_count:
            raise ValueError(
                f"{action!r:.60} is not an action. "
                f"The {self.actions} actions are the integers 0 to {self.action_count - 1}."
            )
        return self.moves(heading)[number]


def turned(direction: Direction, quarter_turns: int) -> Direction:
    return DIRECTIONS[(direction + quarter_turns) % len(DIRECTIONS)]


_RELATIVE_MOVES = [tuple(turned(heading, turn) for turn in TURNS) for heading in DIRECTIONS]


def _check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r:.60}.")
