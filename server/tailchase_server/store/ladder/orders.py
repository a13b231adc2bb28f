"""Carrying out the host's orders. Each returns what it did, in words."""

from typing import Any, assert_never

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from tailchase_server.store.database import Database, upsert
from tailchase_server.store.filing import claim_name
from tailchase_server.store.ladder.entries import check_not_built_in, find_entry
from tailchase_server.store.ladder.lease import lock_as_holder, present_season
from tailchase_server.store.ladder.seasons import start_season
from tailchase_server.store.ladder_messages import Obey, Obeyed
from tailchase_server.store.results import LadderRefusedError
from tailchase_server.store.schema import ladder, ladder_entries, ladder_names, players
from tailchase_shared.protocol.ladder import Action
from tailchase_shared.protocol.names import name_key


def obey(database: Database, order: Obey) -> Obeyed:
    """In one transaction. Raises LadderRefusedError or StoreError."""
    with database.writing() as db:
        lock_as_holder(db, order.run)
        names = _names(db, order.name)
        return Obeyed(_carry_out(db, order), names)


def _carry_out(db: Connection, order: Obey) -> str:
    match order.action:
        case Action.REMOVE:
            return _remove(db, _entry(db, order.name))
        case Action.RESTORE:
            return _restore(db, _entry(db, order.name))
        case Action.RENAME:
            return _rename(db, _entry(db, order.name), order.new_name)
        case Action.RELEASE:
            return _release(db, _entry(db, order.name))
        case Action.CLOSE:
            db.execute(ladder.update().values(open=False))
            return "Entry is closed. Bots that have entered play on, and can be updated."
        case Action.OPEN:
            db.execute(ladder.update().values(open=True))
            return "Entry is open."
        case Action.SEASON:
            return start_season(db)
        case _:
            assert_never(order.action)


def _names(db: Connection, name: str) -> frozenset[str]:
    if (entry := find_entry(db, name)) is None:
        return frozenset()
    return frozenset(db.scalars(sa.select(ladder_names.c.name_key).filter_by(entry_id=entry.id)))


def _entry(db: Connection, name: str) -> Row[Any]:
    if (entry := find_entry(db, name)) is None:
        raise LadderRefusedError(f"No bot on the ladder is called {name}.")
    if entry.mark:
        raise LadderRefusedError(f"{entry.name} is a mark. The server's options choose those.")
    return entry


def _remove(db: Connection, entry: Row[Any]) -> str:
    unremoved = ladder_entries.update().filter_by(id=entry.id, removed_in=None)
    db.execute(unremoved.values(removed_in=present_season(db)))
    return f"Removed {entry.name}. Its author can enter no new bot until you restore or release it."


def _restore(db: Connection, entry: Row[Any]) -> str:
    if entry.removed_in is None:
        raise LadderRefusedError(f"{entry.name} has not been removed.")
    db.execute(ladder_entries.update().filter_by(id=entry.id).values(removed_in=None))
    return f"Restored {entry.name}, with its rating and its games. Its author must connect again."


def _rename(db: Connection, entry: Row[Any], name: str) -> str:
    check_not_built_in(name)
    other, owner = find_entry(db, name), _owner(db, entry.name)
    if other is not None and other.id != entry.id:
        raise LadderRefusedError(f"{name} is, or was, another bot's name.")
    if owner is not None:
        claim_name(db, name, owner)
    if _owner(db, name) != owner:
        raise LadderRefusedError(f"The name {name} is someone else's here.")
    known_as = {"name_key": name_key(name), "entry_id": entry.id}
    db.execute(upsert(db, ladder_names).on_conflict_do_nothing(), known_as)
    db.execute(ladder_entries.update().filter_by(id=entry.id).values(name=name))
    return f"Renamed {entry.name} to {name}. Its author can connect under either name."


def _release(db: Connection, entry: Row[Any]) -> str:
    key = name_key(entry.name)
    db.execute(players.update().filter_by(bot=False, name_key=key).values(owner=None))
    # Its former names are still the former owner's.
    former = ladder_names.c.entry_id == entry.id, ladder_names.c.name_key != key
    db.execute(ladder_names.delete().where(*former))
    if entry.removed_in is not None:
        return f"{entry.name} stays removed, and its author can enter under another name."
    return f"The name {entry.name} is free. Whoever uses it next takes it, with its entry."


def _owner(db: Connection, name: str) -> bytes | None:
    owner: bytes | None = db.scalar(
        sa.select(players.c.owner).filter_by(bot=False, name_key=name_key(name))
    )
    return owner
