"""All that the kernels read and write: one record, so that a call passes one pointer.

The classes name the fields. They are never instantiated: `record_type` lays them out in memory.
A *spot* is a cell's place in a bitboard: 64 x word + bit (see layout.py).
"""

from typing import Annotated, Any, cast

import numba
import numpy as np

from tailchase_server.search.hunter.inputs import INPUTS
from tailchase_server.search.records import record_type
from tailchase_shared.game.settings import MAX_SIDE, MAX_SNAKES

WORD_BITS = 64
# The flood works on this many words at once.
LANES = 4
# The largest board takes two words a row, a blank word around each half, and a vector's overhang.
MAX_WORDS = 2 * MAX_SIDE + 3 + 2 * LANES
MAX_SPOTS = MAX_WORDS * WORD_BITS
MAX_SEAMS = 4 * MAX_SIDE + 4
MAX_PLY = 48
WAYS = 4
# Where a move into a wall leads. It lies in a blank word, so it is never open.
NOWHERE = 0
# The kernels number the living snakes from the hunter outward.
ME = 0
MY_SIDE, THEIR_SIDE = 0, 1
# The networks: for one living rival, and for more.
DUEL, CROWD = 0, 1
FIRST_UNITS, SECOND_UNITS = 32, 16
NEARBY_STEPS = 4
TABLE_SIZE = 1 << 15
HISTORY_SIZE = 1 << 12

Array = np.ndarray[Any, np.dtype[Any]]
Bitboard = Annotated[Array, np.int64, MAX_WORDS]
# Unsigned, so that numba adds no code for negative indices.
Index = Annotated[int, np.uint16]


class Network:
    """Two hidden layers of rectified units, and one output: the log-odds of winning."""

    first: Annotated[Array, np.float32, INPUTS, FIRST_UNITS]
    first_bias: Annotated[Array, np.float32, FIRST_UNITS]
    second: Annotated[Array, np.float32, FIRST_UNITS, SECOND_UNITS]
    second_bias: Annotated[Array, np.float32, SECOND_UNITS]
    last: Annotated[Array, np.float32, SECOND_UNITS, 1]
    last_bias: Annotated[Array, np.float32, 1]


class Snake:
    """One snake in one frame."""

    # Its body is SearchState.trails[snake, tail : head + 1].
    head: Index
    tail: Index
    # The spot its head is on, and the one it has chosen to enter.
    at: Index
    to: Index
    # 0 once it is dead.
    length: int
    # Extra segments on the tail's cell: the tail stays put for that many moves.
    stacked: int
    health: int
    # Those since the search's start, and the sum of the plies on which they came.
    meals: int
    meal_plies: int
    # Where a rival goes when another's move is being tried.
    likely: Index


class Frame:
    """The position after some plies. A ply is one move by every snake."""

    snakes: Annotated[list[Snake], Snake, MAX_SNAKES]
    # How many rivals are alive, and which is nearest to the hunter.
    rivals: int
    nearest: Index
    # The ply that brought the line to a board with no food, or 0. New food appears then, unseen.
    # It stays 0 where `after_meal` makes nothing of it.
    last_meal: Index
    # What this position is worth by itself, once that has been worked out.
    is_estimated: int
    estimate: int
    open: Bitboard
    food: Bitboard


class Seam:
    """Neighbours that do not touch in the bitboard: the bits of `mask`, shifted to another word."""

    source: Index
    mask: int
    left: int
    right: int
    target: Index


class Side:
    """What a flood found for the hunter, or for its rivals together."""

    cells: Bitboard
    across_seams: Bitboard
    # The most moves that its cells allow.
    room: int
    # The step on which it ran out of room, and on which it reached food. 0 for never.
    trapped_at: int
    food_at: int
    # Its room after each of the first few steps, and the fewest moves it had to spare later.
    room_after: Annotated[Array, np.int64, NEARBY_STEPS + 1]
    slack: int
    interior: int
    # The food that it reached: counted, and with each counting for less the later.
    foods: int
    food_value: float


class TableEntry:
    """What the search found when it last stood at one choice."""

    key: Annotated[int, np.int64]
    score: Annotated[int, np.int16]
    # The position's own evaluation, or UNDECIDED.
    estimate: Annotated[int, np.int16]
    depth: Annotated[int, np.int16]
    bound: Annotated[int, np.int8]
    choice: Annotated[int, np.int8]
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
    # The search.
    snake_count: int
    # Whether unpromising lines are searched less deeply.
    reduces: int
    # Counts the searches. A table entry from an earlier one is ignored.
    generation: int
    nodes: int
    node_limit: int
    blank_entry: TableEntry
    # The evaluation.
    impatience: float
    meal_stake: float
    appetite: float
    food_pull: float
    ambition: float
    after_meal: float
    networks: Annotated[list[Network], Network, 2]
    inputs: Annotated[Array, np.float32, INPUTS]
    units: Annotated[Array, np.float32, FIRST_UNITS]
    # The network's answer, and what it comes to at the search's start.
    log_odds: float
    line_log_odds: float
    mine: Side
    theirs: Side
    unclaimed: Bitboard
    dark: Bitboard
    interior: Bitboard
    hazards: Bitboard
    seams: Annotated[list[Seam], Seam, MAX_SEAMS]
    neighbours: Annotated[Array, np.uint16, MAX_SPOTS, WAYS]
    x: Annotated[Array, np.int8, MAX_SPOTS]
    y: Annotated[Array, np.int8, MAX_SPOTS]
    damage: Annotated[Array, np.int8, MAX_SPOTS]
    trails: Annotated[Array, np.uint16, MAX_SNAKES, MAX_SIDE * MAX_SIDE + MAX_PLY]
    frames: Annotated[list[Frame], Frame, MAX_PLY + 1]
    history: Annotated[Array, np.int64, 2, HISTORY_SIZE]
    table: Annotated[list[TableEntry], TableEntry, TABLE_SIZE]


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
