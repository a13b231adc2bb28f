"""Food and hazards: what comes and goes by chance."""

from tailchase.rl._vector.chance import below
from tailchase.rl._vector.compiling import inner
from tailchase.rl._vector.state import (
    ANY_SNAKE,
    HAS_FOOD,
    HAS_HAZARD,
    HAS_WALL,
    NEVER,
    NO_CELL,
    Games,
    Rules,
)
from tailchase.rl._vector.tiles import paint_ground

_GUESSES = 24
_PERCENT = 100
_AXES = _ENDS = 2


@inner
def add_food(rules: Rules, games: Games, game: int, cell: int) -> None:
    record = games.records[game]
    food = games.food[game, record.food_count]
    food.cell, food.since = cell, record.tick
    record.food_count += 1
    games.cells[game, cell] |= HAS_FOOD
    paint_ground(rules, games, game, cell)


@inner
def remove_food(rules: Rules, games: Games, game: int, cell: int) -> None:
    record, kept = games.records[game], 0
    for index in range(record.food_count):
        games.food[game, kept] = games.food[game, index]
        kept += games.food[game, index].cell != cell
    record.food_count = kept
    games.cells[game, cell] &= ~HAS_FOOD
    paint_ground(rules, games, game, cell)


@inner
def _is_free(rules: Rules, games: Games, game: int, cell: int, shun_heads: bool) -> bool:
    if games.cells[game, cell] & (ANY_SNAKE | HAS_FOOD | HAS_WALL):
        return False
    if shun_heads:
        point = rules.points[cell]
        for seat in range(rules.snakes):
            snake = games.snakes[game * rules.snakes + seat]
            head = rules.points[snake.head]
            # Battlesnake does not look across an edge here, even where the edges join.
            if snake.alive and abs(head.x - point.x) + abs(head.y - point.y) == 1:
                return False
            # Nor does it put food back where a snake has just died eating.
            if snake.eats and snake.target == cell:
                return False
    return True


@inner
def _free_cell(rules: Rules, games: Games, game: int, shun_heads: bool) -> int:
    """Any free cell, each as likely as the next, or NO_CELL."""
    record = games.records[game]
    for _ in range(_GUESSES):
        cell = below(record, rules.outside)
        if _is_free(rules, games, game, cell, shun_heads):
            return cell
    # The board is nearly full. The nth free cell replaces the choice one time in n.
    chosen, seen = NO_CELL, 0
    for cell in range(rules.outside):
        if _is_free(rules, games, game, cell, shun_heads):
            seen += 1
            if below(record, seen) == 0:
                chosen = cell
    return chosen


@inner
def scatter_food(rules: Rules, games: Games, game: int, count: int, shun_heads: bool) -> None:
    """Add that much food, or less if the board runs out."""
    for _ in range(count):
        cell = _free_cell(rules, games, game, shun_heads)
        if cell == NO_CELL:
            return
        add_food(rules, games, game, cell)


@inner
def renew_food(rules: Rules, games: Games, game: int, ended: bool) -> None:
    """Replace what was eaten, move what is stale, and perhaps add one more."""
    record, stale = games.records[game], 0
    count, expired = record.food_count, record.tick - rules.food_lifetime
    while not ended and stale < count and games.food[game, stale].since <= expired:
        stale += 1
    wanted = rules.food - count + stale
    if wanted <= 0 and rules.food_percent:
        wanted = below(record, _PERCENT) < rules.food_percent
    scatter_food(rules, games, game, wanted, rules.battlesnake)
    # Stale food with nowhere to go stays.
    for _ in range(min(stale, record.food_count - rules.food)):
        remove_food(rules, games, game, games.food[game, 0].cell)


@inner
def shrink(rules: Rules, games: Games, game: int) -> None:
    """Turn the outermost safe row or column on one side into hazards."""
    record = games.records[game]
    axis, sign = below(record, _AXES), 1 if below(record, _ENDS) else -1
    along_x, along_y = (0, sign) if axis else (sign, 0)
    outermost = -NEVER
    for cell in range(rules.outside):
        if not games.cells[game, cell] & (HAS_HAZARD | HAS_WALL):
            point = rules.points[cell]
            outermost = max(outermost, point.x * along_x + point.y * along_y)
    for cell in range(rules.outside):
        point = rules.points[cell]
        is_lost = point.x * along_x + point.y * along_y == outermost
        if is_lost and not games.cells[game, cell] & HAS_WALL:
            games.cells[game, cell] |= HAS_HAZARD
            if not games.cells[game, cell] & ANY_SNAKE:
                paint_ground(rules, games, game, cell)
