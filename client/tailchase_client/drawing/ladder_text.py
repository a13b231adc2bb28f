"""A ladder's standings, and a bot's versions and games, as rows of text."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from rich.text import Text

from tailchase_client.drawing.captions import DOT
from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.tables import Column, Table
from tailchase_shared.protocol.ladder import (
    GAME_ENDINGS,
    GameRecord,
    Standing,
    Standings,
    VersionRecord,
)
from tailchase_shared.protocol.names import name_key
from tailchase_shared.words import counted

_BAR_WIDTH = 16
_RATING = Column("Rating")
_GAMES = Column("Games", right=True, optional=True)
_FAILED = Column("Failed", right=True, optional=True)
_RECORD = Column("Won-drew-lost", right=True, optional=True)
_BAR = Column("95% interval", optional=True)
_STANDING_COLUMNS = (
    Column(right=True),
    Column("  Bot", elastic=True),
    _RATING,
    _GAMES,
    _FAILED,
    _RECORD,
    Column("Version", right=True, optional=True),
    _BAR,
)
_VERSION_COLUMNS = (
    Column("Version", right=True),
    _RATING,
    _BAR,
    _RECORD,
    _FAILED,
    Column("Entered", optional=True),
)
_GAME_COLUMNS = (
    Column("Result"),
    Column("Against", elastic=True),
    Column("Version", right=True, optional=True),
    Column("Rating", right=True, optional=True),
    Column("Ticks", right=True, optional=True),
    Column("Failed", right=True, optional=True),
    Column("Ended", optional=True),
)


class Rows(NamedTuple):
    heading: Text
    lines: list[Text]


def standing_rows(
    standings: Standings, width: int, palette: Palette, styles: Mapping[str, str] | None = None
) -> Rows:
    """`styles` picks out bots by name."""
    rows, away = standings.rows, "○" if standings.ended_at is None else " "

    def cells(row: Standing, rating: str, bar: str) -> tuple[str, ...]:
        rank = "" if row.mark else "?" if row.rank is None else f"{row.rank}."
        name = f"{'▪' if row.mark else '●' if row.connected else away} {row.name}"
        counts = f"{row.games:,}", f"{row.failed_moves:,}", _record(row)
        return rank, name, rating, *counts, str(row.version) * (not row.mark), bar

    intervals = [_interval(row) for row in rows]
    table = list(map(cells, rows, _ratings(intervals), _bars(intervals)))
    usual = {row.name: palette.muted for row in rows if row.mark}
    looks = [{**usual, **(styles or {})}.get(row.name, "") for row in rows]
    return _lay_out(_STANDING_COLUMNS, table, looks, width, palette)


def version_rows(versions: Sequence[VersionRecord], width: int, palette: Palette) -> Rows:
    intervals = [None if one.rating is None else (one.rating, one.margin) for one in versions]
    table = [
        (
            str(one.number),
            rating,
            bar,
            _record(one),
            f"{one.failed_moves:,}",
            when(one.entered_at),
        )
        for one, rating, bar in zip(versions, _ratings(intervals), _bars(intervals), strict=True)
    ]
    return _lay_out(_VERSION_COLUMNS, table, [""] * len(table), width, palette)


def game_rows(name: str, games: Sequence[GameRecord], width: int, palette: Palette) -> Rows:
    """The games as the bot with that name played them."""

    def cells(game: GameRecord) -> tuple[str, ...]:
        names = [player.name for player in game.players]
        seat = next((at for at, one in enumerate(names) if name_key(one) == name_key(name)), 0)
        own, rivals = game.players[seat], ", ".join(names[:seat] + names[seat + 1 :])
        result = "drew" if game.winner is None else "won" if game.winner == seat else "lost"
        figures = str(own.version), str(own.rating), f"{game.ticks:,}", f"{own.failed_moves:,}"
        return result, rivals, *figures, when(game.ended_at)

    table = list(map(cells, games))
    return _lay_out(_GAME_COLUMNS, table, [""] * len(table), width, palette)


def about_season(standings: Standings) -> Iterator[str]:
    """Phrases, most important first."""
    ended = "" if standings.ended_at is None else f", ended {when(standings.ended_at)}"
    yield f"Season {standings.season}{ended}"
    yield counted(standings.games, "game")
    if not standings.open and not ended:
        yield "entry closed"
    if standings.rules:
        yield standings.rules


def legend(standings: Standings) -> Iterator[str]:
    """Phrases, most important first."""
    yield from ("▪ built in", "? too few games")
    if standings.ended_at is None:
        yield from ("● connected", "○ away")


def about_bot(row: Standing) -> str:
    if row.mark:
        return f"{row.name} is built in. The others are measured by its fixed rating."
    if not row.games:
        return f"{row.name} has not played yet."
    span = f"{row.rating - row.margin} to {row.rating + row.margin}"
    return f"Version {row.version} of {row.name} is rated {span}, with 95% confidence."


def about_game(game: GameRecord) -> str:
    players = " v ".join(f"{one.name} ({one.rating})" for one in game.players)
    return DOT.join([f"Game {game.id}", players, ending(game)])


def ending(game: GameRecord) -> str:
    """Why it ended. Its replay cannot tell one kind of forfeit from another."""
    if game.ending in GAME_ENDINGS.values():
        return f"{game.ending.capitalize()}."
    losers = (one.name for seat, one in enumerate(game.players) if seat != game.winner)
    return f"{' and '.join(losers)} {game.ending}."


def when(seconds: int) -> str:
    with suppress(OverflowError, OSError, ValueError):
        return f"{datetime.fromtimestamp(seconds):%b %d %H:%M}"
    return "?"


# A rating and its margin, or None for a bot or a version that has not played.
_Interval = tuple[int, int] | None


def _interval(row: Standing) -> _Interval:
    return (row.rating, row.margin) if row.games or row.mark else None


def _ratings(intervals: Sequence[_Interval]) -> list[str]:
    """The ratings line up on their last digit."""
    figures = [interval or ("-", 0) for interval in intervals]
    width = max((len(str(rating)) for rating, _ in figures), default=0)
    return [f"{rating:>{width}}" + f" ±{margin}" * bool(margin) for rating, margin in figures]


def _record(row: Standing | VersionRecord) -> str:
    return f"{row.wins}-{row.draws}-{row.losses}"


def _bars(intervals: Sequence[_Interval]) -> list[str]:
    """Each interval on one scale. That spans the ratings and the narrowest margin, so that a
    newcomer's wide interval does not squeeze the rest."""
    known = list(filter(None, intervals)) or [(0, 0)]
    spare = min((margin for _, margin in known if margin), default=0)
    low, high = min(known)[0] - spare, max(known)[0] + spare

    def column(rating: int) -> int:
        return round((rating - low) * (_BAR_WIDTH - 1) / max(1, high - low))

    def bar(rating: int, margin: int) -> str:
        inside = range(column(rating - margin), column(rating + margin) + 1)
        return "".join(
            "●" if at == column(rating) else "─" if at in inside else " "
            for at in range(_BAR_WIDTH)
        )

    return [bar(*interval) if interval else "" for interval in intervals]


def _lay_out(
    columns: Sequence[Column],
    rows: Sequence[Sequence[str]],
    styles: Sequence[str],
    width: int,
    palette: Palette,
) -> Rows:
    table = Table(columns, rows, width)
    return Rows(table.heading(palette.muted), list(map(table.row, rows, styles)))
