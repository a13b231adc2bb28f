"""Measures the network's inputs, once the board has been flooded. inputs.py names them."""

from tailchase_server.search.hunter.bits import count_bits, count_common, has, lowest_bit
from tailchase_server.search.hunter.compiling import inlined, inner, outer
from tailchase_server.search.hunter.geometry import (
    distance,
    off_centre,
    offset,
    share_nearer,
    to_edges,
)
from tailchase_server.search.hunter.inputs import JOINT, MINE, THEIRS, JointInput, SideInput
from tailchase_server.search.hunter.state import (
    MAX_SPOTS,
    ME,
    NEARBY_STEPS,
    NOWHERE,
    WAYS,
    WORD_BITS,
    Array,
    Frame,
    SearchState,
    Side,
)
from tailchase_server.search.hunter.territory import AMPLE_SLACK
from tailchase_shared.game.snapshot import MAX_HEALTH

# The cells within one step, two steps and NEARBY_STEPS of a head, on an empty board.
_FIRST_CELLS, _SECOND_CELLS, _NEARBY_CELLS = (2 * n * (n + 1) for n in (1, 2, NEARBY_STEPS))
# The amounts at which an input has half its full value.
_HALF_ONE = 1.0
_HALF_FEW = 3.0
_HALF_MANY = 10.0
_HALF_BOARD = 121.0


@inner
def _decay(amount: float, half: float) -> float:
    """1 at no amount, a half at `half`, and on toward 0."""
    return half / (half + amount)


@inner
def _level_off(amount: float, half: float) -> float:
    """From -1 to 1, and a half at `half`."""
    return amount / (abs(amount) + half)


@inner
def _share(mine: float, theirs: float) -> float:
    """Near 1 when the hunter has all, and near -1 when it has none."""
    return (mine - theirs) / (mine + theirs + 1)


@inner
def _tail(state: SearchState, frame: Frame, index: int) -> int:
    spot: int = state.trails[index, frame.snakes[index].tail]
    return spot


@inner
def _territory(state: SearchState, frame: Frame, side: Side, length: int, inputs: Array) -> None:
    cells = open_now = interior = touching = 0
    for word in range(1, state.words + 1):
        row = side.cells[word]
        cells += count_bits(row)
        open_now += count_bits(row & frame.open[word])
        interior += count_bits(row & state.interior[word])
        touching += count_bits(row & row >> 1) + count_bits(row & side.cells[word + 1])
    side.interior = interior
    hazards = count_common(state, side.cells, state.hazards) if state.has_health else 0
    inputs[SideInput.ROOM.value] = side.room / state.playable
    inputs[SideInput.ROOM_FOR_LENGTH.value] = _level_off(side.room, length)
    inputs[SideInput.CRAMPED.value] = _decay(side.room, _HALF_MANY)
    inputs[SideInput.OPEN_FOR_LENGTH.value] = _level_off(open_now, length)
    inputs[SideInput.CLEARING.value] = _level_off(cells - open_now - 1, _HALF_MANY)
    inputs[SideInput.INTERIOR.value] = interior / state.playable
    inputs[SideInput.BREADTH.value] = touching / cells
    inputs[SideInput.HAZARDS.value] = hazards / cells
    inputs[SideInput.FIRST_STEP.value] = side.room_after[1] / _FIRST_CELLS
    inputs[SideInput.SECOND_STEP.value] = side.room_after[2] / _SECOND_CELLS
    inputs[SideInput.NEARBY.value] = side.room_after[NEARBY_STEPS] / _NEARBY_CELLS
    trapped = side.trapped_at > 0
    inputs[SideInput.TRAPPED.value] = trapped
    inputs[SideInput.TRAPPED_SOON.value] = trapped * _decay(side.trapped_at, _HALF_MANY)
    inputs[SideInput.SLACK.value] = side.slack / AMPLE_SLACK


