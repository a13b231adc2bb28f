"""One tick of every game."""

from typing import NamedTuple, Self

import numpy as np

from tailchase.rl._vector.compiling import inner, outer
from tailchase.rl._vector.food import remove_food, renew_food, shrink
from tailchase.rl._vector.geometry import food_distance
from tailchase.rl._vector.moves import aim, crashes, kill, move
from tailchase.rl._vector.state import HAS_FOOD, NEVER, NO_SEAT, Array, Games, Rules, Snake
from tailchase.rl._vector.tiles import paint_snakes

_ALONE, _DUEL = 1, 2


class Results(NamedTuple):
    """What a step did to each row."""

    # Whether the row's snake made a move, and so has events.
    moved: Array
    terminated: Array
    truncated: Array
    ate: Array
    died: Array
    won: Array
    closer: Array

    @classmethod
    def zeros(cls, rows: int) -> Self:
        # Unpacking an array would end in an IndexError, which takes longer than the rest.
        flags, events = np.zeros((3, rows), np.bool_), np.zeros((4, rows), np.int64)
        return cls(flags[0], flags[1], flags[2], events[0], events[1], events[2], events[3])


@inner
def _nears_food(rules: Rules, games: Games, game: int, snake: Snake) -> bool:
    here, there = rules.points[snake.head], rules.points[snake.target]
    before = food_distance(rules, games, game, here.x, here.y)
    return food_distance(rules, games, game, there.x, there.y) < before


@inner
def _find_survivors(
    rules: Rules, games: Games, game: int, actions: Array, results: Results
) -> tuple[int, int]:
    """The seats whose moves reach a cell, and those that survive there. No snake moves yet."""
    movers = survivors = 0
    for seat in range(rules.snakes):
        row = game * rules.snakes + seat
        snake = games.snakes[row]
        snake.eats = False
        if snake.alive:
            results.moved[row] = True
            way = rules.ways[snake.heading, actions[row]]
            movers |= aim(rules, games, game, snake, way) << seat
    for seat in range(rules.snakes):
        row = game * rules.snakes + seat
        if movers >> seat & 1 and not crashes(rules, games, game, seat, movers):
            survivors |= 1 << seat
            results.closer[row] = _nears_food(rules, games, game, games.snakes[row])
    return movers, survivors


@inner
def _play_moves(rules: Rules, games: Games, game: int, actions: Array, results: Results) -> None:
    movers, survivors = _find_survivors(rules, games, game, actions, results)
    # In Battlesnake, food is gone even if whoever ate it then dies.
    eaters = movers if rules.battlesnake else survivors
    for seat in range(rules.snakes):
        row = game * rules.snakes + seat
        snake = games.snakes[row]
        if eaters >> seat & 1 and games.cells[game, snake.target] & HAS_FOOD:
            remove_food(rules, games, game, snake.target)
        if survivors >> seat & 1:
            move(rules, games, game, seat)
            results.ate[row] = snake.eats
        elif snake.alive:
            kill(rules, games, game, seat)
            results.died[row] = True


@inner
def _sole_best(rules: Rules, games: Games, game: int, by_score: bool) -> int:
    """The living seat with the highest score or length, or NO_SEAT if that is shared."""
    best, top = NO_SEAT, -1
    for seat in range(rules.snakes):
        snake = games.snakes[game * rules.snakes + seat]
        value = snake.score if by_score else snake.length
        if snake.alive and value >= top:
            best, top = seat if value > top else NO_SEAT, value
    return best


@inner
def _outcome(rules: Rules, games: Games, game: int) -> tuple[bool, int]:
    """Whether the rules end the game here, and the winner or NO_SEAT."""
    first, living, reached = game * rules.snakes, 0, False
    for row in range(first, first + rules.snakes):
        living += games.snakes[row].alive
        reached |= games.snakes[row].score >= rules.food_target
    if rules.snakes == _ALONE:
        filled = games.snakes[first].length == rules.playable and not rules.battlesnake
        return filled or not living, 0 if filled else NO_SEAT
    if reached or living <= 1 or games.records[game].tick == rules.tick_limit:
        return True, _sole_best(rules, games, game, reached)
    return False, NO_SEAT


@inner
def _tick(rules: Rules, games: Games, game: int, actions: Array, results: Results) -> None:
    record, first = games.records[game], game * rules.snakes
    record.tick += 1
    _play_moves(rules, games, game, actions, results)
    ended, winner = _outcome(rules, games, game)
    renew_food(rules, games, game, ended)
    if rules.shrink_every != NEVER and record.tick % rules.shrink_every == 0:
        shrink(rules, games, game)
    # Where snakes overlap, one that moves off a cell uncovers another.
    paint_snakes(rules, games, game, not rules.solid)

    if results.ate[first]:
        record.last_meal = record.tick
    stalled = record.tick - record.last_meal >= rules.stall_ticks and not ended
    cut_short = stalled or record.tick >= rules.episode_ticks
    games.over[game] = ended or cut_short
    for seat in range(rules.snakes):
        row = first + seat
        results.terminated[row] = ended or (cut_short and not games.snakes[row].alive)
        results.truncated[row] = cut_short
        results.won[row] = seat == winner


@inner
def _tick_all(snakes: int, rules: Rules, games: Games, actions: Array, results: Results) -> None:
    rules = Rules(snakes, *rules[1:])
    for game in range(len(games.records)):
        if not games.over[game]:
            _tick(rules, games, game, actions, results)


@outer
def advance(rules: Rules, games: Games, actions: Array, results: Results) -> None:
    """Play a tick in each game that is not over. The actions must be in range."""
    # Given a constant number of snakes, the compiler makes a copy with no loops over seats.
    if rules.snakes == _ALONE:
        _tick_all(_ALONE, rules, games, actions, results)
    elif rules.snakes == _DUEL:
        _tick_all(_DUEL, rules, games, actions, results)
    else:
        _tick_all(rules.snakes, rules, games, actions, results)
