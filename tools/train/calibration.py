"""Fitting the chances that the overlay shows to how games of self-play ended."""

from typing import NamedTuple

import numpy as np

from tailchase_server.bots.base import Limits
from tailchase_server.bots.hunter.bot import Hunter
from tailchase_server.search.hunter.chances import terms
from tailchase_server.search.hunter.evaluation import DRAW, PROVEN
from tailchase_server.search.hunter.state import Array
from tailchase_server.search.hunter.weights import Weights
from tailchase_shared.game.game import Game
from tools.train.families import Setup
from tools.train.network import logistic
from tools.train.self_play import points

_TICKS_APART = 3
_NEWTON_STEPS = 40
# Holds a factor near zero unless this many positions' worth of evidence moves it.
_RIDGE = 10.0


class Forecasts(NamedTuple):
    """A row for each estimate that a snake made."""

    terms: Array
    rivals: Array
    # What the snake got in the end: 1 for a win, and a share of that for a draw.
    points: Array


def play(weights: Weights, nodes: int | None, setup: Setup, seed: int) -> Forecasts:
    """A game between hunters, with no random moves."""
    game = Game(*setup, seed)
    board, rows, rivals, seats = game.board, [], [], []
    hunters = [Hunter(board, seat, seed, weights) for seat in range(setup.snakes)]
    while board.outcome is None:
        living = board.living()
        moves = {seat: hunters[seat].decide(board, Limits(nodes)).move for seat in living}
        for seat in living if board.tick % _TICKS_APART == 0 else ():
            found = hunters[seat].result
            if found.scores and abs(found.score) < PROVEN and found.score != DRAW:
                rows.append(terms(board, seat, found.score))
                rivals.append(len(living) - 1)
                seats.append(seat)
        game.advance([moves.get(seat) for seat in range(setup.snakes)])
    won = points(board, living)
    return Forecasts(np.array(rows), np.array(rivals), np.array([won.get(s, 0) for s in seats]))


def chances(rows: Array, factors: Array) -> Array:
    return logistic(rows @ factors)


def fit(rows: Array, results: Array) -> list[float]:
    """Logistic regression, by Newton's method. No factor but the first may be negative."""
    factors = np.zeros(rows.shape[1])
    for _ in range(_NEWTON_STEPS):
        expected = chances(rows, factors)
        slope = rows.T @ (results - expected) - _RIDGE * factors
        curve = (rows.T * expected * (1 - expected)) @ rows + _RIDGE * np.eye(len(factors))
        free = (factors > 0) | (slope > 0)
        free[0] = True
        factors[free] += np.linalg.solve(curve[free][:, free], slope[free]) / 2
        factors[1:] = np.maximum(factors[1:], 0)
    return [round(float(factor), 4) for factor in factors]