@inner
def _food(state: SearchState, frame: Frame, side: Side, index: int, inputs: Array) -> None:
    snake, span, found = frame.snakes[index], state.width + state.height, side.food_at > 0
    inputs[SideInput.FOODS.value] = _level_off(side.foods, _HALF_ONE)
    inputs[SideInput.FOOD_CLOSE.value] = found * _decay(side.food_at, _HALF_FEW)
    inputs[SideInput.FOOD_NEAR.value] = found * max(span - side.food_at, 0) / span
    spare = snake.health - (side.food_at if found else min(span, MAX_HEALTH // 2))
    # It keeps rising once the food is out of reach, so that nearer is still better.
    hunger = 1 - _level_off(spare, _HALF_MANY)
    inputs[SideInput.HEALTH.value] = snake.health / MAX_HEALTH
    inputs[SideInput.HUNGER.value] = state.has_health * hunger
    inputs[SideInput.IN_HAZARD.value] = has(state.hazards, snake.at)


@inner
def _body(state: SearchState, frame: Frame, index: int, inputs: Array) -> None:
    snake, walls = frame.snakes[index], 0
    for way in range(WAYS):
        walls += state.neighbours[snake.at, way] == NOWHERE
    (across, down), has_edges = to_edges(state, snake.at), not state.wraps
    to_tail = distance(state, snake.at, _tail(state, frame, index))
    inputs[SideInput.LENGTH.value] = _level_off(snake.length, state.width + state.height)
    inputs[SideInput.GROWING.value] = snake.stacked > 0
    inputs[SideInput.TAIL_CLOSE.value] = _decay(to_tail, _HALF_FEW)
    inputs[SideInput.WALLS_BESIDE.value] = walls
    inputs[SideInput.EDGE_CLOSE.value] = has_edges * _decay(min(across, down), _HALF_FEW)
    inputs[SideInput.CORNER_CLOSE.value] = has_edges * _decay(max(across, down), _HALF_FEW)
    inputs[SideInput.OFF_CENTRE.value] = off_centre(state, snake.at)


@outer
def _side(state: SearchState, ply: int, index: int, other: int) -> None:
    frame, side = state.frames[ply], state.mine if index == ME else state.theirs
    inputs = state.inputs[MINE if index == ME else THEIRS :]
    _territory(state, frame, side, frame.snakes[index].length, inputs)
    _food(state, frame, side, index, inputs)
    _body(state, frame, index, inputs)
    inputs[SideInput.HOLDS_OWN_TAIL.value] = has(side.cells, _tail(state, frame, index))
    inputs[SideInput.HOLDS_OTHER_TAIL.value] = has(side.cells, _tail(state, frame, other))


@inner
def _nearest_rival(state: SearchState, frame: Frame, inputs: Array) -> None:
    me, rival = frame.snakes[ME], frame.snakes[frame.nearest]
    lead = me.length - rival.length
    longer = (lead > 0) - (lead < 0)
    across, down = offset(state, me.at, rival.at)
    close = _decay(across + down, _HALF_FEW)
    inputs[JointInput.LONGER.value] = longer
    inputs[JointInput.LEVEL.value] = lead == 0
    inputs[JointInput.SMALL_LEAD.value] = _level_off(lead, _HALF_FEW)
    inputs[JointInput.LARGE_LEAD.value] = _level_off(lead, _HALF_MANY)
    inputs[JointInput.HEADS_CLOSE.value] = close
    inputs[JointInput.HEADS_APART.value] = (across + down) / (state.width + state.height)
    inputs[JointInput.HEADS_IN_LINE.value] = _decay(min(across, down), _HALF_ONE)
    inputs[JointInput.HEADS_CAN_MEET.value] = not (state.checkered and (across + down) & 1)
    inputs[JointInput.PRESSURE.value] = longer * close


@inner
def _all_rivals(state: SearchState, frame: Frame, inputs: Array) -> None:
    me, nearest = frame.snakes[ME], frame.snakes[frame.nearest]
    longest, shortest, longer = 0, MAX_SPOTS, 0
    threat = prey = rivals_close = 0.0
    for index in range(ME + 1, state.snake_count):
        rival = frame.snakes[index]
        if not rival.length:
            continue
        longest, shortest = max(longest, rival.length), min(shortest, rival.length)
        longer += rival.length > me.length
        if index != frame.nearest:
            close = _decay(distance(state, me.at, rival.at), _HALF_FEW)
            threat += close * (rival.length >= me.length)
            prey += close * (rival.length < me.length)
            rivals_close += _decay(distance(state, nearest.at, rival.at), _HALF_FEW)
    inputs[JointInput.RIVALS.value] = _level_off(frame.rivals - 1, _HALF_FEW)
    inputs[JointInput.LONGER_RIVALS.value] = _level_off(longer, _HALF_FEW)
    inputs[JointInput.LEAD_OVER_LONGEST.value] = _level_off(me.length - longest, _HALF_FEW)
    inputs[JointInput.LEAD_OVER_SHORTEST.value] = _level_off(me.length - shortest, _HALF_FEW)
    inputs[JointInput.THREAT.value] = threat
    inputs[JointInput.PREY.value] = prey
    inputs[JointInput.RIVALS_CLOSE.value] = rivals_close


@inner
def _game(state: SearchState, frame: Frame, inputs: Array) -> None:
    mine, theirs = state.mine, state.theirs
    open_now = count_common(state, frame.open, frame.open)
    inputs[JointInput.TERRITORY.value] = _share(mine.room, theirs.room)
    inputs[JointInput.INTERIOR.value] = _share(mine.interior, theirs.interior)
    inputs[JointInput.FOOD.value] = _share(mine.food_value, theirs.food_value)
    inputs[JointInput.CROWDING.value] = 1 - open_now / state.playable
    inputs[JointInput.SMALL_BOARD.value] = _decay(state.playable, _HALF_BOARD)
    inputs[JointInput.WRAPS.value] = state.wraps
    inputs[JointInput.NO_FOOD.value] = not (mine.foods or theirs.foods)


@inner
def _nearest_food(state: SearchState, frame: Frame, side: Side, head: int) -> int:
    """Of the foods in a side's territory. NOWHERE if there is none."""
    best = NOWHERE
    for word in range(1, state.words + 1):
        foods = side.cells[word] & frame.food[word]
        while foods:
            spot = word * WORD_BITS + lowest_bit(foods)
            foods &= foods - 1
            if best == NOWHERE or distance(state, head, spot) < distance(state, head, best):
                best = spot
    return best


@inner
def _next_food(state: SearchState, frame: Frame, inputs: Array) -> None:
    mine, theirs, span = state.mine, state.theirs, state.width + state.height
    me, rival = frame.snakes[ME].at, frame.snakes[frame.nearest].at
    is_mine = mine.food_at > 0 and not 0 < theirs.food_at < mine.food_at
    food = _nearest_food(state, frame, mine if is_mine else theirs, me if is_mine else rival)
    exists = food != NOWHERE
    owner = exists * (1 if is_mine else -1)
    my_steps, their_steps = distance(state, me, food), distance(state, rival, food)
    my_post, their_post = share_nearer(state, me, food), share_nearer(state, rival, food)
    state.inputs[MINE + SideInput.NEXT_FOOD_FAR.value] = exists * my_steps / span
    state.inputs[THEIRS + SideInput.NEXT_FOOD_FAR.value] = exists * their_steps / span
    state.inputs[MINE + SideInput.BEYOND_NEXT_FOOD.value] = (owner < 0) * my_post
    state.inputs[THEIRS + SideInput.BEYOND_NEXT_FOOD.value] = (owner > 0) * their_post
    soon = _decay(mine.food_at if is_mine else theirs.food_at, _HALF_FEW)
    post = (their_post if is_mine else my_post) - 1 / 2
    inputs[JointInput.NEXT_FOOD.value] = owner
    inputs[JointInput.NEXT_FOOD_OFF_CENTRE.value] = owner * off_centre(state, food)
    inputs[JointInput.NEXT_FOOD_POST.value] = owner * post * soon
    inputs[JointInput.NEXT_FOOD_MARGIN.value] = exists * _level_off(
        their_steps - my_steps, _HALF_FEW
    )


@inlined
def measure(state: SearchState, ply: int) -> None:
    """Fill `state.inputs` for a frame that has a rival, and has just been flooded."""
    frame, inputs = state.frames[ply], state.inputs[JOINT:]
    _side(state, ply, ME, frame.nearest)
    _side(state, ply, frame.nearest, ME)
    _nearest_rival(state, frame, inputs)
    _next_food(state, frame, inputs)
    _all_rivals(state, frame, inputs)
    _game(state, frame, inputs)
