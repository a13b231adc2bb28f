"""The moves that hit no wall or body, as `Board.safe_moves` has them."""

from tailchase.rl._vector.compiling import inner, outer
from tailchase.rl._vector.geometry import opposite
from tailchase.rl._vector.state import (
    ANY_SNAKE,
    HAS_FOOD,
    HAS_WALL,
    NO_CELL,
    WAYS,
    Array,
    Games,
    Rules,
    Snake,
)

_ALL_WAYS = (1 << WAYS) - 1


@inner
def obstacles(rules: Rules, seat: int) -> int:
    """What a cell must not hold for this seat to pass."""
    return HAS_WALL | (ANY_SNAKE if rules.solid else 1 << seat)


@inner
def _tail_surely_moves(rules: Rules, games: Games, game: int, rival: Snake) -> bool:
    within_reach = 0
    for way in range(WAYS):
        within_reach |= games.cells[game, rules.neighbours[rival.head, way]]
    return not rival.stacked and not within_reach & HAS_FOOD


@inner
def _is_loose_tail(rules: Rules, games: Games, game: int, cell: int) -> bool:
    for seat in range(rules.snakes):
        rival = games.snakes[game * rules.snakes + seat]
        if rival.alive and rival.tail == cell:
            return _tail_surely_moves(rules, games, game, rival)
    return False


@inner
def open_ways(rules: Rules, games: Games, game: int, seat: int) -> int:
    """A bit for each way that is open to a living snake."""
    snake = games.snakes[game * rules.snakes + seat]
    blocking, own = obstacles(rules, seat), 1 << seat
    tail_is_barred = (snake.stacked != 0) | (snake.tail == snake.neck)
    own_tail, ways = NO_CELL if tail_is_barred else snake.tail, 0
    for way in range(WAYS):
        cell = rules.neighbours[snake.head, way]
        held = games.cells[game, cell] & blocking
        is_open = (held == 0) | (cell == own_tail)
        if held & ANY_SNAKE & ~own:
            is_open = _is_loose_tail(rules, games, game, cell)
        ways |= is_open << way
    # A starting body may bend at the neck, and still cannot go against its heading.
    return ways if snake.neck == NO_CELL else ways & ~(1 << opposite(snake.heading))


@outer
def fill_masks(rules: Rules, games: Games, rows: Array, masks: Array) -> None:
    """Write the action mask of each of the `rows`. With no open way, all actions are allowed."""
    for position, row in enumerate(rows):
        snake = games.snakes[row]
        ways = open_ways(rules, games, snake.game, snake.seat) if snake.alive else 0
        allowed = ways if ways else _ALL_WAYS
        heading = snake.heading
        # A loop of a fixed length is unrolled.
        for action in range(WAYS):
            if action < masks.shape[1]:
                masks[position, action] = allowed >> rules.ways[heading, action] & 1
