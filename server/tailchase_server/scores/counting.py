"""What a finished match counts for."""

import time

from msgspec import Struct
from msgspec.structs import replace

from tailchase_server.room.result import FinishedMatch, Placing
from tailchase_server.room.room import Room
from tailchase_server.room.seats import Performance
from tailchase_server.store.results import Entrant, MatchResult
from tailchase_shared.game.daily.days import day_at, parse_day
from tailchase_shared.protocol.rooms import daily_options
from tailchase_shared.protocol.scores import Category, category_of

STAND_IN_SECONDS = 5.0
# On a player's own computer every name is theirs, whatever became of their secret.
LOCAL_IDENTITY = b"local"


def high_score_category(room: Room) -> Category | None:
    """That of the room's match, if it has one person in it and so can set a high score."""
    seats = room.match.everyone if room.match is not None else []
    if sum(seat.member is not None for seat in seats) != 1:
        return None
    return category_of(room.options, tuple(seat.bot for seat in seats if seat.bot is not None))


class CountingRules(Struct, frozen=True):
    """Turns a finished match into what is stored of it."""

    # The player's own files and URLs, in lower case. Such a bot is whatever its author last made
    # it, and an easy way to any rating.
    own_bots: frozenset[str] = frozenset()
    # If set, it stands for everyone's identity.
    identity: bytes | None = None
    # The built-in bots' names that the host's own bots have here.
    replaced: frozenset[str] = frozenset()
    # Whether the server's games go on from a replay's position. None of them is stored.
    resumed: bool = False

    def why_not_counted(self, match: FinishedMatch) -> str:
        """Empty if it counts."""
        if self.resumed:
            return "Playing on from a replay does not count."
        if match.options.is_daily:
            is_local = self.identity == LOCAL_IDENTITY
            return "Not ranked: the run was offline." if is_local else _why_unranked(match)
        if match.options.seed is not None:
            return "A match with a chosen seed does not count."
        if self.own_bots.intersection(match.bots):
            return "A match with a bot of your own does not count."
        if match.challenge:
            return "A match with a connected bot does not count."
        if match.warm_up:
            return "A warm-up against a bot does not count."
        if match.starved:
            return "The server was too busy for its bots, so the match does not count."
        return "A match with the overlay on does not count." if match.explained else ""

    def result_of(self, match: FinishedMatch) -> MatchResult:
        """Its entrants are the match's placings, in order."""
        return MatchResult(
            key=match.key,
            ended_at=time.time(),
            options=match.options,
            entrants=tuple(map(self._entrant, match.placings)),
            counted=not self.why_not_counted(match),
            rivals=match.bots if match.people == 1 else None,
            run_ticks=match.run_ticks,
        )

    def _entrant(self, placing: Placing) -> Entrant:
        member, own = placing.member, placing.performance
        if member is None:
            name = str(placing.bot).lower()
            return Entrant(
                name,
                placing.place,
                bot=True,
                wins=own.wins,
                score=own.best_score,
                replaces_built_in=name in self.replaced,
            )
        return Entrant(
            member.name,
            placing.place,
            self.identity or member.identity,
            wins=own.wins,
            score=own.best_score,
            left=own.gave_up is not None and not own.removed,
            may_gain=own.stand_in_seconds <= STAND_IN_SECONDS,
            may_lose=not own.removed,
            unrated=_why_unrated(own),
        )


def _why_unranked(run: FinishedMatch) -> str:
    day = parse_day(run.options.settings.day)
    if run.run_ticks is None:
        return "Not ranked: the run was not finished."
    if replace(run.options, private=True) != daily_options(day):
        return "Not ranked: the room's options are not those of a daily run."
    if run.was_paused:
        return "Not ranked: the run was paused."
    # A pause can hold a run at tick 0 for days, so its first tick is dated from its last.
    if day_at(time.time() - run.run_ticks / run.options.speed) != day:
        return "Not ranked: a past day's run is practice."
    if run.placings[0].performance.stand_in_seconds:
        return "Not ranked: a stand-in steered."
    return ""


def _why_unrated(own: Performance) -> str:
    if not own.accepted:
        return "you had not accepted this match"
    return "" if own.steered else "you never steered"
