"""What each side may choose on a ply: the hunter first, then its rivals together.

A choice is one snake's move. Every other rival makes its *likely* move, so a crowd is searched
about as deeply as a duel, and yet any one near rival may do anything.
"""

from tailchase_server.search.hunter.bits import has
from tailchase_server.search.hunter.compiling import inner, outer
from tailchase_server.search.hunter.geometry import distance
from tailchase_server.search.hunter.moves import open_ways
from tailchase_server.search.hunter.state import (
    ME,
    MY_SIDE,
    NOWHERE,
    WAYS,
    Frame,
    SearchState,
)

# The choice of a side that has none: the hunter crashes, or all rivals make their likely moves.
PASS = -1
# Beyond this many steps from the hunter, only the nearest rival's other moves are searched.
_NEAR = 4
# What draws a rival to a cell. Each step nearer to the hunter counts 1.
_EXIT_APPEAL = 3
_FOOD_APPEAL = 6
_HEAD_ON_APPEAL = 16


@inner
def _appeal(state: SearchState, frame: Frame, index: int, to: int) -> int:
    me, length = frame.snakes[ME], frame.snakes[index].length
    appeal = _FOOD_APPEAL * has(frame.food, to) - distance(state, to, me.to)
    for way in range(WAYS):
        appeal += _EXIT_APPEAL * has(frame.open, state.neighbours[to, way])
    if to == me.to:
        appeal += _HEAD_ON_APPEAL if length > me.length else -_HEAD_ON_APPEAL
    for other in range(ME + 1, state.snake_count):
        rival = frame.snakes[other]
        if other != index and rival.length >= length and distance(state, to, rival.at) == 1:
            appeal -= _HEAD_ON_APPEAL
    return appeal


@inner
def _likely_way(state: SearchState, frame: Frame, index: int, ways: int) -> int:
    best, most = PASS, 0
    for way in range(WAYS):
        if ways >> way & 1:
            to = state.neighbours[frame.snakes[index].at, way]
            appeal = _appeal(state, frame, index, to) if frame.rivals > 1 else 0
            if best == PASS or appeal > most:
                best, most = way, appeal
    return best


@outer
def list_choices(state: SearchState, ply: int, side: int) -> int:
    """A bit for each choice, which is numbered WAYS x snake + way. It must precede `choose`."""
    if side == MY_SIDE:
        return open_ways(state, ply, ME)
    frame, choices, all_likely = state.frames[ply], 0, 0
    for index in range(ME + 1, state.snake_count):
        snake, ways = frame.snakes[index], open_ways(state, ply, index)
        snake.likely = NOWHERE
        if not ways:
            continue
        way = _likely_way(state, frame, index, ways)
        snake.likely = state.neighbours[snake.at, way]
        if index == frame.nearest:
            choices |= ways << WAYS * index
        elif distance(state, snake.at, frame.snakes[ME].at) <= _NEAR:
            choices |= (ways ^ 1 << way) << WAYS * index
            all_likely = 1 << WAYS * index + way
    # The nearest rival's likely move stands for everyone's, unless it has no move.
    return choices if frame.snakes[frame.nearest].likely != NOWHERE else choices | all_likely


@inner
def target(state: SearchState, frame: Frame, choice: int) -> int:
    """The spot that a choice enters."""
    spot: int = state.neighbours[frame.snakes[choice // WAYS].at, choice % WAYS]
    return spot


@outer
def choose(state: SearchState, ply: int, side: int, choice: int) -> None:
    frame = state.frames[ply]
    if side == MY_SIDE:
        frame.snakes[ME].to = NOWHERE
    else:
        for index in range(ME + 1, state.snake_count):
            frame.snakes[index].to = frame.snakes[index].likely
    if choice != PASS:
        frame.snakes[choice // WAYS].to = target(state, frame, choice)
