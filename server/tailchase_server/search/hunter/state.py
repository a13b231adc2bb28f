"""All that the kernels read and write: one record, so that a call passes one pointer.

The classes name the fields. They are never instantiated: `record_type` lays them out in memory.
A *spot* is a cell's place in a bitboard: 64 x word + bit (see layout.py).
"""

from enum import IntEnum
from typing import Annotated, Any, cast, get_args, get_type_hints

import numba
import numpy as np

from tailchase_shared.game.settings import MAX_SIDE, MAX_SNAKES

WORD_BITS = 64
# The largest board takes two words a row, and a blank word around each half.
MAX_WORDS = 2 * MAX_SIDE + 3
MAX_SPOTS = MAX_WORDS * WORD_BITS
MAX_SEAMS = 4 * MAX_SIDE + 4
MAX_PLY = 48
WAYS = 4
# Where a move into a wall leads. It lies in a blank word, so it is never open.
NOWHERE = 0
# The kernels number the living snakes from the hunter outward.
ME = 0
NEAREST = 1
TABLE_SIZE = 1 << 14
HISTORY_SIZE = 1 << 12

Array = np.ndarray[Any, np.dtype[Any]]
Bitboard = Annotated[Array, np.int64, MAX_WORDS]


class Feature(IntEnum):
    """What a position is evaluated by. Each is the hunter's figure less its rivals'."""

    TERRITORY = 0  # share of the cells reached first
    TERRITORY_CUBED = 1  # that share cubed: it pays to press an advantage
    INTERIOR = 2  # that share, of the cells well clear of walls
    NEARBY = 3  # cells reached within a few steps
    TAILS = 4  # cells won as tails clear
    ROOM = 5  # room, as a share of twice the length
    TRAPPED = 6  # not running out of room, or later
    LONGER = 7  # who would win head-on
    LEAD = 8  # lead in length, levelling off
    LENGTH = 9  # lead in length
    FOOD = 10  # food reached first
    FOOD_NEAR = 11  # how near that food is
    FOOD_SHARE = 12  # share of all the food, the nearer counting for more
    HUNGER = 13  # health to spare on reaching the nearest food
    HAZARD = 14  # territory free of hazards
    CENTRE = 15  # head near the middle
    EDGE = 16  # head away from walls
    PRESSURE = 17  # heads close together, when longer
    EARLY_FOOD = 18  # eating now rather than later
    RIVALS = 19  # rivals out of the game


FEATURES = len(Feature)


class Snake:
    """One snake in one frame."""

    # Its body is SearchState.trails[snake, tail : head + 1].
    head: int
    tail: int
    # The spot its head is on, and the one it has chosen to enter.
    at: int
    to: int
    # 0 once it is dead.
    length: int
    # Extra segments on the tail's cell: the tail stays put for that many moves.
    stacked: int
    health: int
    # Rises with each meal, the more the sooner it comes.
    early_food: int


class Frame:
    """The position after some plies. A ply is one move by every snake."""

    snakes: Annotated[list[Snake], Snake, MAX_SNAKES]
    open: Bitboard
    food: Bitboard


class Seam:
    """Neighbours that do not touch in the bitboard: the bits of `mask`, shifted to another word."""

    source: int
    mask: int
    left: int
    right: int
    target: int


class Side:
    """What a flood found for the hunter, or for its rivals together."""

    cells: Bitboard
    across_seams: Bitboard
    # The most moves that its cells allow.
    room: int
    # The step on which it ran out of room, and on which it reached food. 0 for never.
    trapped_at: int
    food_at: int
    # The cells it had after the first few steps.
    nearby: int
    # The food that it reached, each counting for less the later.
    food_value: float


class TableEntry:
    """What the search found when it last stood at one choice."""

    key: Annotated[int, np.int64]
    score: Annotated[int, np.int16]
    depth: Annotated[int, np.int16]
    bound: Annotated[int, np.int8]
    way: Annotated[int, np.int8]
    generation: Annotated[int, np.int16]


class SearchState:
    """The board, the rules, the line being searched and the search's tables."""

    # The board's shape.
    width: int
    height: int
    wraps: int
    playable: int
    words: int
    seam_count: int
    # Whether every move changes checkerboard colour. Not so across an odd wrapped side.
    checkered: int
    # The rules.
    has_health: int
    constricts: int
    plies_left: int
    # The search. The first `choosers` snakes try every move, the others a default one.
    snake_count: int
    choosers: int
    # Counts the searches. A table entry from an earlier one is ignored.
    generation: int
    nodes: int
    node_limit: int
    flood_steps: int
    features: Annotated[Array, np.float64, FEATURES]
    weights: Annotated[Array, np.float64, FEATURES]
    mine: Side
    theirs: Side
    unclaimed: Bitboard
    dark: Bitboard
    interior: Bitboard
    hazards: Bitboard
    seams: Annotated[list[Seam], Seam, MAX_SEAMS]
    neighbours: Annotated[Array, np.int16, MAX_SPOTS, WAYS]
    x: Annotated[Array, np.int8, MAX_SPOTS]
    y: Annotated[Array, np.int8, MAX_SPOTS]
    damage: Annotated[Array, np.int8, MAX_SPOTS]
    trails: Annotated[Array, np.int16, MAX_SNAKES, MAX_SIDE * MAX_SIDE + MAX_PLY]
    frames: Annotated[list[Frame], Frame, MAX_PLY + 1]
    history: Annotated[Array, np.int64, 2, HISTORY_SIZE]
    table: Annotated[list[TableEntry], TableEntry, TABLE_SIZE]


def record_type(hint: Any) -> np.dtype[Any]:
    """The layout of a class above, or of one of its fields."""
    if get_args(hint):
        _, item, *shape = get_args(hint)
        return np.dtype((record_type(item), tuple(shape)))
    if hint in (int, float) or issubclass(hint, np.generic):
        return cast("np.dtype[Any]", np.dtype(hint))
    fields = get_type_hints(hint, include_extras=True)
    return np.dtype([(name, record_type(field)) for name, field in fields.items()], align=True)


STATE_TYPE = record_type(SearchState)


class _StateBytes:
    """Bytes that numba takes for a SearchState. Handing it a NumPy record costs 10 µs a call.

    It must not be an array itself: numba would take every such array in the process for one.
    """

    _numba_type_ = cast(Any, numba).from_dtype(STATE_TYPE)

    def __init__(self) -> None:
        self.data = np.zeros(STATE_TYPE.itemsize, np.uint8)


def new_state() -> SearchState:
    """A zeroed record, for the kernels."""
    return cast(SearchState, _StateBytes())


def fields(state: SearchState) -> Any:
    """The same record for Python, which reads it by name: `fields(state)["nodes"]`."""
    return np.ndarray((), STATE_TYPE, cast(_StateBytes, state).data)
