"""A tournament's standings: a row for every bot that was entered."""

import csv
import io
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from tailchase_server.arena.statistics import Estimate
from tailchase_server.arena.summary import Standing, Summary
from tailchase_server.arena.tournament.entrants import Entrant
from tailchase_server.bots.faults import keep_if_new
from tailchase_shared.protocol.names import spreadsheet_name, spreadsheet_text

_FAULTS_KEPT = 3
_COLUMNS = (
    *("rank", "name", "rating", "rating_low", "rating_high", "games", "wins", "draws", "losses"),
    *("score", "moves", "failed_moves", "ms_per_move", "status", "problem", "source"),
)


class Fault(NamedTuple):
    """A fault of one kind, and the first game that it came up in."""

    text: str
    seed: int
    rival: str


class Record(NamedTuple):
    """How a bot did in the games that it played."""

    # Its place in the summary.
    bot: int
    # Bots whose ratings round to the same number share a rank.
    rank: int
    rating: Estimate
    standing: Standing
    faults: Sequence[Fault]


class Row(NamedTuple):
    entrant: Entrant
    # None if it has played no game.
    record: Record | None
    # "played", "incomplete" if some of its games are still to come, "absent" or "broken".
    status: str

    @property
    def gist(self) -> str:
        """In one line, why it could not play, or else the first way in which it failed."""
        problem, faults = self.entrant.problem, self.record.faults if self.record else ()
        text = problem.text if problem else faults[0].text if faults else ""
        return text.rpartition("\n")[2]


def rows(entrants: Iterable[Entrant], summary: Summary, incomplete: Collection[str]) -> list[Row]:
    """The best first. Those with no games come last, in the order given."""
    records = _records(summary)
    found = []
    for entrant in entrants:
        record = records.get(entrant.name)
        status = "incomplete" if entrant.name in incomplete else "played"
        found.append(Row(entrant, record, entrant.problem.status if entrant.problem else status))
    return sorted(found, key=lambda row: row.record.rank if row.record else len(found) + 1)


def as_csv(table: Iterable[Row]) -> bytes:
    """With a byte order mark, without which Excel misreads accented names."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS)
    writer.writeheader()
    for row in table:
        words = {
            "name": spreadsheet_name(row.entrant.name),
            "status": row.status,
            "problem": spreadsheet_text(row.gist),
            "source": spreadsheet_text(row.entrant.source),
        }
        writer.writerow(words | _figures(row.record))
    return text.getvalue().encode("utf-8-sig")


def _figures(record: Record | None) -> dict[str, object]:
    counts = ("games", "wins", "draws", "losses", "moves", "failed_moves")
    if record is None:
        return dict.fromkeys(counts, 0)
    standing, (rating, low, high) = record.standing, record.rating
    return {column: getattr(standing, column) for column in counts} | {
        "rank": record.rank,
        "rating": f"{rating:.0f}",
        "rating_low": f"{low:.0f}",
        "rating_high": f"{high:.0f}",
        "score": f"{standing.score.value:.4f}",
        "ms_per_move": f"{standing.ms_per_move:.2f}",
    }


def _records(summary: Summary) -> dict[str, Record]:
    assert summary.cross is not None
    standings, ratings, faults = summary.standings(), summary.cross.ratings, _faults(summary)
    rounded = {bot: round(ratings[bot].value) for bot in standings}
    ranks = {bot: 1 + sum(it > own for it in rounded.values()) for bot, own in rounded.items()}
    return {
        standing.name: Record(bot, ranks[bot], ratings[bot], standing, faults[bot])
        for bot, standing in standings.items()
    }


def _faults(summary: Summary) -> defaultdict[int, list[Fault]]:
    seen, faults = defaultdict[int, list[str]](list), defaultdict[int, list[Fault]](list)
    for lineup, result in summary.games:
        for bot, rival, seat in zip(lineup, lineup[::-1], result.seats, strict=True):
            for text in seat.effort.faults:
                if keep_if_new(seen[bot], text, _FAULTS_KEPT):
                    faults[bot].append(Fault(text, result.seed, summary.names[rival]))
    return faults
