"""Storing the ladder's games, and deleting old ones to keep within the cap."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import attrgetter

import sqlalchemy as sa
from sqlalchemy import Connection

from tailchase_server.store.database import Database, upsert
from tailchase_server.store.ladder.lease import lock, present_season
from tailchase_server.store.ladder_messages import Batch, PlayedGame
from tailchase_server.store.schema import (
    ladder,
    ladder_entries,
    ladder_games,
    ladder_meetings,
    ladder_runs,
    ladder_seats,
    ladder_versions,
)

# What a game takes besides its replay: in its own row, and in its seats' rows and the indexes.
_ROW_BYTES, _SEATS_BYTES = 64, 300
_PAGE_BYTES = 4096
# Each bot's latest games go last, so that someone who has been away still has some to study.
SPARED_GAMES = 20
# Deleting goes this far below the cap, so that most batches need none.
_LOW_WATER = 0.98
# The lease cannot be renewed during a transaction, so a cap that was lowered is reached in steps.
_DELETED_AT_ONCE = 2000
_COUNTS = ("wins", "draws", "losses")


def file_games(database: Database, batch: Batch) -> None:
    """In one transaction. A batch that is already stored changes nothing. Raises StoreError."""
    with database.writing() as db:
        state = lock(db)
        if not _note_batch(db, batch):
            return
        holds_lease = state.run == batch.run
        games = [game for game in batch.games if holds_lease or game.under_lease]
        if not games:
            return
        _count(db, games)
        _rate(db, games, overwrite=holds_lease)
        stored = state.stored_bytes + _insert(db, games, state.last_game + 1)
        if stored > batch.storage_cap:
            stored -= _delete_oldest(db, stored - int(_LOW_WATER * batch.storage_cap))
        db.execute(
            ladder.update().values(last_game=state.last_game + len(games), stored_bytes=stored)
        )


def size_on_disk(replay: bytes) -> int:
    """About what a game takes. Rows share a page only if they fit in it whole."""
    row = len(replay) + _ROW_BYTES
    pages = 1 / (_PAGE_BYTES // row) if row <= _PAGE_BYTES else math.ceil(row / _PAGE_BYTES)
    return round(pages * _PAGE_BYTES) + _SEATS_BYTES


def _note_batch(db: Connection, batch: Batch) -> bool:
    """Whether it is new."""
    note = upsert(db, ladder_runs).values(run=batch.run, batch=batch.number)
    if_new = note.on_conflict_do_update(
        index_elements=["run"],
        set_={"batch": batch.number},
        where=ladder_runs.c.batch < batch.number,
    )
    return db.scalar(if_new.returning(ladder_runs.c.run)) is not None


def _outcome(game: PlayedGame, seat: int) -> str:
    return "draws" if game.winner is None else "wins" if game.winner == seat else "losses"


def _count(db: Connection, games: Sequence[PlayedGame]) -> None:
    totals: dict[int, Counter[str]] = defaultdict(Counter)
    meetings: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for game in games:
        for seat, side in enumerate(game.sides):
            totals[side.version].update(
                {_outcome(game, seat): 1, "failed_moves": side.failed_moves}
            )
        first, second = sorted(game.sides, key=attrgetter("version"))
        meetings[first.version, second.version][_outcome(game, game.sides.index(first))] += 1

    columns = (*_COUNTS, "failed_moves")
    db.execute(
        ladder_versions.update()
        .where(ladder_versions.c.id == sa.bindparam("version"))
        .values({c: ladder_versions.c[c] + sa.bindparam(f"more_{c}") for c in columns}),
        [
            {"version": version, **{f"more_{c}": counts[c] for c in columns}}
            for version, counts in totals.items()
        ],
    )
    add = upsert(db, ladder_meetings)
    sums = {column: ladder_meetings.c[column] + add.excluded[column] for column in _COUNTS}
    db.execute(
        add.on_conflict_do_update(index_elements=["first", "second"], set_=sums),
        [
            {"first": first, "second": second, **{column: counts[column] for column in _COUNTS}}
            for (first, second), counts in meetings.items()
        ],
    )


def _rate(db: Connection, games: Sequence[PlayedGame], *, overwrite: bool) -> None:
    """A process that has lost the lease must not undo the ratings of the one that has it."""
    latest = {side.version: side.skill for game in games for side in game.sides}
    update = ladder_versions.update().where(ladder_versions.c.id == sa.bindparam("version"))
    db.execute(
        update if overwrite else update.where(ladder_versions.c.rating.is_(None)),
        [
            {"version": version, "rating": skill.rating, "deviation": skill.deviation}
            for version, skill in latest.items()
        ],
    )


def _insert(db: Connection, games: Sequence[PlayedGame], first_id: int) -> int:
    """Returns how many bytes they take."""
    versions = {side.version for game in games for side in game.sides}
    played = sa.select(ladder_versions).where(ladder_versions.c.id.in_(versions))
    whose = {row.id: {"season": row.season, "entry_id": row.entry_id} for row in db.execute(played)}
    sizes = [size_on_disk(game.replay) for game in games]
    db.execute(
        ladder_games.insert(),
        [
            {
                "id": number,
                "ended_at": game.ended_at,
                "winner": game.winner,
                "ending": game.ending,
                "ticks": game.ticks,
                "size": size,
                "replay": game.replay,
            }
            for number, (game, size) in enumerate(zip(games, sizes, strict=True), first_id)
        ],
    )
    db.execute(
        ladder_seats.insert(),
        [
            {
                "game_id": number,
                "seat": seat,
                "version_id": side.version,
                **whose[side.version],
                "rating": round(side.skill.rating),
                "failed_moves": side.failed_moves,
            }
            for number, game in enumerate(games, first_id)
            for seat, side in enumerate(game.sides)
        ],
    )
    return sum(sizes)


def _delete_oldest(db: Connection, wanted: int) -> int:
    """Free that many bytes, if one step can. Returns how many were freed."""
    spared = _spared(db)
    oldest = sa.select(ladder_games.c.id, ladder_games.c.size).order_by(ladder_games.c.id)
    candidates = db.execute(oldest.limit(_DELETED_AT_ONCE + len(spared))).all()
    doomed, freed = [], 0
    for game, size in sorted(candidates, key=lambda row: row.id in spared)[:_DELETED_AT_ONCE]:
        if freed >= wanted:
            break
        doomed.append(game)
        freed += size
    db.execute(ladder_games.delete().where(ladder_games.c.id.in_(doomed)))
    return freed


def _spared(db: Connection) -> set[int]:
    season = present_season(db)
    entered = (
        sa.select(ladder_entries.c.id)
        .join(ladder_versions)
        .where(ladder_versions.c.season == season, ladder_versions.c.number == 1)
        .where(ladder_entries.c.removed_in.is_(None))
    )
    latest = (
        sa.select(ladder_seats.c.game_id)
        .filter_by(season=season, entry_id=sa.bindparam("entry"))
        .order_by(ladder_seats.c.game_id.desc())
        .limit(SPARED_GAMES)
    )
    return {
        game for entry in db.scalars(entered).all() for game in db.scalars(latest, {"entry": entry})
    }
