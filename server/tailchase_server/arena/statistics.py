"""Estimates with 95% intervals, and ratings."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

Z_95 = 1.96
# Student's t by degrees of freedom. Between rows the wider one is used.
_T_95 = {1: 12.71, 2: 4.3, 3: 3.18, 4: 2.78, 5: 2.57, 7: 2.36, 9: 2.26, 14: 2.14, 19: 2.09}
_T_95 |= {29: 2.05, 49: 2.01, 99: 1.98, 499: Z_95}

MEAN_RATING = 1500
# On Elo's scale, 400 points are odds of 10 to 1.
_POINTS_PER_LOG_ODDS = 400 / math.log(10)
_NEWTON_STEPS = 50


class Estimate(NamedTuple):
    value: float
    # The 95% interval, or None if there is too little data for one.
    low: float | None = None
    high: float | None = None


def mean(values: Sequence[float]) -> Estimate:
    centre = fmean(values)
    if len(values) == 1:
        return Estimate(centre)
    t = _T_95[max(freedom for freedom in _T_95 if freedom < len(values))]
    margin = t * stdev(values) / math.sqrt(len(values))
    return Estimate(centre, centre - margin, centre + margin)


def share(points: float, games: int) -> Estimate:
    """Wilson's interval, which stays honest near 0 and 1. Draws only make it cautious."""
    rate, pull = points / games, Z_95**2 / games
    centre = (rate + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return Estimate(rate, max(0.0, centre - margin), min(1.0, centre + margin))


def ratings(points: Sequence[Sequence[float]]) -> list[Estimate]:
    """Bradley-Terry ratings on Elo's scale, where `points[a][b]` is what a took from b.

    They are fitted to all games at once, so the order of play has no effect. Each pair is given
    one extra draw, which keeps a bot that won everything finite.
    """
    import numpy as np

    won = np.array(points, dtype=float) + 0.5 * (1 - np.eye(len(points)))
    played = won + won.T
    strength = np.zeros(len(points))
    for _ in range(_NEWTON_STEPS):
        expected = 1 / (1 + np.exp(strength[None, :] - strength[:, None]))
        weight = played * expected * expected.T
        # Only differences are known; the pseudo-inverse holds the mean at zero.
        covariance = np.linalg.pinv(np.diag(weight.sum(axis=1)) - weight, rtol=1e-10)
        strength += np.clip(covariance @ (won - played * expected).sum(axis=1), -1, 1)
    centres = MEAN_RATING + _POINTS_PER_LOG_ODDS * strength
    margins = Z_95 * _POINTS_PER_LOG_ODDS * np.sqrt(covariance.diagonal())
    return [
        Estimate(centre, centre - margin, centre + margin)
        for centre, margin in zip(centres.tolist(), margins.tolist(), strict=True)
    ]
