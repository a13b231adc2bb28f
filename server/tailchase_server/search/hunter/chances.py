"""From a search's score to the chance of winning against an equal.

A score is no chance as it stands: the search lets rivals see its move, and the evaluation also
wants to be quick and to eat. A logistic regression on games of self-play corrects for that.
"""

import math

from tailchase_server.search.hunter.evaluation import POINTS_PER_LOG_ODDS
from tailchase_server.search.hunter.weights import Weights, logistic
from tailchase_shared.game.board import Board
from tailchase_shared.game.rules import rule_set

# Larger log-odds come from positions that self-play hardly shows.
_MOST_LOG_ODDS = 6.0
# A meal takes about this share of the board's width plus its height, in ticks.
_TICKS_A_MEAL = 1 / 3
# The lead and the number of cells at which a term has half its full value.
_HALF_LEAD = 3
_HALF_BOARD = 121


def terms(board: Board, seat: int, score: int) -> list[float]:
    """What the chance is worked out from, for a snake with a living rival.

    All but the first are good to have. Their factors are never negative, so a higher score is
    always a better chance.
    """
    grid, living = board.grid, board.living()
    log_odds = max(-_MOST_LOG_ODDS, min(score / POINTS_PER_LOG_ODDS, _MOST_LOG_ODDS))
    crowding = min(sum(board.snakes[other].length for other in living) / grid.playable, 1)
    longest = max(board.snakes[other].length for other in living if other != seat)
    lead = board.snakes[seat].length - longest
    limit = rule_set(board.settings.rules).tick_limit(board) or math.inf
    meals_left = (limit - board.tick) / (_TICKS_A_MEAL * (grid.width + grid.height))
    # The tick limit decides a game only if the snakes still have room when it comes.
    room_at_limit = max(1 - crowding - meals_left / grid.playable, 0)
    small = _HALF_BOARD / (_HALF_BOARD + grid.playable)
    edge, length_edge = math.tanh(log_odds), lead / (abs(lead) + _HALF_LEAD)
    return [
        1,
        -math.log(len(living) - 1),
        log_odds,
        edge * crowding,
        edge * (1 - crowding),
        edge * small,
        edge * (1 - small),
        length_edge * small,
        length_edge * (1 - small),
        # Who eats next is close to a coin toss, so a lead lasts by the square root of time.
        room_at_limit * math.asinh(lead / math.sqrt(meals_left + 1)),
        log_odds * abs(log_odds),
        # The score says who eats next, which matters more as time runs out.
        room_at_limit * edge / math.sqrt(meals_left + 1),
    ]


def chance_of_winning(weights: Weights, board: Board, seat: int, score: int) -> float:
    """For a score that is an estimate. Snakes that draw share the win."""
    factors = weights.model(len(board.living()) - 1).calibration
    return logistic(sum(a * b for a, b in zip(factors, terms(board, seat, score), strict=True)))
