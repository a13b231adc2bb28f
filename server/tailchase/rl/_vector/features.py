"""The observation that is a vector of features."""

from typing import NamedTuple

from tailchase.rl._encoding import Feature
from tailchase.rl._vector.compiling import inner, outer
from tailchase.rl._vector.geometry import food_distance, turned
from tailchase.rl._vector.safety import obstacles, open_ways
from tailchase.rl._vector.state import HAS_HAZARD, WAYS, Array, Games, Rules, Snake
from tailchase_shared.game.geometry import OFFSETS, Direction
from tailchase_shared.game.snapshot import MAX_HEALTH

# As plain numbers, which the kernels' cache notices a change in.
_SAFE, _CLEAR, _ROOM = int(Feature.SAFE), int(Feature.CLEAR), int(Feature.ROOM)
_FOOD, _CONTESTED, _HAZARD = int(Feature.FOOD), int(Feature.CONTESTED), int(Feature.HAZARD)
_FOOD_DISTANCE, _LENGTH = int(Feature.FOOD_DISTANCE), int(Feature.LENGTH)
_HEALTH, _LEAD = int(Feature.HEALTH), int(Feature.LEAD)
_UP = int(Direction.UP)


class Flood(NamedTuple):
    """Working space, with an entry for each cell and for `outside`."""

    # The number of the last flood that reached the cell. All start as 0.
    marks: Array
    queue: Array


@inner
def _clear_run(rules: Rules, cells: Array, blocking: int, head: int, way: int) -> int:
    run, cell = 0, rules.neighbours[head, way]
    while not cells[cell] & blocking:
        run, cell = run + 1, rules.neighbours[cell, way]
    return run


@inner
def _room(
    rules: Rules, cells: Array, blocking: int, snake: Snake, start: int, flood: Flood, mark: int
) -> int:
    """How much of the snake fits in the space from `start`: all of it, if that reaches its tail."""
    tail, length = snake.tail, snake.length
    flood.queue[0], flood.marks[start] = start, mark
    done, found, reaches_tail = 0, 1, start == tail
    while done < found < length and not reaches_tail:
        cell = flood.queue[done]
        done += 1
        for way in range(WAYS):
            neighbour = rules.neighbours[cell, way]
            # Always written and kept only if new, which saves a branch that is hard to guess.
            flood.queue[found] = neighbour
            found += (flood.marks[neighbour] != mark) & (cells[neighbour] & blocking == 0)
            flood.marks[neighbour] = mark
            reaches_tail |= neighbour == tail
    return length if reaches_tail else min(found, length)


@inner
def _rivals(rules: Rules, games: Games, game: int, row: int) -> tuple[int, int]:
    """The longest rival's length, and a bit for each way on which a head-on meeting would kill."""
    me, longest, contested = games.snakes[row], 0, 0
    for other in range(game * rules.snakes, (game + 1) * rules.snakes):
        rival = games.snakes[other]
        if other == row or not rival.alive:
            continue
        longest = max(longest, rival.length)
        for way in range(WAYS if rules.solid and rival.length >= me.length else 0):
            cell = rules.neighbours[me.head, way]
            for its_way in range(WAYS):
                meets = (rules.neighbours[rival.head, its_way] == cell) & (cell != rules.outside)
                contested |= meets << way
    return longest, contested


@inner
def _describe(rules: Rules, games: Games, row: int, flood: Flood, values: Array) -> None:
    snake = games.snakes[row]
    game, seat = snake.game, snake.seat
    cells, blocking, head = games.cells[game], obstacles(rules, seat), rules.points[snake.head]
    safe = open_ways(rules, games, game, seat)
    longest_rival, contested = _rivals(rules, games, game, row)
    distance = food_distance(rules, games, game, head.x, head.y)
    for index in range(WAYS):
        way = turned(snake.heading if rules.egocentric else _UP, index)
        cell, (dx, dy) = rules.neighbours[snake.head, way], OFFSETS[way]
        if safe >> way & 1:
            room = _room(rules, cells, blocking, snake, cell, flood, 1 + row * WAYS + index)
            values[_SAFE + index], values[_ROOM + index] = 1, room / snake.length
        run = _clear_run(rules, cells, blocking, snake.head, way)
        values[_CLEAR + index] = run / max(rules.width, rules.height)
        values[_FOOD + index] = (
            food_distance(rules, games, game, head.x + dx, head.y + dy) < distance
        )
        values[_CONTESTED + index] = contested >> way & 1
        values[_HAZARD + index] = cells[cell] & HAS_HAZARD != 0
    values[_FOOD_DISTANCE] = min(distance / (rules.width + rules.height), 1)
    values[_LENGTH] = min(snake.length / rules.playable, 1)
    values[_HEALTH] = snake.health / MAX_HEALTH
    values[_LEAD] = snake.length / (snake.length + longest_rival)


@outer
def fill_features(rules: Rules, games: Games, rows: Array, flood: Flood, vectors: Array) -> None:
    """Write the features of each of the `rows` whose snake is alive. The vectors start as zeros."""
    for position, row in enumerate(rows):
        if games.snakes[row].alive:
            _describe(rules, games, row, flood, vectors[position])
