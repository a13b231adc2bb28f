"""What a position is worth to the hunter: its log-odds of winning, in points."""

import numpy as np

from tailchase_server.search.hunter.compiling import inner, outer
from tailchase_server.search.hunter.features import measure
from tailchase_server.search.hunter.inputs import INPUTS, JOINT, MINE, JointInput, SideInput
from tailchase_server.search.hunter.state import (
    CROWD,
    DUEL,
    FIRST_UNITS,
    MAX_PLY,
    ME,
    SECOND_UNITS,
    Frame,
    Network,
    SearchState,
    Snake,
)
from tailchase_server.search.hunter.territory import MAX_STEPS, flood
from tailchase_server.search.simd import load, store

POINTS_PER_LOG_ODDS = 400
# Less one for each ply it takes. Scores beyond PROVEN are results, not estimates.
WIN = 30_000
PROVEN = 29_000
MAX_ESTIMATE = 20_000
# It expects to win, so it takes a draw only from a poor position. Estimates are even, so that
# none is taken for this.
DRAW = -601
UNDECIDED = WIN + 1
# The best score of a snake alone: it has room to go on.
SAFE = 0

_ZERO = np.float32(0)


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
def _forward(state: SearchState, network: Network) -> float:
    """Each unit sums its inputs in order, so every machine rounds alike."""
    first = load(network.first_bias, 0, FIRST_UNITS)
    for source in range(INPUTS):
        first = first + load(network.first[source], 0, FIRST_UNITS) * state.inputs[source]
    store(state.units, 0, first)
    second = load(network.second_bias, 0, SECOND_UNITS)
    for source in range(FIRST_UNITS):
        given = max(state.units[source], _ZERO)
        second = second + load(network.second[source], 0, SECOND_UNITS) * given
    store(state.units, 0, second)
    log_odds: float = network.last_bias[0]
    for source in range(SECOND_UNITS):
        log_odds += max(state.units[source], _ZERO) * network.last[source, 0]
    return log_odds


@inner
def _meals(snake: Snake, fade: float) -> float:
    """Each counts this much less for every ply before it."""
    return snake.meals - fade * snake.meal_plies


@inner
def _stakes(state: SearchState, frame: Frame) -> float:
    """What the meals on the way here do to even odds, if each may win the game: see `Goal`."""
    theirs, snakes = 0.0, state.snake_count
    for index in range(ME + 1, snakes):
        theirs += _meals(frame.snakes[index], state.impatience)
    mine = _meals(frame.snakes[ME], state.impatience)
    return state.meal_stake * snakes * (mine - theirs / (snakes - 1))


@outer
def estimate(state: SearchState, ply: int) -> int:
    """Of one undecided position. The network's inputs and its answer stay in `state`."""
    flood(state, ply)
    if state.snake_count == 1:
        trapped_at = state.mine.trapped_at
        return trapped_at - MAX_STEPS - 1 if trapped_at else SAFE
    frame = state.frames[ply]
    measure(state, ply)
    state.log_odds = _forward(state, state.networks[DUEL if frame.rivals == 1 else CROWD])
    state.line_log_odds = state.log_odds * (1 - state.impatience * ply) + _stakes(state, frame)
    style = state.appetite * _meals(frame.snakes[ME], 1 / MAX_PLY)
    style += state.food_pull * state.inputs[MINE + SideInput.FOOD_NEAR.value]
    style += state.ambition * state.inputs[JOINT + JointInput.TERRITORY.value]
    score = int(POINTS_PER_LOG_ODDS * (state.line_log_odds + style))
    return max(-MAX_ESTIMATE, min(score, MAX_ESTIMATE))


@outer
def evaluate(state: SearchState, ply: int) -> int:
    """Of the line that ends at `ply`: see `Goal.after_meal`."""
    score, last_meal = estimate(state, ply), state.frames[ply].last_meal
    if state.snake_count == 1:
        return score
    if 0 < last_meal < ply:
        meal = state.frames[last_meal]
        if not meal.is_estimated:
            meal.estimate, meal.is_estimated = estimate(state, last_meal), True
        score = meal.estimate + int(state.after_meal * (score - meal.estimate))
    return score & ~1
