"""What a match amounts to: who placed where, and what may come of it."""

import math
import secrets
import time

from tailchase_server.play.room import Room
from tailchase_server.play.seats import Seat
from tailchase_server.play.series import Series
from tailchase_server.play.venue import Venue
from tailchase_server.store.results import Entrant, MatchResult

STAND_IN_SECONDS = 5.0
# On a player's own computer every name is theirs, whatever became of their secret.
LOCAL_IDENTITY = b"local"


def why_not_counted(venue: Venue, room: Room, series: Series) -> str:
    """Empty if it counts."""
    if room.options.seed is not None:
        return "A match with a chosen seed does not count."
    # Such a bot is whatever its author last made it, and an easy way to any rating.
    kinds = (venue.roster[seat.bot].kind for seat in series.seats if seat.bot is not None)
    if venue.practice and any(kind.external for kind in kinds):
        return "A match with a bot of your own does not count."
    return "A match with the overlay on does not count." if series.explained else ""


def result_of(venue: Venue, room: Room, series: Series) -> MatchResult:
    """Its entrants are the series' starters, in order."""
    standings = [_standing(seat) for seat in series.starters]
    entrants = tuple(
        _entrant(seat, 1 + sum(other > own for other in standings), venue.practice)
        for seat, own in zip(series.starters, standings, strict=True)
    )
    rivals = tuple(seat.bot.lower() for seat in series.seats if seat.bot is not None)
    one_person = len(series.seats) - len(rivals) == 1
    return MatchResult(
        key=secrets.token_hex(16),
        ended_at=time.time(),
        options=room.options,
        entrants=entrants,
        counted=not why_not_counted(venue, room, series),
        rivals=rivals if one_person else None,
    )


def _standing(seat: Seat) -> tuple[float, int]:
    """Whoever gives up is behind all who stay, and behind those who give up later."""
    return math.inf if seat.gave_up_at is None else seat.gave_up_at, seat.wins


def _entrant(seat: Seat, place: int, practice: bool) -> Entrant:
    if seat.member is None:
        return Entrant(
            str(seat.bot).lower(), place, bot=True, wins=seat.wins, score=seat.best_score
        )
    return Entrant(
        seat.member.name,
        place,
        LOCAL_IDENTITY if practice else seat.member.identity,
        wins=seat.wins,
        score=seat.best_score,
        left=seat.gave_up_at is not None and not seat.removed,
        may_gain=seat.stand_in_seconds <= STAND_IN_SECONDS,
        may_lose=not seat.removed,
    )
