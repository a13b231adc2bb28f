"""Results for other programs: JSON and CSV."""

import csv
import io
import json
from collections.abc import Sequence

from tailchase_server.arena.statistics import Estimate, mean
from tailchase_server.arena.summary import CrossTable, Played, Standing, standings, tally, word

_DECIMALS = 4
# A spreadsheet runs a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_json(
    names: Sequence[str], games: Sequence[Played], planned: int, cross: CrossTable | None
) -> str:
    results = [game.result for game in games]
    bots = []
    for bot, standing in standings(names, games).items():
        entry = _standing(standing)
        if cross is not None:
            entry["rating"] = _plain(cross.ratings[bot])
            entry["against"] = {
                name: _plain(score)
                for rival, name in enumerate(names)
                if (score := cross.score(bot, rival)) is not None
            }
        bots.append(entry)
    summary = {
        "games": len(games),
        "interrupted": len(games) < planned,
        "ticks": _plain(mean([result.ticks for result in results])) if games else None,
        "ends": tally(result.ending for result in results),
        "bots": bots,
    }
    rows = [_game(game, names if cross else None) for game in games]
    return json.dumps({"games": rows, "summary": summary}) + "\n"


def as_csv(names: Sequence[str], games: Sequence[Played], seats: int) -> str:
    """A row a game, with a group of columns for each seat."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    columns = ("bot", "length", "death", "failed_moves", "ms_per_move")
    per_seat = [f"{column}_{seat}" for seat in range(seats) for column in columns]
    writer.writerow(["seed", "ticks", "end", "winner", *per_seat])
    for lineup, result in games:
        row = [result.seed, result.ticks, word(result.ending), result.winner]
        for bot, seat in zip(lineup, result.seats, strict=True):
            name, effort = names[bot], seat.effort
            row += [
                f"'{name}" if name.startswith(_FORMULA_STARTS) else name,
                seat.length,
                None if seat.death is None else word(seat.death),
                effort.failed_moves,
                f"{1000 * effort.seconds / effort.moves:.{_DECIMALS}f}",
            ]
        writer.writerow(row)
    return text.getvalue()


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


def _standing(standing: Standing) -> dict[str, object]:
    return {key: _plain(value) for key, value in standing._asdict().items()}


def _plain(value: object) -> object:
    if isinstance(value, Estimate):
        return {key: _plain(number) for key, number in value._asdict().items()}
    return round(value, _DECIMALS) if isinstance(value, float) else value
