"""The rules, as the search plays them. No new food appears, since nobody knows where it will."""

from tailchase_server.search.hunter.bits import add, count_common, has, remove
from tailchase_server.search.hunter.compiling import inner, outer
from tailchase_server.search.hunter.geometry import find_rivals
from tailchase_server.search.hunter.state import (
    NOWHERE,
    WAYS,
    Frame,
    SearchState,
    Snake,
)
from tailchase_shared.game.snapshot import MAX_HEALTH


@inner
def _is_loose_tail(state: SearchState, frame: Frame, spot: int) -> bool:
    for index in range(state.snake_count):
        snake = frame.snakes[index]
        if state.trails[index, snake.tail] == spot and snake.length and not snake.stacked:
            return True
    return False


@outer
def open_ways(state: SearchState, ply: int, index: int) -> int:
    """A bit for each way that the snake may survive: to an open cell, or after a tail."""
    frame = state.frames[ply]
    snake = frame.snakes[index]
    if not snake.length:
        return 0
    neck = state.trails[index, snake.head - 1] if snake.head > snake.tail else NOWHERE
    ways = 0
    for way in range(WAYS):
        to = state.neighbours[snake.at, way]
        if has(frame.open, to) or (to != neck and _is_loose_tail(state, frame, to)):
            ways |= 1 << way
    return ways


@inner
def _move_snake(state: SearchState, ply: int, index: int) -> None:
    """Move the tail, eat and go hungry. The head's cell is taken once crashes are known."""
    before, after = state.frames[ply], state.frames[ply + 1]
    old, snake = before.snakes[index], after.snakes[index]
    _copy(old, snake)
    if not snake.length:
        return
    eats = has(before.food, snake.at)
    if snake.stacked:
        snake.stacked -= 1
    elif state.has_health or not eats:
        add(after.open, state.trails[index, snake.tail])
        snake.tail += 1
    if eats:
        snake.length += 1
        snake.meals += 1
        snake.meal_plies += ply
    if state.has_health:
        _update_health(state, after, index, eats)


@inner
def _copy(old: Snake, snake: Snake) -> None:
    snake.head, snake.tail, snake.at = old.head, old.tail, old.to
    snake.length, snake.stacked = old.length, old.stacked
    snake.health, snake.meals, snake.meal_plies = old.health, old.meals, old.meal_plies


@inner
def _update_health(state: SearchState, frame: Frame, index: int, eats: bool) -> None:
    """Battlesnake: a meal doubles the tail, and who starves or leaves the board blocks nobody."""
    snake = frame.snakes[index]
    snake.health = min(snake.health - 1 - state.damage[snake.at], MAX_HEALTH)
    if eats:
        snake.health = MAX_HEALTH
        snake.stacked += 1
        remove(frame.food, snake.at)
    if snake.health <= 0 or snake.at == NOWHERE:
        _remove_snake(state, frame, index)
    elif state.constricts:
        snake.health = MAX_HEALTH
        if not snake.stacked:
            snake.stacked = 1
            snake.length += 1


@inner
def _crashes(state: SearchState, before: Frame, after: Frame, index: int) -> bool:
    snake, old = after.snakes[index], before.snakes[index]
    blocked = not has(after.open, snake.at)
    for other in range(state.snake_count):
        rival, old_rival = after.snakes[other], before.snakes[other]
        if other == index or not rival.length:
            continue
        swapped = snake.at == old_rival.at and rival.at == old.at and not state.has_health
        if (swapped or rival.at == snake.at) and old_rival.length >= old.length:
            return True
        if swapped:
            blocked = False
    return blocked


@inner
def _remove_snake(state: SearchState, frame: Frame, index: int) -> None:
    snake = frame.snakes[index]
    snake.length = 0
    for segment in range(snake.tail, snake.head + 1):
        add(frame.open, state.trails[index, segment])


@inner
def _has_food(state: SearchState, frame: Frame) -> bool:
    return count_common(state, frame.food, frame.food) > 0


@outer
def advance(state: SearchState, ply: int) -> None:
    """Fill the next frame, in which each snake has entered the spot it chose."""
    before, after = state.frames[ply], state.frames[ply + 1]
    for word in range(1, state.words + 1):
        after.open[word] = before.open[word]
        after.food[word] = before.food[word]
    for index in range(state.snake_count):
        _move_snake(state, ply, index)
    crashed = 0
    for index in range(state.snake_count):
        if after.snakes[index].length and _crashes(state, before, after, index):
            crashed |= 1 << index
    for index in range(state.snake_count):
        if crashed >> index & 1:
            _remove_snake(state, after, index)
    for index in range(state.snake_count):
        snake = after.snakes[index]
        if snake.length:
            snake.head += 1
            state.trails[index, snake.head] = snake.at
            remove(after.open, snake.at)
            remove(after.food, snake.at)
    find_rivals(state, after)
    after.is_estimated, after.last_meal = False, before.last_meal
    if state.after_meal < 1 and _has_food(state, before) and not _has_food(state, after):
        after.last_meal = ply + 1
