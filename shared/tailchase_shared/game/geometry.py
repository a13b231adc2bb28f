"""Cells, directions and the grid that joins them."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

# y * width + x, with the origin at the top left.
Cell = int


class Direction(IntEnum):
    """Numbered clockwise. UP is 0, so compare with None rather than testing truth."""

    UP = 0
    RIGHT = 1
    DOWN = 2
    LEFT = 3

    @property
    def opposite(self) -> "Direction":
        return DIRECTIONS[self ^ 2]

    @property
    def word(self) -> str:
        return self.name.lower()


DIRECTIONS = tuple(Direction)
OFFSETS = ((0, -1), (1, 0), (0, 1), (-1, 0))


@dataclass(frozen=True)
class Grid:
    """The shape of a board. Ask it for neighbours, and edges and walls need no special case."""

    width: int
    height: int
    wrap: bool = False
    walls: frozenset[Cell] = frozenset()

    @cached_property
    def area(self) -> int:
        """The number of cell indices, walls included."""
        return self.width * self.height

    @cached_property
    def playable(self) -> int:
        return self.area - len(self.walls)

    def cell(self, x: int, y: int) -> Cell:
        return y * self.width + x

    def xy(self, cell: Cell) -> tuple[int, int]:
        return cell % self.width, cell // self.width

    def cells(self) -> Iterator[Cell]:
        """Every playable cell."""
        return (cell for cell in range(self.area) if cell not in self.walls)

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell < self.area and cell not in self.walls

    def step(self, cell: Cell, direction: Direction) -> Cell | None:
        """The next cell that way, or None at an edge or a wall."""
        width, height = self.width, self.height
        dx, dy = OFFSETS[direction]
        x, y = cell % width + dx, cell // width + dy
        if not (0 <= x < width and 0 <= y < height):
            if not self.wrap:
                return None
            x, y = x % width, y % height
        target = y * width + x
        return None if target in self.walls else target

    def exits(self, cell: Cell) -> list[tuple[Direction, Cell]]:
        """Each way out of a cell, with where it leads."""
        return [(way, to) for way in DIRECTIONS if (to := self.step(cell, way)) is not None]

    @cached_property
    def steps(self) -> tuple[tuple[Cell | None, ...], ...]:
        """`step` as a table for searches, by direction and then by cell. Built on first use."""
        width = self.width
        cells = [None if cell in self.walls else cell for cell in range(self.area)]
        # What lies beyond an edge is the far side, or nothing.
        beyond: list[Cell | None] = cells if self.wrap else [None] * self.area
        up, down = beyond[-width:] + cells[:-width], cells[width:] + beyond[:width]
        right, left = [*cells[1:], None], [None, *cells[:-1]]
        right[width - 1 :: width], left[::width] = beyond[::width], beyond[width - 1 :: width]
        return tuple(up), tuple(right), tuple(down), tuple(left)

    @cached_property
    def neighbours(self) -> tuple[tuple[Cell, ...], ...]:
        """Each cell's neighbours, as a table for searches. Built on first use."""
        around = zip(*self.steps, strict=True)
        return tuple(tuple([to for to in ends if to is not None]) for ends in around)

    def direction(self, start: Cell, end: Cell) -> Direction | None:
        """The way from a cell to its neighbour, or None if they do not touch."""
        for way in DIRECTIONS:
            if self.step(start, way) == end:
                return way
        return None

    def distance(self, start: Cell, end: Cell) -> int:
        """The fewest steps between two cells if nothing were in the way."""
        dx = abs(start % self.width - end % self.width)
        dy = abs(start // self.width - end // self.width)
        if self.wrap:
            return min(dx, self.width - dx) + min(dy, self.height - dy)
        return dx + dy
