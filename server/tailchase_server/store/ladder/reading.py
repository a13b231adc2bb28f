"""Reading a season, a bot's history and a game."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

import sqlalchemy as sa
from sqlalchemy import Connection

from tailchase_server.store.database import Database
from tailchase_server.store.ladder.entries import MATTERS, find_entry, version_of
from tailchase_server.store.ladder.lease import present_season
from tailchase_server.store.ladder.seasons import rules_of
from tailchase_server.store.ladder_messages import Entry, Meeting, Season, Version
from tailchase_server.store.schema import (
    ladder,
    ladder_entries,
    ladder_games,
    ladder_meetings,
    ladder_seasons,
    ladder_seats,
    ladder_versions,
)
from tailchase_shared.formats.replay.format import with_names
from tailchase_shared.protocol.ladder import (
    GAMES_PER_PAGE,
    AskHistory,
    Contestant,
    GameRecord,
    GameReplay,
    History,
    VersionRecord,
)
from tailchase_shared.protocol.names import printable

# A history is one message.
VERSIONS_LISTED = 2000
# A bot may have been removed for its name.
REMOVED = "(removed)"
_SHOWN = ladder_entries.c.removed_in.is_(None) | (
    ladder_entries.c.removed_in > ladder_versions.c.season
)
# PostgreSQL refuses a number that its column could not hold.
_SEASONS, _GAMES = range(2**31), range(2**63)


def read_season(database: Database, number: int | None) -> Season | None:
    """None if there is no such season. Raises StoreError."""
    with database.reading() as db:
        number = _season(db, number)
        season = db.execute(sa.select(ladder_seasons).filter_by(number=number)).first()
        if season is None:
            return None
        entries = _entries(db, season.number)
        meetings = _meetings(db, entries) if season.ended_at is None else ()
        is_open = db.execute(sa.select(ladder.c.open)).scalar_one()
        return Season(season.number, rules_of(season), season.ended_at, is_open, entries, meetings)


def read_history(database: Database, request: AskHistory) -> History:
    """Raises StoreError."""
    with database.reading() as db:
        season, entry = _season(db, request.season), find_entry(db, printable(request.name))
        if season is None or entry is None:
            return History(request.name, problem="No bot on the ladder has that name.")
        theirs = {"season": season, "entry_id": entry.id}
        versions = sa.select(ladder_versions).filter_by(**theirs).join(ladder_entries).where(_SHOWN)
        rows = db.execute(versions.order_by(sa.desc("number")).limit(VERSIONS_LISTED))
        if not (records := tuple(_version_record(version_of(row)) for row in rows)):
            return History(request.name, season, problem=f"That bot is not in season {season}.")
        games = sa.select(ladder_seats.c.game_id).filter_by(**theirs).order_by(sa.desc("game_id"))
        if request.before is not None:
            games = games.where(ladder_seats.c.game_id < min(max(request.before, 0), _GAMES[-1]))
        ids = db.scalars(games.limit(GAMES_PER_PAGE + 1)).all()
        page = _game_records(db, ids[:GAMES_PER_PAGE])
        return History(entry.name, season, records, page, more=len(ids) > GAMES_PER_PAGE)


def read_replay(database: Database, game: int) -> GameReplay:
    """Raises StoreError."""
    with database.reading() as db:
        for record in _game_records(db, [game] if game in _GAMES else []):
            replay = db.scalar(sa.select(ladder_games.c.replay).filter_by(id=game))
            if replay is not None:
                # The host may have changed a name since.
                names = [player.name for player in record.players]
                return GameReplay(game, record, with_names(replay, names))
    return GameReplay(game, problem="That game is not stored.")


def _season(db: Connection, number: int | None) -> int | None:
    return present_season(db) if number is None else number if number in _SEASONS else None


def _entries(db: Connection, season: int) -> tuple[Entry, ...]:
    rows = db.execute(
        sa.select(ladder_versions, ladder_entries.c.name, ladder_entries.c.mark)
        .join(ladder_entries)
        .where(ladder_versions.c.season == season, _SHOWN, MATTERS)
        .order_by(ladder_versions.c.entry_id, ladder_versions.c.number)
    )
    return tuple(
        Entry(entry, name, mark, tuple(map(version_of, versions)))
        for (entry, name, mark), versions in groupby(rows, attrgetter("entry_id", "name", "mark"))
    )


def _meetings(db: Connection, entries: Sequence[Entry]) -> tuple[Meeting, ...]:
    current = [entry.versions[-1].id for entry in entries if not entry.mark]
    listed = {version.id for entry in entries for version in entry.versions}
    involved = ladder_meetings.c.first.in_(current) | ladder_meetings.c.second.in_(current)
    rows = db.execute(sa.select(ladder_meetings).where(involved))
    return tuple(Meeting(*row) for row in rows if {row.first, row.second} <= listed)


def _version_record(version: Version) -> VersionRecord:
    skill = version.skill
    return VersionRecord(
        version.number,
        version.label,
        int(version.entered_at),
        None if skill is None else round(skill.rating),
        0 if skill is None else skill.margin,
        version.wins,
        version.draws,
        version.losses,
        version.failed_moves,
    )


def _game_records(db: Connection, ids: Sequence[int]) -> tuple[GameRecord, ...]:
    """Newest first."""
    game, seat, entry = ladder_games.c, ladder_seats.c, ladder_entries.c
    name = sa.case((_SHOWN, entry.name), else_=REMOVED).label("name")
    rows = db.execute(
        sa.select(game.id, game.ended_at, game.winner, game.ending, game.ticks)
        .add_columns(name, ladder_versions.c.number, seat.rating, seat.failed_moves)
        .select_from(ladder_games.join(ladder_seats).join(ladder_versions).join(ladder_entries))
        .where(game.id.in_(ids))
        .order_by(game.id.desc(), seat.seat)
    )
    records = []
    for _, group in groupby(rows, attrgetter("id")):
        seats = list(group)
        players = tuple(Contestant(s.name, s.number, s.rating, s.failed_moves) for s in seats)
        one = seats[0]
        records.append(
            GameRecord(one.id, int(one.ended_at), players, one.winner, one.ending, one.ticks)
        )
    return tuple(records)
