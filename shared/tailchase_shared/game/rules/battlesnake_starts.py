"""Battlesnake's opening: each snake stacked on one cell, with a food close by."""

from random import Random

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.geometry import Cell, Direction, Grid
from tailchase_shared.game.rules.food import place_food
from tailchase_shared.game.rules.starts import lay_out
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import MAX_HEALTH, SnakeState, Snapshot

MIN_START_LENGTH = 3
_SMALLEST_FIXED_SIDE = 7
# On a smaller side than this, more than four snakes get no food of their own.
_ROOMY_SIDE = 11

Spot = tuple[Cell, Direction]


def opening(settings: GameSettings, snakes: int, rng: Random) -> Snapshot:
    """The official start where there is one."""
    if settings.start_length < MIN_START_LENGTH:
        raise SettingsError(f"Battlesnake needs a start length of at least {MIN_START_LENGTH}.")
    grid = settings.grid
    if has_fixed_start(grid):
        spots = _fixed_spots(grid, rng)[:snakes]
        food = _fixed_food(grid, [head for head, _ in spots], rng)
    else:
        spots = [(start.body[0], start.heading) for start in lay_out(grid, snakes, 1)]
        rng.shuffle(spots)
        heads = {head for head, _ in spots}
        food = place_food(grid, snakes, lambda cell: cell not in heads, rng)
    states = tuple(
        SnakeState((head,) * settings.start_length, heading, health=MAX_HEALTH)
        for head, heading in spots
    )
    return Snapshot(settings, states, tuple((cell, 0) for cell in food))


def has_fixed_start(grid: Grid) -> bool:
    """The official start is for square boards from 7x7, without walls."""
    return grid.width == grid.height >= _SMALLEST_FIXED_SIDE and not grid.walls


def spot_groups(grid: Grid) -> list[list[Spot]]:
    """The corners and the midpoints. Snakes face clockwise, so that a person who has not yet
    pressed a key meets no wall."""
    near, far = 1, grid.width - 2
    x, y = centre(grid)
    ways = (Direction.RIGHT, Direction.DOWN, Direction.LEFT, Direction.UP)
    rings = (
        ((near, near), (far, near), (far, far), (near, far)),
        ((x, near), (far, y), (x, far), (near, y)),
    )
    return [[(grid.cell(*at), way) for at, way in zip(ring, ways, strict=True)] for ring in rings]


def own_food_cells(grid: Grid, head: Cell, snakes: int) -> list[Cell]:
    """Where the food beside a fixed spot may lie."""
    return _outer_diagonals(grid, head) if snakes <= 4 or grid.width >= _ROOMY_SIDE else []


def _fixed_spots(grid: Grid, rng: Random) -> list[Spot]:
    """All the spots in a random order, a group at a time."""
    groups = [rng.sample(group, len(group)) for group in spot_groups(grid)]
    rng.shuffle(groups)
    return groups[0] + groups[1]


def _fixed_food(grid: Grid, heads: list[Cell], rng: Random) -> tuple[Cell, ...]:
    food: list[Cell] = []
    for head in heads:
        if options := [cell for cell in own_food_cells(grid, head, len(heads)) if cell not in food]:
            food.append(rng.choice(options))
    return (*food, grid.cell(*centre(grid)))


def _outer_diagonals(grid: Grid, head: Cell) -> list[Cell]:
    """The cells diagonal to a head that lie farther from the centre, except the corners."""
    (x, y), (centre_x, centre_y) = grid.xy(head), centre(grid)
    edges = (0, grid.width - 1)
    return [
        grid.cell(x + dx, y + dy)
        for dx in (-1, 1)
        for dy in (-1, 1)
        if (dx * (x - centre_x) > 0 or dy * (y - centre_y) > 0)
        and not (x + dx in edges and y + dy in edges)
    ]


def centre(grid: Grid) -> tuple[int, int]:
    """Rounded towards the bottom left, where Battlesnake's origin is."""
    return (grid.width - 1) // 2, grid.height // 2
