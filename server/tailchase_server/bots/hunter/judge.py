"""What a position is worth to the hunter. 100 points are one unit of log-odds of winning."""

from tailchase_server.bots.hunter.bits import count_common
from tailchase_server.bots.hunter.compiling import inner, outer
from tailchase_server.bots.hunter.state import (
    FEATURES,
    ME,
    NOWHERE,
    WAYS,
    Feature,
    Frame,
    Game,
    Side,
    Snake,
)
from tailchase_server.bots.hunter.territory import MAX_STEPS, NEARBY_STEPS, flood, leading_rival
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
def verdict(game: Game, ply: int) -> int:
    """The score if the match is over, else UNDECIDED."""
    frame = game.frames[ply]
    my_length, longest = frame.snakes[ME].length, 0
    for index in range(ME + 1, game.snake_count):
        longest = max(longest, frame.snakes[index].length)
    if game.snake_count == 1:
        return UNDECIDED if my_length else ply - WIN
    if my_length and longest and ply != game.plies_left:
        return UNDECIDED
    if my_length == longest:
        return DRAW
    return WIN - ply if my_length > longest else ply - WIN


@inner
def _weigh_side(game: Game, frame: Frame, side: Side, snake: Snake, sign: float) -> None:
    features, span = game.features, game.width + game.height
    cells = count_common(game, side.cells, side.cells)
    cleared = cells - count_common(game, side.cells, frame.open)
    ample = _AMPLE_LENGTHS * snake.length
    features[Feature.NEARBY.value] += sign * side.nearby / _NEARBY_CELLS
    features[Feature.TAILS.value] += sign * cleared / game.flood_steps
    features[Feature.ROOM.value] += sign * min(side.room, ample) / ample
    features[Feature.CENTRE.value] -= sign * _off_centre(game, snake.at) / span
    features[Feature.EDGE.value] -= sign * _walls_beside(game, snake.at)
    features[Feature.HASTE.value] += sign * snake.haste
    if side.trapped_at:
        features[Feature.TRAPPED.value] -= sign * _fading(side.trapped_at, _HALF_TRAP)
    if side.food_at:
        foods = count_common(game, side.cells, frame.food)
        features[Feature.FOOD.value] += sign * (1 - _fading(foods, _HALF_FOODS))
        features[Feature.FOOD_NEAR.value] += sign * max(span - side.food_at, 0) / span
    if game.has_health:
        spare = snake.health - (side.food_at if side.food_at else min(span, MAX_HEALTH // 2))
        hazards = count_common(game, side.cells, game.hazards)
        features[Feature.HUNGER.value] -= sign * _hunger(spare)
        features[Feature.HAZARD.value] -= sign * hazards / game.playable


@inner
def _weigh_lengths(game: Game, frame: Frame, me: Snake, rival: Snake) -> None:
    features = game.features
    longest = 0
    for index in range(ME + 1, game.snake_count):
        longest = max(longest, frame.snakes[index].length)
        features[Feature.RIVALS.value] -= frame.snakes[index].length > 0
    lead = me.length - longest
    longer = (me.length > rival.length) - (me.length < rival.length)
    features[Feature.RIVALS.value] += 1
    features[Feature.LENGTH.value] = lead
    features[Feature.LEAD.value] = lead / (abs(lead) + _HALF_LEAD)
    features[Feature.LONGER.value] = longer
    features[Feature.PRESSURE.value] = longer * _fading(_distance(game, me.at, rival.at), _HALF_GAP)


@inner
def _weigh_shares(game: Game) -> None:
    features, mine, theirs = game.features, game.mine, game.theirs
    territory = _share(mine.room, theirs.room)
    features[Feature.TERRITORY.value] = territory
    features[Feature.SQUEEZE.value] = territory * territory * territory
    features[Feature.LARDER.value] = _share(mine.larder, theirs.larder)
    features[Feature.HEARTLAND.value] = _share(
        count_common(game, mine.cells, game.heartland),
        count_common(game, theirs.cells, game.heartland),
    )


@inner
def _share(mine: float, theirs: float) -> float:
    """Near 1 when the hunter has all, and near -1 when it has none."""
    return (mine - theirs) / (mine + theirs + 1)


@inner
def _fading(amount: int, half: float) -> float:
    """1 at no amount, a half at `half`, and on toward 0."""
    return half / (half + amount)


@inner
def _hunger(spare_health: int) -> float:
    """It keeps rising once the food is out of reach, so that nearer is still better."""
    return _fading(max(spare_health, 0), _HALF_HUNGER) + max(-spare_health, 0) / _HALF_HUNGER


@inner
def _distance(game: Game, start: int, end: int) -> int:
    """The fewest steps between two spots if nothing were in the way."""
    across: int = abs(game.x[start] - game.x[end])
    down: int = abs(game.y[start] - game.y[end])
    if game.wraps:
        return min(across, game.width - across) + min(down, game.height - down)
    return across + down


@inner
def _off_centre(game: Game, spot: int) -> int:
    if game.wraps:
        return 0
    halves: int = abs(2 * game.x[spot] + 1 - game.width) + abs(2 * game.y[spot] + 1 - game.height)
    return halves


@inner
def _walls_beside(game: Game, spot: int) -> int:
    walls = 0
    for way in range(WAYS):
        walls += game.neighbours[spot, way] == NOWHERE
    return walls


@outer
def evaluate(game: Game, ply: int) -> int:
    """Estimate an undecided position, leaving its features in `game.features`."""
    flood(game, ply)
    if game.snake_count == 1:
        trapped_at = game.mine.trapped_at
        return trapped_at - MAX_STEPS - 1 if trapped_at else SAFE
    frame = game.frames[ply]
    me, rival = frame.snakes[ME], frame.snakes[leading_rival(game, frame)]
    for feature in range(FEATURES):
        game.features[feature] = 0
    _weigh_side(game, frame, game.mine, me, 1.0)
    _weigh_side(game, frame, game.theirs, rival, -1.0)
    _weigh_lengths(game, frame, me, rival)
    _weigh_shares(game)
    score = 0.0
    for feature in range(FEATURES):
        score += game.weights[feature] * game.features[feature]
    return max(-_MAX_ESTIMATE, min(int(score), _MAX_ESTIMATE))
