"""What a position is worth to the hunter. 100 points are one unit of log-odds of winning."""

from tailchase_server.search.hunter.bits import count_common
from tailchase_server.search.hunter.compiling import inner, outer
from tailchase_server.search.hunter.state import (
    FEATURES,
    ME,
    NOWHERE,
    WAYS,
    Feature,
    Frame,
    SearchState,
    Side,
    Snake,
)
from tailchase_server.search.hunter.territory import MAX_STEPS, NEARBY_STEPS, flood, leading_rival
from tailchase_shared.game.snapshot import MAX_HEALTH

# Less one for each ply it takes. Scores beyond PROVEN are results, not estimates.
WIN = 30_000
PROVEN = 29_000
# It expects to win, so it takes a draw only from a poor position.
DRAW = -250
UNDECIDED = WIN + 1
# The best score of a snake alone: it has room to go on.
SAFE = 0

_MAX_ESTIMATE = 20_000
_NEARBY_CELLS = 2 * NEARBY_STEPS * (NEARBY_STEPS + 1)
# The amounts at which a feature has half its full value.
_HALF_LEAD = 4.0
_HALF_FOODS = 1.0
_HALF_TRAP = 12.0
_HALF_GAP = 3.0
_HALF_HUNGER = 8.0
_AMPLE_LENGTHS = 2


@outer
def terminal_score(state: SearchState, ply: int) -> int:
    """The score if the game is over, else UNDECIDED."""
    frame = state.frames[ply]
    my_length, longest = frame.snakes[ME].length, 0
    for index in range(ME + 1, state.snake_count):
        longest = max(longest, frame.snakes[index].length)
    if state.snake_count == 1:
        return UNDECIDED if my_length else ply - WIN
    if my_length and longest and ply != state.plies_left:
        return UNDECIDED
    if my_length == longest:
        return DRAW
    return WIN - ply if my_length > longest else ply - WIN


@inner
def _side_features(state: SearchState, frame: Frame, side: Side, snake: Snake, sign: float) -> None:
    features, span = state.features, state.width + state.height
    cells = count_common(state, side.cells, side.cells)
    cleared = cells - count_common(state, side.cells, frame.open)
    ample = _AMPLE_LENGTHS * snake.length
    features[Feature.NEARBY.value] += sign * side.nearby / _NEARBY_CELLS
    features[Feature.TAILS.value] += sign * cleared / state.flood_steps
    features[Feature.ROOM.value] += sign * min(side.room, ample) / ample
    features[Feature.CENTRE.value] -= sign * _off_centre(state, snake.at) / span
    features[Feature.EDGE.value] -= sign * _walls_beside(state, snake.at)
    features[Feature.EARLY_FOOD.value] += sign * snake.early_food
    if side.trapped_at:
        features[Feature.TRAPPED.value] -= sign * _decay(side.trapped_at, _HALF_TRAP)
    if side.food_at:
        foods = count_common(state, side.cells, frame.food)
        features[Feature.FOOD.value] += sign * (1 - _decay(foods, _HALF_FOODS))
        features[Feature.FOOD_NEAR.value] += sign * max(span - side.food_at, 0) / span
    if state.has_health:
        spare = snake.health - (side.food_at if side.food_at else min(span, MAX_HEALTH // 2))
        hazards = count_common(state, side.cells, state.hazards)
        features[Feature.HUNGER.value] -= sign * _hunger(spare)
        features[Feature.HAZARD.value] -= sign * hazards / state.playable


@inner
def _length_features(state: SearchState, frame: Frame, me: Snake, rival: Snake) -> None:
    features = state.features
    longest = 0
    for index in range(ME + 1, state.snake_count):
        longest = max(longest, frame.snakes[index].length)
        features[Feature.RIVALS.value] -= frame.snakes[index].length > 0
    lead = me.length - longest
    longer = (me.length > rival.length) - (me.length < rival.length)
    features[Feature.RIVALS.value] += 1
    features[Feature.LENGTH.value] = lead
    features[Feature.LEAD.value] = lead / (abs(lead) + _HALF_LEAD)
    features[Feature.LONGER.value] = longer
    features[Feature.PRESSURE.value] = longer * _decay(_distance(state, me.at, rival.at), _HALF_GAP)


@inner
def _share_features(state: SearchState) -> None:
    features, mine, theirs = state.features, state.mine, state.theirs
    territory = _share(mine.room, theirs.room)
    features[Feature.TERRITORY.value] = territory
    features[Feature.TERRITORY_CUBED.value] = territory * territory * territory
    features[Feature.FOOD_SHARE.value] = _share(mine.food_value, theirs.food_value)
    features[Feature.INTERIOR.value] = _share(
        count_common(state, mine.cells, state.interior),
        count_common(state, theirs.cells, state.interior),
    )


@inner
def _share(mine: float, theirs: float) -> float:
    """Near 1 when the hunter has all, and near -1 when it has none."""
    return (mine - theirs) / (mine + theirs + 1)


@inner
def _decay(amount: int, half: float) -> float:
    """1 at no amount, a half at `half`, and on toward 0."""
    return half / (half + amount)


@inner
def _hunger(spare_health: int) -> float:
    """It keeps rising once the food is out of reach, so that nearer is still better."""
    return _decay(max(spare_health, 0), _HALF_HUNGER) + max(-spare_health, 0) / _HALF_HUNGER


@inner
def _distance(state: SearchState, start: int, end: int) -> int:
    """The fewest steps between two spots if nothing were in the way."""
    across: int = abs(state.x[start] - state.x[end])
    down: int = abs(state.y[start] - state.y[end])
    if state.wraps:
        return min(across, state.width - across) + min(down, state.height - down)
    return across + down


@inner
def _off_centre(state: SearchState, spot: int) -> int:
    if state.wraps:
        return 0
    halves: int = abs(2 * state.x[spot] + 1 - state.width) + abs(
        2 * state.y[spot] + 1 - state.height
    )
    return halves


@inner
def _walls_beside(state: SearchState, spot: int) -> int:
    walls = 0
    for way in range(WAYS):
        walls += state.neighbours[spot, way] == NOWHERE
    return walls


@outer
def evaluate(state: SearchState, ply: int) -> int:
    """Estimate an undecided position, leaving its features in `state.features`."""
    flood(state, ply)
    if state.snake_count == 1:
        trapped_at = state.mine.trapped_at
        return trapped_at - MAX_STEPS - 1 if trapped_at else SAFE
    frame = state.frames[ply]
    me, rival = frame.snakes[ME], frame.snakes[leading_rival(state, frame)]
    for feature in range(FEATURES):
        state.features[feature] = 0
    _side_features(state, frame, state.mine, me, 1.0)
    _side_features(state, frame, state.theirs, rival, -1.0)
    _length_features(state, frame, me, rival)
    _share_features(state)
    score = 0.0
    for feature in range(FEATURES):
        score += state.weights[feature] * state.features[feature]
    return max(-_MAX_ESTIMATE, min(int(score), _MAX_ESTIMATE))
