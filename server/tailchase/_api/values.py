"""Directions, points, snakes and decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from operator import index
from typing import Any, NamedTuple

from tailchase_shared.game.geometry import OFFSETS, Cell, Grid

XY = tuple[int, int]


class Direction(StrEnum):
    """Equal to its own word, so `Direction.UP == "up"`."""

    UP = "up"
    RIGHT = "right"
    DOWN = "down"
    LEFT = "left"

    @property
    def opposite(self) -> "Direction":
        return OPPOSITES[self]

    @property
    def step(self) -> "Point":
        """What a move this way adds to x and y."""
        return _STEPS[self]


class Point(NamedTuple):
    """(0, 0) is the top left, and y grows downwards. A plain `(x, y)` works wherever this does."""

    x: int
    y: int

    def moved(self, direction: Direction | str) -> "Point":
        """The next point that way. It knows of no edges or walls, as `Board.neighbours` does."""
        dx, dy = _STEPS[direction_of(direction)]
        return Point(self.x + dx, self.y + dy)


@dataclass(frozen=True, init=False)
class Snake:
    """A living snake on one tick. It does not change as the game goes on."""

    seat: int
    # Head first. Under Battlesnake rules the last segments may share a point.
    body: tuple[Point, ...]
    heading: Direction
    # Food eaten.
    score: int
    # None under rules without hunger.
    health: int | None

    def __init__(
        self, seat: int, body: tuple[Point, ...], heading: Direction, score: int, health: int | None
    ) -> None:
        # A search makes these by the million, and a frozen dataclass's own way is twice as slow.
        fields = self.__dict__
        fields["seat"], fields["body"], fields["heading"] = seat, body, heading
        fields["score"], fields["health"] = score, health

    @property
    def head(self) -> Point:
        return self.body[0]

    @property
    def tail(self) -> Point:
        return self.body[-1]

    @property
    def length(self) -> int:
        return len(self.body)


@dataclass(frozen=True)
class Decision:
    """A move, with the reason and the planned path for the overlay to show."""

    move: Direction | str
    reason: str = ""
    # Starts with the point that `move` enters, as `Board.path` gives it.
    path: Sequence[XY] = ()


# Clockwise, so that the engine's directions index it.
DIRECTIONS = tuple(Direction)
OPPOSITES = dict(zip(DIRECTIONS, DIRECTIONS[2:] + DIRECTIONS[:2], strict=True))
_STEPS = {way: Point(*offset) for way, offset in zip(DIRECTIONS, OFFSETS, strict=True)}
_BY_WORD = {way.value: way for way in DIRECTIONS}


def direction_of(move: object) -> Direction:
    """Reads whatever a bot's `move` may return. Raises ValueError for anything else."""
    if type(move) is str and move in _BY_WORD:
        return _BY_WORD[move]
    word = move.move if isinstance(move, Decision) else move
    if isinstance(word, str) and (way := _BY_WORD.get(word.lower())):
        return way
    raise ValueError(f'{word!r:.40} is not a move. Give "up", "down", "left" or "right".')


def whole_number(what: str, value: object) -> int:
    """Takes numpy's integers too."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{what} must be a whole number, not {value!r:.40}.")
    return index(value)


def size_of(size: Any) -> XY:
    try:
        width, height = size
        return index(width), index(height)
    except (TypeError, ValueError):
        advice = "Give (width, height), such as (11, 11)."
        raise TypeError(f"{size!r:.60} is not a size. {advice}") from None


def cell_at(grid: Grid, point: object) -> Cell | None:
    """None if the point is off the board. Raises TypeError if it is no point."""
    match point:
        case [x, y] if hasattr(x, "__index__") and hasattr(y, "__index__"):
            column, row = index(x), index(y)
            inside = 0 <= column < grid.width and 0 <= row < grid.height
            return grid.cell(column, row) if inside else None
    raise TypeError(f"{point!r} is not a point. Give a point as (x, y), and several in a list.")
