"""The rules, as the search plays them. No new food appears, since nobody knows where it will."""

from tailchase_server.bots.hunter.bits import add, has, remove
from tailchase_server.bots.hunter.compiling import inner, outer
from tailchase_server.bots.hunter.state import (
    MAX_PLY,
    NOWHERE,
    WAYS,
    Frame,
    Game,
    Snake,
)
from tailchase_shared.game.snapshot import MAX_HEALTH


@inner
def _is_loose_tail(game: Game, frame: Frame, spot: int) -> bool:
    for index in range(game.snake_count):
        snake = frame.snakes[index]
        if game.trails[index, snake.tail] == spot and snake.length and not snake.stacked:
            return True
    return False


@outer
def open_ways(game: Game, ply: int, index: int) -> int:
    """A bit for each way that the snake may survive: to an open cell, or after a tail."""
    frame = game.frames[ply]
    snake = frame.snakes[index]
    if not snake.length:
        return 0
    neck = game.trails[index, snake.head - 1] if snake.head > snake.tail else NOWHERE
    ways = 0
    for way in range(WAYS):
        to = game.neighbours[snake.at, way]
        if has(frame.open, to) or (to != neck and _is_loose_tail(game, frame, to)):
            ways |= 1 << way
    return ways


@inner
def _drift(game: Game, ply: int, index: int) -> int:
    """The spot a distant rival is taken to enter: the one with the most ways on."""
    frame, ways = game.frames[ply], open_ways(game, ply, index)
    best, most = NOWHERE, -1
    for way in range(WAYS):
        if ways >> way & 1:
            to = game.neighbours[frame.snakes[index].at, way]
            exits = 0
            for onward in range(WAYS):
                exits += has(frame.open, game.neighbours[to, onward])
            if exits > most:
                best, most = to, exits
    return best


@inner
def _stride(game: Game, ply: int, index: int) -> None:
    """Move the tail, eat and go hungry. The head's cell is taken once crashes are judged."""
    before, after = game.frames[ply], game.frames[ply + 1]
    old, snake = before.snakes[index], after.snakes[index]
    _copy(old, snake)
    if not snake.length:
        return
    eats = has(before.food, snake.at)
    if snake.stacked:
        snake.stacked -= 1
    elif game.has_health or not eats:
        add(after.open, game.trails[index, snake.tail])
        snake.tail += 1
    if eats:
        snake.length += 1
        snake.haste += MAX_PLY - ply
    if game.has_health:
        _metabolise(game, after, index, eats)


@inner
def _copy(old: Snake, snake: Snake) -> None:
    snake.head, snake.tail, snake.at = old.head, old.tail, old.to
    snake.length, snake.stacked = old.length, old.stacked
    snake.health, snake.haste = old.health, old.haste


@inner
def _metabolise(game: Game, frame: Frame, index: int, eats: bool) -> None:
    """Battlesnake: a meal doubles the tail, and who starves or leaves the board blocks nobody."""
    snake = frame.snakes[index]
    snake.health = min(snake.health - 1 - game.damage[snake.at], MAX_HEALTH)
    if eats:
        snake.health = MAX_HEALTH
        snake.stacked += 1
        remove(frame.food, snake.at)
    if snake.health <= 0 or snake.at == NOWHERE:
        _bury(game, frame, index)
    elif game.constricts:
        snake.health = MAX_HEALTH
        if not snake.stacked:
            snake.stacked = 1
            snake.length += 1


@inner
def _crashes(game: Game, before: Frame, after: Frame, index: int) -> bool:
    snake, old = after.snakes[index], before.snakes[index]
    blocked = not has(after.open, snake.at)
    for other in range(game.snake_count):
        rival, old_rival = after.snakes[other], before.snakes[other]
        if other == index or not rival.length:
            continue
        swapped = snake.at == old_rival.at and rival.at == old.at and not game.has_health
        if (swapped or rival.at == snake.at) and old_rival.length >= old.length:
            return True
        if swapped:
            blocked = False
    return blocked


@inner
def _bury(game: Game, frame: Frame, index: int) -> None:
    snake = frame.snakes[index]
    snake.length = 0
    for segment in range(snake.tail, snake.head + 1):
        add(frame.open, game.trails[index, segment])


@outer
def advance(game: Game, ply: int) -> None:
    """Fill the next frame, in which each snake has entered the spot it chose."""
    before, after = game.frames[ply], game.frames[ply + 1]
    for word in range(1, game.words + 1):
        after.open[word] = before.open[word]
        after.food[word] = before.food[word]
    for index in range(game.choosers, game.snake_count):
        before.snakes[index].to = _drift(game, ply, index)
    for index in range(game.snake_count):
        _stride(game, ply, index)
    crashed = 0
    for index in range(game.snake_count):
        if after.snakes[index].length and _crashes(game, before, after, index):
            crashed |= 1 << index
    for index in range(game.snake_count):
        if crashed >> index & 1:
            _bury(game, after, index)
    for index in range(game.snake_count):
        snake = after.snakes[index]
        if snake.length:
            snake.head += 1
            game.trails[index, snake.head] = snake.at
            remove(after.open, snake.at)
            remove(after.food, snake.at)
