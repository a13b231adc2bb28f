"""Ratings, by openskill's Plackett-Luce model. Those of the built-in bots are fixed."""

from collections.abc import Sequence
from typing import NamedTuple

from openskill.models import PlackettLuce

from tailchase_server.bots.catalog import RATINGS
from tailchase_server.store.rating_scale import BETA, POINTS_PER_MU, SETTLED_SIGMA
from tailchase_server.store.results import Entrant
from tailchase_shared.protocol.names import name_key

_MODEL = PlackettLuce(beta=BETA)
_FIRST_RATING = 1000
_CAUTION = 3
# Odds of about 100 to 1. A fixed rating never falls, so without a limit it could feed any rise.
MAX_LEAD = 1500


class Skill(NamedTuple):
    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma

    @property
    def rating(self) -> int:
        """A low estimate, so that a lucky newcomer does not top the list."""
        return round(_FIRST_RATING + POINTS_PER_MU * (self.mu - _CAUTION * self.sigma))


def settled(rating: int) -> Skill:
    """The skill of a regular player who shows this rating."""
    mu = (rating - _FIRST_RATING) / POINTS_PER_MU + _CAUTION * SETTLED_SIGMA
    return Skill(mu, SETTLED_SIGMA)


def fixed_skill(entrant: Entrant) -> Skill | None:
    """None for all but a built-in bot."""
    built_in = entrant.bot and not entrant.replaces_built_in
    rating = RATINGS.get(name_key(entrant.name)) if built_in else None
    return None if rating is None else settled(rating)


def rate(entrants: Sequence[Entrant], stored: Sequence[Skill]) -> list[Skill]:
    """Everyone's skill after a match between two or more. What is stored for a built-in bot is
    ignored, since a node of the first release may have changed it."""
    fixed = [fixed_skill(entrant) for entrant in entrants]
    skills = [own or skill for own, skill in zip(fixed, stored, strict=True)]
    teams = [[_MODEL.rating(*skill)] for skill in skills]
    rated = _MODEL.rate(teams, ranks=[float(entrant.place) for entrant in entrants])
    best, worst = min(one.place for one in entrants), max(one.place for one in entrants)
    after = []
    for seat, (entrant, old, (new,)) in enumerate(zip(entrants, skills, rated, strict=True)):
        skill = Skill(new.mu, max(new.sigma, min(old.sigma, SETTLED_SIGMA)))
        may_gain = entrant.may_gain and not _far_ahead(old, fixed[:seat] + fixed[seat + 1 :])
        # Any match makes the estimate surer, which alone could lift the rating of a loser.
        came_last = best < entrant.place == worst
        barred = (
            (skill.rating > old.rating and (came_last or not may_gain))
            or (skill.mu > old.mu and not may_gain)
            or (skill.mu < old.mu and not entrant.may_lose)
        )
        after.append(old if fixed[seat] or barred else skill)
    return after


def _far_ahead(own: Skill, rivals: Sequence[Skill | None]) -> bool:
    """Whether every rival has a fixed skill, and one too low for a win to prove anything."""
    return all(rival is not None and own.rating - rival.rating >= MAX_LEAD for rival in rivals)
