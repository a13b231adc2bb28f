"""Whose run a player races."""

from enum import StrEnum
from typing import NamedTuple

from tailchase_client.model.daily.run import Run
from tailchase_client.model.daily.standing import Standing


class GhostKind(StrEnum):
    FRIEND = "friend"
    BEST = "best"
    AI = "ai"
    NONE = "none"


class Ghost(NamedTuple):
    # What a sentence calls it.
    label: str
    run: Run


class GhostChoice:
    """The kind of ghost that was asked for. On a day that has none of that kind, the next kind
    takes its place, so a first run races the AI and the second races the first."""

    def __init__(self, kind: GhostKind = GhostKind.BEST) -> None:
        self._kind = kind
        self._friend: Run | None = None

    def race(self, friend: Run) -> None:
        self._kind, self._friend = GhostKind.FRIEND, friend

    def ghost(self, standing: Standing) -> Ghost | None:
        return self._from_chosen(standing)[0][1]

    def take_next(self, standing: Standing) -> None:
        self._kind = self._from_chosen(standing)[1][0]

    def _from_chosen(self, standing: Standing) -> list[tuple[GhostKind, Ghost | None]]:
        """Those on offer, starting with the chosen one."""
        offered = {GhostKind.AI: Ghost("the AI", standing.par), GhostKind.NONE: None}
        if standing.best is not None:
            offered[GhostKind.BEST] = Ghost("your best", standing.best)
        if self._friend is not None and self._friend.day == standing.day:
            offered[GhostKind.FRIEND] = Ghost(self._friend.name, self._friend)
        kinds = list(GhostKind)
        first = kinds.index(self._kind)
        return [(kind, offered[kind]) for kind in kinds[first:] + kinds[:first] if kind in offered]
