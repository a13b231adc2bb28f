"""The board as a bot's author sees it: points instead of cell numbers, and nothing to break."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import compress
from operator import index
from typing import NamedTuple

from msgspec.structs import replace

from tailchase_server.bots import safety
from tailchase_server.search.astar import a_star
from tailchase_server.search.bitboard import bit_grid, to_bits
from tailchase_shared.game import board as engine
from tailchase_shared.game import geometry
from tailchase_shared.game.geometry import Cell
from tailchase_shared.game.snapshot import SnakeState

XY = tuple[int, int]


class Direction(StrEnum):
    """Equal to its own word, so `Direction.UP == "up"`."""

    UP = "up"
    RIGHT = "right"
    DOWN = "down"
    LEFT = "left"


class Point(NamedTuple):
    """(0, 0) is the top left, and y grows downwards. A plain `(x, y)` works wherever this does."""

    x: int
    y: int


@dataclass(frozen=True)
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


class Board:
    """The game on one tick, seen from your seat. Tailchase makes it; you only read it."""

    def __init__(self, board: engine.Board, seat: int, seconds: float) -> None:
        self._board, self._seat, self._grid = board, seat, board.grid
        self._table = _point_table(board.grid)
        self._obstacles = frozenset(safety.obstacles(board, seat))
        self.width: int = board.grid.width
        self.height: int = board.grid.height
        self.wraps: bool = board.grid.wrap
        self.rules: str = board.settings.rules
        self.tick: int = board.tick
        # The time you have for this move.
        self.seconds: float = seconds
        self.food: frozenset[Point] = self._points(board.food)
        self.hazards: frozenset[Point] = self._points(board.hazards)
        self.walls: frozenset[Point] = self._points(board.grid.walls)
        # The living snakes, you included.
        self.snakes: tuple[Snake, ...] = tuple(self._snake(other) for other in board.living())
        self.rivals: tuple[Snake, ...] = tuple(s for s in self.snakes if s.seat != seat)

    def safe_moves(self, snake: Snake) -> dict[Direction, Point]:
        """The moves that hit no wall or body on this tick, each with the point it enters."""
        moves = safety.open_moves(self._board_with(snake), snake.seat)
        return {Direction(move.word): self._point(cell) for move, cell in moves}

    def contested(self, snake: Snake) -> frozenset[Point]:
        """The points that a rival at least as long as this snake can enter on this tick."""
        return self._points(safety.contested(self._board_with(snake), snake.seat))

    def path(self, start: XY, goals: Iterable[XY], avoid: Iterable[XY] = ()) -> list[Point]:
        """A shortest way to the nearest goal (A*), without `start`. Empty if there is none.

        It goes round walls, `avoid` and bodies as they lie now, though it may end on a tail. From
        your own head it always begins with a safe move.
        """
        cell, avoided = self._cell(start), self._cells(avoid)
        tails = self._cells(snake.tail for snake in self.snakes)
        targets = self._cells(goals) - (self._obstacles - tails)
        blocked = (self._obstacles - targets) | avoided | {cell}
        if cell == self._board.snakes[self._seat].head:
            steps = [
                to for _, to in safety.open_moves(self._board, self._seat) if to not in avoided
            ]
        else:
            steps = [to for to in self._grid.neighbours[cell] if to not in blocked]
        return [self._point(to) for to in a_star(self._grid, steps, targets, blocked, {}).path]

    def flood(self, start: XY, avoid: Iterable[XY] = ()) -> frozenset[Point]:
        """`start` and every point that can be reached from it, round walls, `avoid` and bodies."""
        bits = bit_grid(self._grid)
        free = bits.playable & ~to_bits(self._obstacles | self._cells(avoid))
        digits = f"{bits.flood(1 << self._cell(start), free):b}"
        return frozenset(compress(self._table, map("1".__eq__, reversed(digits))))

    def is_free(self, point: XY) -> bool:
        """Whether the point is on the board, with no wall or body that would stop you."""
        return any(cell not in self._obstacles for cell in self._cells([point]))

    def neighbours(self, point: XY) -> dict[Direction, Point]:
        """Where each direction leads, bodies or not. Walls and edges are left out."""
        exits = self._grid.exits(self._cell(point))
        return {Direction(move.word): self._point(cell) for move, cell in exits}

    def direction(self, start: XY, end: XY) -> Direction:
        """The way from a point to its neighbour. Raises ValueError if they do not touch."""
        move = self._grid.direction(self._cell(start), self._cell(end))
        if move is None:
            raise ValueError(f"No single move leads from {start} to {end}.")
        return Direction(move.word)

    def distance(self, start: XY, end: XY) -> int:
        """The fewest steps between two points if nothing were in the way."""
        return self._grid.distance(self._cell(start), self._cell(end))

    def __str__(self) -> str:
        """The board as text, for `print`. Heads are capitals: Y is you, R a rival."""
        marks = dict.fromkeys(self.hazards, "~") | dict.fromkeys(self.food, "*")
        marks |= dict.fromkeys(self.walls, "#")
        for snake in self.snakes:
            letter = "y" if snake.seat == self._seat else "r"
            marks |= dict.fromkeys(snake.body, letter) | {snake.head: letter.upper()}
        return "\n".join(
            " ".join(marks.get(Point(x, y), ".") for x in range(self.width))
            for y in range(self.height)
        )

    def _board_with(self, snake: Snake) -> engine.Board:
        """The board with this snake in its seat. A bot that looks ahead passes altered ones."""
        if snake in self.snakes:
            return self._board
        snapshot, body = self._board.snapshot(), tuple(map(self._cell, snake.body))
        if snake.seat not in range(len(snapshot.snakes)):
            raise ValueError(f"There is no seat {snake.seat}.")
        if not body or not self._grid.walls.isdisjoint(body):
            raise ValueError("A snake needs a body, with no part of it on a wall.")
        # Whoever moves a body seldom sets its heading as well.
        heading = self._grid.direction(body[1], body[0]) if len(body) > 1 else None
        if heading is None:
            heading = geometry.Direction[Direction(snake.heading).name]
        snakes = list(snapshot.snakes)
        snakes[snake.seat] = SnakeState(body, heading)
        return engine.Board(replace(snapshot, snakes=tuple(snakes)))

    def _snake(self, seat: int) -> Snake:
        snake = self._board.snakes[seat]
        body = tuple(map(self._point, snake.body))
        return Snake(seat, body, Direction(snake.heading.word), snake.score, snake.health)

    def _point(self, cell: Cell) -> Point:
        return self._table[cell]

    def _points(self, cells: Iterable[Cell]) -> frozenset[Point]:
        return frozenset(map(self._point, cells))

    def _cell(self, point: XY) -> Cell:
        cell = cell_at(self._grid, point)
        if cell is None:
            raise ValueError(f"{point} is not on the board.")
        return cell

    def _cells(self, points: Iterable[XY]) -> set[Cell]:
        """Those that are on the board and are not walls."""
        cells = (cell_at(self._grid, point) for point in points)
        return {cell for cell in cells if cell is not None and cell not in self._grid.walls}


@lru_cache(maxsize=1)
def _point_table(grid: geometry.Grid) -> tuple[Point, ...]:
    """Each cell's point. Making them anew would be most of a flood's work."""
    return tuple(Point(*grid.xy(cell)) for cell in range(grid.area))


def cell_at(grid: geometry.Grid, point: object) -> Cell | None:
    """None if the point is off the board. Raises TypeError if it is no point."""
    match point:
        case [x, y] if hasattr(x, "__index__") and hasattr(y, "__index__"):
            column, row = index(x), index(y)
            inside = 0 <= column < grid.width and 0 <= row < grid.height
            return grid.cell(column, row) if inside else None
    raise TypeError(f"{point!r} is not a point. Give a point as (x, y), and several in a list.")
