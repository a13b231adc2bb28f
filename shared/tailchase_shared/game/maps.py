"""The built-in maps, drawn to fit any size from MIN_MAP_SIDE up.

Each looks the same after a half turn, so duels are fair, and none has a dead end.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.geometry import Cell

MIN_MAP_SIDE = 11


class Axis(NamedTuple):
    """A cell's place along one side of the board."""

    at: int
    side: int

    @property
    def from_edge(self) -> int:
        return min(self.at, self.side - 1 - self.at)

    @property
    def from_middle(self) -> int:
        """0 for the middle cell, or for the middle two of an even side."""
        return (self.side - 1) // 2 - self.from_edge


@dataclass(frozen=True)
class Map:
    """A built-in map: a rule that says which cells are walls, at any board size."""

    name: str
    # One line for menus.
    summary: str
    _is_wall: Callable[[Axis, Axis], bool]

    def walls(self, width: int, height: int) -> tuple[Cell, ...]:
        """Raises SettingsError if the board is too small for this map."""
        if min(width, height) < MIN_MAP_SIDE:
            raise SettingsError(
                f"The map {self.name} needs a board of at least {MIN_MAP_SIDE}x{MIN_MAP_SIDE}, "
                f"not {width}x{height}."
            )
        columns = [Axis(x, width) for x in range(width)]
        rows = [Axis(y, height) for y in range(height)]
        return tuple(y.at * width + x.at for y in rows for x in columns if self._is_wall(x, y))


def _spaced(axis: Axis, count: int, thickness: int) -> bool:
    """Whether the cell lies in one of `count` bands with equal gaps around them."""
    gap = (axis.side - count * thickness) / (count + 1)
    starts = (round(gap + band * (gap + thickness)) for band in range((count + 1) // 2))
    return any(start <= axis.from_edge < start + thickness for start in starts)


def _pillars(x: Axis, y: Axis) -> bool:
    return all(_spaced(axis, max(2, (axis.side - 3) // 5), 2) for axis in (x, y))


def _cross(x: Axis, y: Axis) -> bool:
    def arm(along: Axis, across: Axis) -> bool:
        clear = max(2, along.side // 7)
        return across.from_middle == 0 and min(along.from_edge, along.from_middle) >= clear

    return arm(x, y) or arm(y, x)


def _rooms(x: Axis, y: Axis) -> bool:
    def partition(along: Axis, across: Axis) -> bool:
        door = _spaced(along, 2, max(2, along.side // 7))
        return across.from_middle == 0 and not door

    return partition(x, y) or partition(y, x)


def _fort(x: Axis, y: Axis) -> bool:
    margin = max(2, min(x.side, y.side) // 5)
    gate = any(axis.from_middle < max(2, axis.side // 12) for axis in (x, y))
    return min(x.from_edge, y.from_edge) == margin and not gate


def _lanes(x: Axis, y: Axis) -> bool:
    crossing = min(x.from_edge, x.from_middle) < max(2, x.side // 12)
    return _spaced(y, (y.side - 2) // 8 * 2, 1) and not crossing


def _slalom(x: Axis, y: Axis) -> bool:
    fences = 2 * max(1, x.side // 16)
    columns = [round((fence + 1) * (x.side + 1) / (fences + 1)) - 1 for fence in range(fences // 2)]
    if x.from_edge not in columns:
        return False
    from_top = (columns.index(x.from_edge) % 2 == 0) == (x.at == x.from_edge)
    return (y.at if from_top else y.side - 1 - y.at) < 3 * y.side // 5


def _island(x: Axis, y: Axis) -> bool:
    reach = min(x.side, y.side) // 4
    return x.from_edge + y.from_edge < reach or x.from_middle + y.from_middle < reach


def _portals(x: Axis, y: Axis) -> bool:
    gap = any(axis.from_middle < max(2, axis.side // 8) for axis in (x, y))
    return min(x.from_edge, y.from_edge) == 0 and not gap


DESIGNS = (
    Map("pillars", "Rows of pillars to weave between.", _pillars),
    Map("cross", "Four arms around an open centre.", _cross),
    Map("rooms", "Four rooms, with a door in each wall.", _rooms),
    Map("fort", "A walled yard with four gates, and a road around it.", _fort),
    Map("lanes", "Long lanes, crossed in the middle and at the ends.", _lanes),
    Map("slalom", "Fences from above and below make one winding course.", _slalom),
    Map("island", "A diamond in the middle, and no corners to hide in.", _island),
    Map("portals", "A wall around the edge with four gaps. Best with wrapped edges.", _portals),
)
MAPS = {design.name: design for design in DESIGNS}


@lru_cache(maxsize=8)
def map_name(width: int, height: int, walls: tuple[Cell, ...]) -> str | None:
    """The built-in map that has just these walls at this size, if any has."""
    designs = DESIGNS if walls and min(width, height) >= MIN_MAP_SIDE else ()
    return next((design.name for design in designs if design.walls(width, height) == walls), None)
