"""How a player stands on one day."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from tailchase_client.model.daily.run import Run


class Streak(NamedTuple):
    days: int
    longest: int


class Standing(NamedTuple):
    today: date
    par: Run
    best: Run | None
    # Whether the best was set after its day was over.
    practice: bool
    streak: Streak
    # Whether a run was finished on the day itself.
    counted: bool = False

    @property
    def day(self) -> date:
        return self.par.day


def streak_of(days: Collection[date], today: date) -> Streak:
    """`days` are those whose run was finished on the day. A streak that reaches yesterday lasts
    until today is over."""
    ending_on: dict[int, int] = {}
    for day in sorted(day.toordinal() for day in days):
        ending_on[day] = ending_on.get(day - 1, 0) + 1
    now = ending_on.get(today.toordinal()) or ending_on.get(today.toordinal() - 1, 0)
    return Streak(now, max(ending_on.values(), default=0))
