"""What lies behind a public board: a position that never changes, so that many can share parts."""

from functools import lru_cache
from typing import Self

from msgspec import Struct

from tailchase._api.values import DIRECTIONS, Direction, Point
from tailchase_server.search.bitboard import Bits, to_bits
from tailchase_shared.game import board as engine
from tailchase_shared.game import geometry
from tailchase_shared.game.diff import Cause, Death
from tailchase_shared.game.geometry import Cell, Grid
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Battlesnake, Constrictor
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import SnakeState, Snapshot


class Layout:
    """A grid with its tables, which `layout_of` shares among all boards of one shape."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.points = tuple(Point(*grid.xy(cell)) for cell in range(grid.area))
        self.walls = frozenset(self.points[cell] for cell in grid.walls)
        # Each cell as a set of one. Looking it up is quicker than shifting.
        self.bits = tuple(1 << cell for cell in range(grid.area))
        # Where a direction leads from each cell: None at an edge or a wall.
        self.steps = dict(zip(DIRECTIONS, grid.steps, strict=True))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and self.grid == other.grid

    def __hash__(self) -> int:
        return hash(self.grid)

    def __reduce__(self) -> tuple[object, ...]:
        grid = self.grid
        return layout_of, (Grid(grid.width, grid.height, grid.wrap, grid.walls),)


@lru_cache(maxsize=4)
def layout_of(grid: Grid) -> Layout:
    return Layout(grid)


class Setup(Struct, frozen=True):
    """All that a step leaves alone. Settings that only decide chance are no part of it."""

    rules: str
    layout: Layout
    seats: frozenset[int]
    # Sorted. A cell that is listed twice hurts twice.
    hazards: tuple[Cell, ...]
    hazard_damage: int
    tick_limit: int | None
    food_target: int | None
    # Whether another snake's body is an obstacle.
    solid: bool
    battlesnake: bool
    constrictor: bool


class LiveSnake(Struct, frozen=True, gc=False):
    """A living snake, in cells."""

    seat: int
    # Head first.
    body: tuple[Cell, ...]
    heading: Direction
    score: int
    health: int | None
    # The cells of all segments but the last: those that it still covers after any move.
    trunk: Bits

    @classmethod
    def of(
        cls, seat: int, body: tuple[Cell, ...], heading: Direction, score: int, health: int | None
    ) -> Self:
        return cls(seat, body, heading, score, health, to_bits(body[:-1]))


class Position(Struct, frozen=True, gc=False):
    """A game on one tick, as far as its players can know it."""

    setup: Setup
    tick: int
    snakes: tuple[LiveSnake, ...]
    food: frozenset[Cell]
    over: bool
    winner: int | None

    @classmethod
    def of(cls, board: engine.Board) -> Self:
        """It shares nothing with the board, which may go on changing."""
        snakes = tuple(
            LiveSnake.of(seat, tuple(one.body), DIRECTIONS[one.heading], one.score, one.health)
            for seat, one in enumerate(board.snakes)
            if one.death is None
        )
        over, winner = board.outcome is not None, board.outcome.winner if board.outcome else None
        return cls(_setup_of(board), board.tick, snakes, frozenset(board.food), over, winner)

    def snake(self, seat: int) -> LiveSnake | None:
        for snake in self.snakes:
            if snake.seat == seat:
                return snake
        return None

    def engine_board(self) -> engine.Board:
        """A board for code that reads the engine's. Only what lies on it is true to the game:
        it has no outcome, and its dead snakes are placeholders."""
        setup, grid = self.setup, self.setup.layout.grid
        settings = GameSettings(
            setup.rules,
            grid.width,
            grid.height,
            wrap=grid.wrap,
            walls=tuple(sorted(grid.walls)),
            hazard_damage=setup.hazard_damage,
        )
        states = [dead_snake(grid, seat) for seat in range(len(setup.seats))]
        for snake in self.snakes:
            heading = geometry.Direction[snake.heading.name]
            states[snake.seat] = SnakeState(snake.body, heading, snake.score, snake.health)
        food = tuple((cell, self.tick) for cell in sorted(self.food))
        return engine.Board(Snapshot(settings, tuple(states), food, self.tick, setup.hazards))


def dead_snake(grid: Grid, seat: int) -> SnakeState:
    """A placeholder. The engine wants a body and a cause of death, and a position has neither."""
    return SnakeState((next(grid.cells()),), geometry.Direction.UP, death=Death(seat, Cause.LEFT))


def _setup_of(board: engine.Board) -> Setup:
    rules = rule_set(board.settings.rules)
    battlesnake = isinstance(rules, Battlesnake)
    return Setup(
        rules=rules.name,
        layout=layout_of(board.grid),
        seats=frozenset(range(len(board.snakes))),
        hazards=tuple(sorted(board.hazards)),
        hazard_damage=board.settings.hazard_damage if battlesnake else 0,
        tick_limit=rules.tick_limit(board),
        food_target=rules.food_target(board),
        solid=rules.solid,
        battlesnake=battlesnake,
        constrictor=isinstance(rules, Constrictor),
    )
