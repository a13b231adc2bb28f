"""Ratings for the ladder: a Bradley-Terry model, fitted one bot at a time.

After a game, each side's rating becomes the one that best explains all its results, given its
rivals' present ratings. So a rating changes only when its bot plays, as with Elo. But unlike Elo's,
it corrects for a rival who was misjudged at the time, and a newcomer's moves as far as it needs to.
An unsure rival counts for less, as in Glickman's Glicko.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from tailchase_server.bots.catalog import RATINGS
from tailchase_server.store import rating_scale
from tailchase_server.store.ladder_messages import Skill

# The scale is that of people's ratings, on which the marks are fixed. Those are for matches that
# are won by three games, which turn a small edge in a game into one 15/8 times as large.
POINTS_PER_LOG_ODDS = rating_scale.POINTS_PER_LOG_ODDS * 15 / 8
NEWCOMER = Skill(RATINGS["greedy"], 1200)
# How far a new version is expected to be from the one before.
NEW_VERSION_DEVIATION = 700
# Results fade beyond this many games, so that a bot which changes without saying so is followed.
MEMORY = 2000

_FADE_TO = 0.9 * MEMORY
_NEGLIGIBLE_GAMES = 0.05
_MAX_STEPS = 20
_CLOSE_ENOUGH = 1e-3


@dataclass(slots=True)
class _Tally:
    points: float = 0.0
    games: float = 0.0


def expected_score(own: Skill, rival: Skill) -> float:
    return _logistic((own.rating - rival.rating) / POINTS_PER_LOG_ODDS)


class Evidence:
    """What is known of one version's strength: a first guess, and its results by rival."""

    def __init__(self, prior: Skill) -> None:
        self.prior = prior
        self._results: dict[int, _Tally] = {}

    @property
    def games(self) -> float:
        return sum(tally.games for tally in self._results.values())

    def games_against(self, rival: int) -> float:
        return self._results[rival].games if rival in self._results else 0.0

    def add(self, rival: int, points: float, games: int = 1) -> None:
        tally = self._results.setdefault(rival, _Tally())
        tally.points += points
        tally.games += games

    def estimate(self, start: float, skills: Mapping[int, Skill]) -> Skill:
        """The likeliest rating, by Newton's method from `start`. `skills` has every rival's."""
        self._fade()
        scale = POINTS_PER_LOG_ODDS
        rivals = [
            (skills[rival].rating / scale, _weight(skills[rival].deviation / scale), tally)
            for rival, tally in self._results.items()
        ]
        guess, sureness = self.prior.rating / scale, (scale / self.prior.deviation) ** 2
        strength = start / scale
        for count in range(_MAX_STEPS):
            slope, information = sureness * (guess - strength), sureness
            for theirs, weight, tally in rivals:
                expected = _logistic(weight * (strength - theirs))
                slope += weight * (tally.points - tally.games * expected)
                information += weight**2 * tally.games * expected * (1 - expected)
            # Far from the answer, a whole step overshoots. A shrinking limit cannot oscillate.
            limit = 2 * 0.8**count
            step = max(-limit, min(limit, slope / information))
            strength += step
            if abs(step) < _CLOSE_ENOUGH:
                break
        return Skill(strength * scale, scale / math.sqrt(information))

    def _fade(self) -> None:
        if (games := self.games) > MEMORY:
            kept = _FADE_TO / games
            self._results = {
                rival: _Tally(tally.points * kept, tally.games * kept)
                for rival, tally in self._results.items()
                if tally.games * kept >= _NEGLIGIBLE_GAMES
            }


def _weight(deviation: float) -> float:
    return 1 / math.sqrt(1 + 3 * (deviation / math.pi) ** 2)


def _logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
