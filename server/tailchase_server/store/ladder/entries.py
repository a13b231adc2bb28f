"""Who is on the ladder, and at which version."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from tailchase_server.bots.catalog import BUILT_IN
from tailchase_server.store.database import Database, now
from tailchase_server.store.filing import claim_name
from tailchase_server.store.ladder.lease import lock_as_holder, present_season
from tailchase_server.store.ladder_messages import Enter, Entry, Skill, Version
from tailchase_server.store.results import LadderRefusedError
from tailchase_server.store.schema import ladder_entries, ladder_names, ladder_versions, players
from tailchase_shared.protocol.dial_in import NAME_TAKEN
from tailchase_shared.protocol.names import name_key

# In a season. The standings are one message, and an editor may save a file every few seconds.
MAX_ENTRIES = 500
MAX_VERSIONS = 10_000

_later = ladder_versions.alias()
# Whether a version is current or has played. Others cost nothing to make, so they are not loaded.
MATTERS = ladder_versions.c.rating.is_not(None) | ~sa.exists().where(
    _later.c.season == ladder_versions.c.season,
    _later.c.entry_id == ladder_versions.c.entry_id,
    _later.c.number == ladder_versions.c.number + 1,
)


def enter(database: Database, request: Enter) -> Entry:
    """The entry, with this version as its current one. Raises LadderRefusedError or StoreError."""
    with database.writing() as db:
        is_open, season = lock_as_holder(db, request.run).open, present_season(db)
        entry = find_entry(db, request.name)
        if request.identity is not None:
            _check_author(db, request.name, request.identity, entry, is_open=is_open)
        if entry is None:
            entry = _add_entry(db, request.name, mark=request.identity is None)
        theirs = sa.select(ladder_versions).filter_by(season=season, entry_id=entry.id)
        versions = list(map(version_of, db.execute(theirs.where(MATTERS).order_by("number"))))
        if not versions and not entry.mark:
            _check_room(db, season)
        if not versions or versions[-1].label != request.label:
            number = versions[-1].number + 1 if versions else 1
            versions = [version for version in versions if version.skill is not None]
            versions.append(_add_version(db, season, entry.id, number, request.label))
        return Entry(entry.id, entry.name, entry.mark, tuple(versions))


def find_entry(db: Connection, name: str) -> Row[Any] | None:
    """By any name that it has had."""
    named = sa.select(ladder_entries).join(ladder_names)
    return db.execute(named.where(ladder_names.c.name_key == name_key(name))).first()


def check_not_built_in(name: str) -> None:
    """Any built-in bot may become a mark."""
    if name_key(name) in BUILT_IN:
        raise LadderRefusedError(f"{name} is a built-in bot's name. Choose another.")


def version_of(row: Row[Any]) -> Version:
    skill = None if row.rating is None else Skill(row.rating, row.deviation)
    counts = row.wins, row.draws, row.losses, row.failed_moves
    return Version(row.id, row.number, row.label, row.entered_at, skill, *counts)


def _check_author(
    db: Connection, name: str, identity: bytes, entry: Row[Any] | None, *, is_open: bool
) -> None:
    check_not_built_in(name)
    # A former name leads to an entry only for whoever owns its present one.
    names = {name} if entry is None else {name, entry.name}
    if not all(claim_name(db, one, identity) for one in sorted(names, key=name_key)):
        raise LadderRefusedError(NAME_TAKEN.format(name))
    if entry is not None and entry.removed_in is not None:
        raise LadderRefusedError(f"The host has removed {name} from the ladder.")
    if entry is None and not is_open:
        raise LadderRefusedError("The ladder is closed to new entries.")
    if entry is None and (removed := _removed_entry_of(db, identity)) is not None:
        raise LadderRefusedError(
            f"The host has removed your bot {removed}, so you cannot enter another."
        )


def _removed_entry_of(db: Connection, identity: bytes) -> str | None:
    own = (
        sa.select(ladder_entries.c.name)
        .join(ladder_names)
        .join(players, players.c.name_key == ladder_names.c.name_key)
        .where(ladder_entries.c.removed_in.is_not(None))
        .where(players.c.bot == sa.false(), players.c.owner == identity)
    )
    name: str | None = db.scalar(own.limit(1))
    return name


def _check_room(db: Connection, season: int | None) -> None:
    entered = (
        sa.select(sa.func.count())
        .select_from(ladder_versions.join(ladder_entries))
        .where(ladder_versions.c.season == season, ladder_versions.c.number == 1)
        .where(ladder_entries.c.removed_in.is_(None), ~ladder_entries.c.mark)
    )
    if db.execute(entered).scalar_one() >= MAX_ENTRIES:
        raise LadderRefusedError(f"The ladder is full: a season takes {MAX_ENTRIES} bots.")


def _add_entry(db: Connection, name: str, *, mark: bool) -> Row[Any]:
    add = ladder_entries.insert().values(name=name, mark=mark)
    entry = db.execute(add.returning(ladder_entries)).one()
    db.execute(ladder_names.insert().values(name_key=name_key(name), entry_id=entry.id))
    return entry


def _add_version(
    db: Connection, season: int | None, entry: int, number: int, label: str
) -> Version:
    if number > MAX_VERSIONS:
        raise LadderRefusedError(f"A bot can have {MAX_VERSIONS:,} versions in a season.")
    add = ladder_versions.insert().values(
        season=season, entry_id=entry, number=number, label=label, entered_at=now(db)
    )
    unplayed = add.values(wins=0, draws=0, losses=0, failed_moves=0)
    return version_of(db.execute(unplayed.returning(ladder_versions)).one())
