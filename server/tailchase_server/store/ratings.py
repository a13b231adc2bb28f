"""Ratings, by openskill's Plackett-Luce model."""

from collections.abc import Sequence
from typing import NamedTuple

from openskill.models import PlackettLuce

from tailchase_server.store.results import Entrant

_MODEL = PlackettLuce()
_FIRST_RATING = 1000
_POINTS_PER_MU = 40
_CAUTION = 3


class Skill(NamedTuple):
    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma

    @property
    def rating(self) -> int:
        """A low estimate, so that a lucky newcomer does not top the list."""
        return round(_FIRST_RATING + _POINTS_PER_MU * (self.mu - _CAUTION * self.sigma))


def rate(entrants: Sequence[Entrant], skills: Sequence[Skill]) -> list[Skill]:
    """Everyone's skill after a match between two or more."""
    teams = [[_MODEL.rating(*skill)] for skill in skills]
    rated = _MODEL.rate(teams, ranks=[float(entrant.place) for entrant in entrants])
    best, worst = min(one.place for one in entrants), max(one.place for one in entrants)
    after = []
    for entrant, old, (new,) in zip(entrants, skills, rated, strict=True):
        skill = Skill(new.mu, new.sigma)
        # Any match makes the estimate surer, which alone could lift the rating of a loser.
        may_gain = entrant.may_gain and not best < entrant.place == worst
        gains = skill.rating > old.rating or (skill.mu > old.mu and not entrant.may_gain)
        barred = (gains and not may_gain) or (skill.mu < old.mu and not entrant.may_lose)
        after.append(old if barred else skill)
    return after
