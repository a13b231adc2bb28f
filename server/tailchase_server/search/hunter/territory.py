"""Who gets where first: the hunter and its rivals flood the board, one step at a time.

Tails clear as the steps pass. A side may wait for a cell to clear, but only for as many moves as
its cells allow; when they run out it is trapped.
"""

from tailchase_server.search.hunter.bits import add, count_bits, count_common
from tailchase_server.search.hunter.compiling import inner, outer
from tailchase_server.search.hunter.state import (
    LANES,
    ME,
    NEARBY_STEPS,
    Array,
    Frame,
    SearchState,
    Side,
)
from tailchase_server.search.simd import load, store, union, window

# Spare moves are counted up to this many.
AMPLE_SLACK = 8
# Bounds the cost of a maze, or of a very long snake in a tight place.
MAX_STEPS = 200
# A food this far away counts half in `Side.food_value`.
_HALF_FOOD_STEPS = 4.0
_ALL = -1
_LAST_LANE = LANES - 1


@inner
def _reset(side: Side) -> None:
    side.room = side.trapped_at = side.food_at = side.foods = 0
    side.food_value, side.slack = 0, AMPLE_SLACK


@inner
def _begin(state: SearchState, frame: Frame) -> None:
    mine, theirs = state.mine, state.theirs
    for word in range(1, state.words + 1):
        state.unclaimed[word] = frame.open[word]
        mine.cells[word] = mine.across_seams[word] = 0
        theirs.cells[word] = theirs.across_seams[word] = 0
    _reset(mine)
    _reset(theirs)
    add(mine.cells, frame.snakes[ME].at)
    for index in range(ME + 1, state.snake_count):
        if frame.snakes[index].length:
            add(theirs.cells, frame.snakes[index].at)


@inner
def _clear_tails(state: SearchState, frame: Frame, step: int) -> None:
    for index in range(state.snake_count):
        snake = frame.snakes[index]
        segment = snake.tail + step - 1 - snake.stacked
        # A head's own cell is claimed from the start.
        if snake.length and snake.tail <= segment < snake.head:
            add(state.unclaimed, state.trails[index, segment])


@inner
def _cross_seams(state: SearchState) -> None:
    mine, theirs = state.mine, state.theirs
    for index in range(state.seam_count):
        seam = state.seams[index]
        source, mask, left, right = seam.source, seam.mask, seam.left, seam.right
        mine.across_seams[seam.target] |= (mine.cells[source] & mask) << left >> right
        theirs.across_seams[seam.target] |= (theirs.cells[source] & mask) << left >> right


@inner
def _spread(state: SearchState, frame: Frame, step: int, lead: int) -> bool:
    """One step. The longer side wins ties. Returns whether a cell that is open now was taken."""
    mine, theirs = state.mine, state.theirs
    i_move = 0 if mine.trapped_at else _ALL
    they_move = 0 if theirs.trapped_at else _ALL
    i_yield = 0 if lead > 0 else _ALL
    they_yield = 0 if lead < 0 else _ALL
    my_before = their_before = gained = my_food = their_food = load(mine.cells, 1, LANES) & 0
    for word in range(1, state.words + 1, LANES):
        unclaimed, food = load(state.unclaimed, word, LANES), load(frame.food, word, LANES)
        my_reach = _reach(mine, word, my_before) & unclaimed & i_move
        their_reach = _reach(theirs, word, their_before) & unclaimed & they_move
        my_gain = my_reach ^ (my_reach & their_reach & i_yield)
        their_gain = their_reach ^ (their_reach & my_reach & they_yield)
        my_before, their_before = _claim(mine, word, my_gain), _claim(theirs, word, their_gain)
        store(state.unclaimed, word, unclaimed ^ (my_reach | their_reach))
        gained = gained | (my_reach | their_reach) & load(frame.open, word, LANES)
        my_food, their_food = my_food | my_gain & food, their_food | their_gain & food
    if union(my_food | their_food):
        _find_food(mine, union(my_food), step)
        _find_food(theirs, union(their_food), step)
    return union(gained) != 0


@inner
def _claim(side: Side, word: int, gain: Array) -> Array:
    """Returns the words as they were before this step."""
    rows = load(side.cells, word, LANES)
    store(side.cells, word, rows | gain)
    return rows


@inner
def _find_food(side: Side, food: int, step: int) -> None:
    # The words' bits are merged, so two foods can count as one. That is rare, and cheaper.
    side.foods += count_bits(food)
    side.food_value += count_bits(food) * _HALF_FOOD_STEPS / (_HALF_FOOD_STEPS + step)
    if food and not side.food_at:
        side.food_at = step


@inner
def _reach(side: Side, word: int, before: Array) -> Array:
    # A load that straddles two recent stores stalls, so the words are shifted in registers.
    rows, after = load(side.cells, word, LANES), load(side.cells, word + LANES, LANES)
    above, below = window(before, rows, _LAST_LANE), window(rows, after, 1)
    reach: Array = rows << 1 | rows >> 1 | above | below | load(side.across_seams, word, LANES)
    return reach


@inner
def _room(state: SearchState, side: Side) -> int:
    cells = count_common(state, side.cells, side.cells)
    if state.checkered:
        dark = count_common(state, side.cells, state.dark)
        cells = min(cells, 2 * min(dark, cells - dark) + 1)
    # The head's cell is among them, and is no move.
    return max(cells - 1, 0)


@inner
def _count_room(state: SearchState, side: Side, step: int, finished: bool) -> None:
    """Count a side's room, though only on the steps where the count matters."""
    if not side.trapped_at and (step <= NEARBY_STEPS or step + side.slack > side.room or finished):
        side.room = _room(state, side)
        if step > side.room:
            side.trapped_at, side.slack = step, 0
        elif step >= NEARBY_STEPS:
            side.slack = min(side.slack, side.room - step)
    if step <= NEARBY_STEPS:
        side.room_after[step] = side.room


@inner
def _is_settled(side: Side, length: int) -> bool:
    """With room for its whole length, a snake outlasts its own body."""
    return side.trapped_at > 0 or side.room >= length


@outer
def flood(state: SearchState, ply: int) -> None:
    """Fill `state.mine` and `state.theirs`."""
    frame, mine, theirs = state.frames[ply], state.mine, state.theirs
    my_length = frame.snakes[ME].length
    their_length = frame.snakes[frame.nearest].length
    _begin(state, frame)
    step = 0
    while step < MAX_STEPS:
        step += 1
        if not state.constricts:
            _clear_tails(state, frame, step)
        _cross_seams(state)
        gained = _spread(state, frame, step, my_length - their_length)
        # Alone, only being trapped matters, so there is no need to reach every cell.
        finished = not gained or state.snake_count == 1
        _count_room(state, mine, step, finished)
        _count_room(state, theirs, step, finished)
        settled = _is_settled(mine, my_length) and _is_settled(theirs, their_length)
        if step >= NEARBY_STEPS and finished and (settled or (state.constricts and not gained)):
            break
