"""How snakes move, eat and die. Sets of seats are bits."""

from tailchase.rl._vector.compiling import inner
from tailchase.rl._vector.geometry import opposite
from tailchase.rl._vector.state import HAS_FOOD, HAS_HAZARD, NO_CELL, Games, Rules, Snake
from tailchase.rl._vector.tiles import paint_ground
from tailchase_shared.game.snapshot import MAX_HEALTH


@inner
def _is_reversal(rules: Rules, snake: Snake, way: int) -> bool:
    """A starting body may bend at the neck, and then has two such ways."""
    backwards = (way == opposite(snake.heading)) | (rules.neighbours[snake.head, way] == snake.neck)
    return bool(backwards & (snake.neck != NO_CELL))


@inner
def aim(rules: Rules, games: Games, game: int, snake: Snake, way: int) -> bool:
    """Work out all of a move that needs no other snake. False if that removes the snake before
    any other can hit it."""
    reverses = _is_reversal(rules, snake, way) & (not rules.battlesnake)
    snake.way = snake.heading if reverses else way
    snake.target = rules.neighbours[snake.head, snake.way]
    held = games.cells[game, snake.target]
    snake.eats = held & HAS_FOOD != 0
    if not rules.battlesnake:
        snake.vacated = NO_CELL if snake.eats else snake.tail
        return True
    snake.vacated = NO_CELL if snake.stacked else snake.tail
    hungrier = snake.health - 1 - (rules.hazard_damage if held & HAS_HAZARD else 0)
    snake.health = MAX_HEALTH if snake.eats else min(hungrier, MAX_HEALTH)
    return snake.health > 0 and snake.target != rules.outside


@inner
def crashes(rules: Rules, games: Games, game: int, seat: int, movers: int) -> bool:
    """Whether a snake's move kills it, given the moves of all the `movers`."""
    me = games.snakes[game * rules.snakes + seat]
    held = games.cells[game, me.target]
    # With no `and` or `or`, there is no branch here for the processor to guess wrong.
    crashed = (me.target == rules.outside) | (held >> seat & 1 != 0) & (me.target != me.vacated)
    for rival in range(rules.snakes if rules.solid else 0):
        if rival != seat and movers >> rival & 1:
            other = games.snakes[game * rules.snakes + rival]
            swapped = (
                (other.target == me.head) & (me.target == other.head) & (not rules.battlesnake)
            )
            in_body = (held >> rival & 1 != 0) & (me.target != other.vacated) & (not swapped)
            head_on = swapped | (other.target == me.target)
            crashed |= in_body | head_on & (other.length >= me.length)
    return bool(crashed)


@inner
def _leave(rules: Rules, games: Games, game: int, seat: int, cell: int) -> None:
    games.cells[game, cell] &= ~(1 << seat)
    paint_ground(rules, games, game, cell)


@inner
def kill(rules: Rules, games: Games, game: int, seat: int) -> None:
    row = game * rules.snakes + seat
    snake, ring = games.snakes[row], games.trails.shape[1] - 1
    snake.alive, snake.health = False, 0
    for back in range(snake.length - snake.stacked):
        _leave(rules, games, game, seat, games.trails[row, (snake.head_at - back) & ring])


@inner
def move(rules: Rules, games: Games, game: int, seat: int) -> None:
    """Carry out a move that the snake survives."""
    row = game * rules.snakes + seat
    snake, ring = games.snakes[row], games.trails.shape[1] - 1
    snake.head_at = (snake.head_at + 1) & ring
    games.trails[row, snake.head_at] = snake.target
    if snake.vacated != NO_CELL:
        _leave(rules, games, game, seat, snake.vacated)
        snake.tail_at = (snake.tail_at + 1) & ring
        snake.tail = games.trails[row, snake.tail_at]
    elif snake.stacked:
        snake.stacked -= 1
    snake.neck = NO_CELL if snake.tail_at == snake.head_at else snake.head
    snake.head, snake.heading = snake.target, snake.way
    games.cells[game, snake.head] |= 1 << seat

    grows = snake.eats
    if rules.constricts:
        grows, snake.health = not snake.stacked, MAX_HEALTH
    snake.score += snake.eats
    snake.length += grows
    snake.stacked += grows if rules.battlesnake else 0
