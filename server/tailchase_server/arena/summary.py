"""Many games, added up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from tailchase_server.arena.results import GameResult, SeatResult
from tailchase_server.arena.statistics import Estimate, mean, ratings, share
from tailchase_shared.game.settings import GameSettings


class Played(NamedTuple):
    # For each seat, which of the batch's bots sat there.
    lineup: tuple[int, ...]
    result: GameResult


class Absence(NamedTuple):
    """A bot that was entered in a tournament, and could not play."""

    name: str
    # "absent" or "broken".
    status: str
    problem: str


class Standing(NamedTuple):
    """One bot's games. Alone, a win is a filled board."""

    name: str
    games: int
    wins: int
    draws: int
    losses: int
    score: Estimate
    length: Estimate
    deaths: dict[str, int]
    moves: int
    failed_moves: int
    ms_per_move: float
    slowest_ms: float


def word(member: Enum) -> str:
    """An ending or a cause of death as JSON and CSV spell it."""
    return member.name.lower()


def _tally(members: Iterable[Enum | None]) -> dict[str, int]:
    counts = Counter(member for member in members if member is not None)
    return {word(member): counts[member] for member in sorted(counts, key=lambda m: m.value)}


def _standing(name: str, seats: Sequence[SeatResult]) -> Standing:
    points = [seat.points for seat in seats]
    wins, losses = points.count(1), points.count(0)
    efforts = [seat.effort for seat in seats]
    moves = sum(effort.moves for effort in efforts)
    return Standing(
        name=name,
        games=len(seats),
        wins=wins,
        draws=len(seats) - wins - losses,
        losses=losses,
        score=share(sum(points), len(seats)),
        length=mean([seat.length for seat in seats]),
        deaths=_tally(seat.death for seat in seats),
        moves=moves,
        failed_moves=sum(effort.failed_moves for effort in efforts),
        ms_per_move=1000 * sum(effort.seconds for effort in efforts) / moves,
        slowest_ms=1000 * max(effort.slowest for effort in efforts),
    )


class CrossTable:
    """What each bot took from each other one in duels."""

    def __init__(self, bots: int, games: Sequence[Played]) -> None:
        self._points = [[0.0] * bots for _ in range(bots)]
        for (first, second), result in games:
            self._points[first][second] += result.seats[0].points
            self._points[second][first] += result.seats[1].points
        self.ratings = ratings(self._points)

    def score(self, bot: int, rival: int) -> float | None:
        """The share of the points between them that `bot` took, or None if they never met."""
        games = self._points[bot][rival] + self._points[rival][bot]
        return self._points[bot][rival] / games if games else None


@dataclass(frozen=True)
class Summary:
    """The finished games of a batch, from which every report is made."""

    settings: GameSettings
    names: Sequence[str]
    seats: int
    games: Sequence[Played]
    # Whether some games were never finished.
    interrupted: bool
    # Only for a tournament.
    cross: CrossTable | None
    absences: Sequence[Absence] = ()

    def standings(self) -> dict[int, Standing]:
        """By each bot's place in `names`. One that finished no game is left out."""
        seats: list[list[SeatResult]] = [[] for _ in self.names]
        for lineup, result in self.games:
            for bot, seat in zip(lineup, result.seats, strict=True):
                seats[bot].append(seat)
        return {bot: _standing(self.names[bot], mine) for bot, mine in enumerate(seats) if mine}

    def endings(self) -> dict[str, int]:
        return _tally(game.result.ending for game in self.games)

    def ticks(self) -> Estimate:
        return mean([game.result.ticks for game in self.games])
