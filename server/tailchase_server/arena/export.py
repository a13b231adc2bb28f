"""Results for other programs: JSON and CSV."""

import csv
import json
import sys
from collections.abc import Sequence
from typing import Any

from tailchase_server.arena.statistics import Estimate
from tailchase_server.arena.summary import Played, Standing, Summary, word
from tailchase_shared.protocol.names import spreadsheet_text

_DECIMALS = 4


def print_json(summary: Summary) -> None:
    names, games, cross = summary.names, summary.games, summary.cross
    bots = []
    for bot, standing in summary.standings().items():
        entry = _plain(standing)
        if cross is not None:
            entry["rating"] = _plain(cross.ratings[bot])
            entry["against"] = {
                name: _plain(score)
                for rival, name in enumerate(names)
                if (score := cross.score(bot, rival)) is not None
            }
        bots.append(entry)
    totals: dict[str, object] = {
        "games": len(games),
        "interrupted": summary.interrupted,
        "ticks": _plain(summary.ticks()) if games else None,
        "ends": summary.endings(),
        "bots": bots,
    }
    if cross is not None:
        totals["absent"] = [absence._asdict() for absence in summary.absences]
    rows = [_game(game, names if cross else None) for game in games]
    print(json.dumps({"games": rows, "summary": totals}))


def print_csv(summary: Summary) -> None:
    """A row a game, with a group of columns for each seat."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    columns = ("bot", "length", "death", "failed_moves", "ms_per_move")
    per_seat = [f"{column}_{seat}" for seat in range(summary.seats) for column in columns]
    writer.writerow(["seed", "ticks", "end", "winner", *per_seat])
    for lineup, result in summary.games:
        row = [result.seed, result.ticks, word(result.ending), result.winner]
        for bot, seat in zip(lineup, result.seats, strict=True):
            name, effort = summary.names[bot], seat.effort
            row += [
                spreadsheet_text(name),
                seat.length,
                None if seat.death is None else word(seat.death),
                effort.failed_moves,
                f"{1000 * effort.seconds / effort.moves:.{_DECIMALS}f}",
            ]
        writer.writerow(row)


def _game(game: Played, names: Sequence[str] | None) -> dict[str, object]:
    """Nothing here depends on the clock, so equal games give equal text."""
    result = game.result
    row: dict[str, object] = {
        "seed": result.seed,
        "ticks": result.ticks,
        "end": word(result.ending),
        "winner": result.winner,
        "lengths": [seat.length for seat in result.seats],
    }
    if names is not None:
        row["bots"] = [names[bot] for bot in game.lineup]
    return row


def _plain(value: object) -> Any:
    if isinstance(value, Standing | Estimate):
        return {key: _plain(field) for key, field in value._asdict().items()}
    return round(value, _DECIMALS) if isinstance(value, float) else value
