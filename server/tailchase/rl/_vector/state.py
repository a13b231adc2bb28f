"""All that the kernels read and write.

The plain classes name the fields of records, and are never instantiated. A *row* is one snake in
one game: `game * snakes + seat`. Cells are numbered as on the real board, and one more number,
`Rules.outside`, stands for whatever lies beyond an edge or in a wall.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np

from tailchase_shared.game.settings import MAX_SNAKES

Array = np.ndarray[Any, np.dtype[Any]]
# Unsigned, so that numba adds no code for negative indices.
Index = Annotated[int, np.uint16]
Count = Annotated[int, np.int32]

WAYS = 4
NO_CELL = 0xFFFF
NO_SEAT = -1
NEVER = 2**62
# Cells and tiles are copied this many at once, so their arrays have that much room to spare.
CHUNK = 16

# What a cell holds: a bit for each seat whose snake lies on it, and then these.
ANY_SNAKE = (1 << MAX_SNAKES) - 1
HAS_FOOD = 1 << MAX_SNAKES
HAS_HAZARD = HAS_FOOD << 1
HAS_WALL = HAS_HAZARD << 1


class Snake:
    """One row's snake. A dead one keeps its last body, but lies on no cell."""

    game: Annotated[int, np.uint32]
    seat: Index
    alive: Index
    heading: Index
    head: Index
    # NO_CELL while the snake lies on one cell.
    neck: Index
    tail: Index
    # Where the head and the tail are in the row's trail, which is a ring.
    head_at: Index
    tail_at: Index
    # Extra segments on the tail's cell: the tail stays put for that many moves.
    stacked: Index
    length: Count
    score: Count
    health: Count
    # The move that is being worked out: its way, the cell it enters, and the one that the tail
    # leaves, or NO_CELL.
    way: Index
    target: Index
    vacated: Index
    eats: Index


class Food:
    cell: Index
    # The tick it appeared on.
    since: Count


class Game:
    random_state: Annotated[int, np.uint64]
    tick: int
    last_meal: int
    food_count: int


class Point:
    x: Annotated[int, np.int16]
    y: Annotated[int, np.int16]


class Rules(NamedTuple):
    """The rule set, the board and the encoding. It never changes."""

    # `advance` counts on this being first.
    snakes: int
    width: int
    height: int
    outside: int
    playable: int
    wraps: bool
    # Whether another snake's body is an obstacle.
    solid: bool
    # Whether snakes move, eat and collide as in Battlesnake.
    battlesnake: bool
    constricts: bool
    # The least food on the board, and the chance of more on a tick, in percent.
    food: int
    food_percent: int
    hazard_damage: int
    # Each of these is NEVER where it does not apply.
    food_lifetime: int
    food_target: int
    shrink_every: int
    tick_limit: int
    stall_ticks: int
    episode_ticks: int
    # Whether the observation turns with the snake, so that its heading is always up.
    egocentric: bool
    # [cell]: its Point.
    points: Array
    # [cell, way]: the next cell that way.
    neighbours: Array
    # [heading, action]: the way that the action asks for.
    ways: Array


class Games(NamedTuple):
    """Every game's position."""

    # [game]: its Game.
    records: Array
    # [game]: whether the episode is over for all its rows.
    over: Array
    # [game, cell]: what the cell holds.
    cells: Array
    # [game, index]: a Food, the oldest first.
    food: Array
    # [row]: its Snake.
    snakes: Array
    # [row, index]: the cells that the head has entered. The size is a power of two.
    trails: Array
    # [row, cell]: the Tile that the row's snake sees there. Walls follow the board's cells.
    tiles: Array
