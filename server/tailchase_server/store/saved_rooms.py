"""Saved rooms, and which process each belongs to. Only the database's clock is trusted.

A room's row names its process. Only `take` changes that, and every write checks it.
"""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from tailchase_server.store.database import Database, now, upsert
from tailchase_server.store.messages import SILENCE_SECONDS
from tailchase_server.store.results import MatchResult, StoreError
from tailchase_server.store.room_messages import (
    KEEP_SECONDS,
    PINNED_SECONDS,
    Checkpoint,
    Elsewhere,
    FindRooms,
    FindSeat,
    KeepRooms,
    NotYet,
    ReadCodes,
    Taken,
    TooNew,
    Wanted,
    Whereabouts,
)
from tailchase_server.store.schema import nodes
from tailchase_server.store.schema import saved_rooms as rooms

_OPEN = rooms.c.state.is_not(None)
# Its URL, its process, and the seconds since its last heartbeat.
_Node = Row[Any, Any, Any]


def save(database: Database, checkpoints: Sequence[Checkpoint]) -> None:
    with database.writing() as db:
        _write(db, checkpoints)


def save_with_result(db: Connection, result: MatchResult) -> None:
    """In the result's own transaction, so that no room goes back to a match that has counted.

    Raises StoreError while another process is playing that match again. The result then waits,
    and counts only if that process ends with none.
    """
    if (checkpoint := result.room) is None:
        return
    find = sa.select(rooms.c.run, rooms.c.match).filter_by(id=checkpoint.id).with_for_update()
    row = db.execute(find).first()
    if row is not None and row.run != checkpoint.process.run and row.match == result.key:
        raise StoreError("Another server is playing its last round again.")
    _write(db, [checkpoint])


def keep(database: Database, request: KeepRooms) -> list[str]:
    with database.writing() as db:
        asked, own = rooms.c.id.in_(request.ids), rooms.c.run == request.run
        db.execute(rooms.update().where(asked, own).values(kept_at=now(db)))
        lost = list(db.scalars(sa.select(rooms.c.id).where(asked, ~own)))
        db.execute(rooms.delete().where(_expired(db)))
    return lost


def read_codes(database: Database, request: ReadCodes) -> list[str]:
    with database.reading() as db:
        alike = rooms.c.code.like(request.ending.rjust(request.length, "_"))
        return list(db.scalars(sa.select(rooms.c.code).where(alike, _OPEN, ~_expired(db))))


def find_seat(database: Database, request: FindSeat) -> str:
    with database.reading() as db:
        # A node that is only silent gives no room up to an identity.
        replaced = rooms.c.run.not_in(sa.select(nodes.c.run)) & (rooms.c.run != request.run)
        waits = rooms.c.awaits_players | rooms.c.released | replaced
        theirs = rooms.c.players.contains(request.identity.hex())
        return db.scalar(sa.select(rooms.c.code).where(waits, theirs, ~_expired(db))) or ""


def locate(database: Database, request: FindRooms) -> list[Whereabouts]:
    """What `take` would answer. It only reads."""
    with database.reading() as db:
        return _decide_all(db, _named(db, request), request)


def take(database: Database, request: FindRooms) -> list[Whereabouts]:
    with database.writing() as db:
        # Rows are locked before their nodes' heartbeats are read. So a node that reports again and
        # then calls `keep` either has prevented this, or learns of it.
        answers = _decide_all(db, _named(db, request).with_for_update(), request)
        taken = rooms.c.id.in_([one.id for one in answers if isinstance(one, Taken)])
        claim = {"run": request.asker.run, "address": request.asker.address, "kept_at": now(db)}
        # A new serial for one that the asker has already would outdate its unsent checkpoints.
        new = rooms.update().where(taken, rooms.c.run != request.asker.run).values(**claim)
        db.execute(new.values(serial=request.serial, awaits_players=True, released=False))
    return answers


def _named(db: Connection, request: FindRooms) -> sa.Select[Any]:
    ids, codes = [one.id for one in request.wanted], [one.code for one in request.wanted]
    named = rooms.c.id.in_(ids) | rooms.c.code.in_(codes)
    age = (now(db) - rooms.c.kept_at).label("age")
    # In one order on every node, so that two that lock the same rooms do not deadlock.
    return sa.select(rooms, age).where(named, _OPEN, ~_expired(db)).order_by(rooms.c.id)


def _decide_all(db: Connection, named: sa.Select[Any], request: FindRooms) -> list[Whereabouts]:
    rows = {name: row for row in db.execute(named) for name in (row.id, row.code)}
    silence = (now(db) - nodes.c.seen_at).label("silence")
    by_url = {node.url: node for node in db.execute(sa.select(nodes.c.url, nodes.c.run, silence))}
    answers: list[Whereabouts] = []
    taken: set[str] = set()
    for wanted in request.wanted:
        row = rows.get(wanted.id or wanted.code)
        answer = None if row is None else _decide(row, by_url.get(row.address), request, wanted)
        if isinstance(answer, Taken) and len(taken) < request.space:
            taken.add(answer.id)
        answers.append(NotYet() if isinstance(answer, Taken) and answer.id not in taken else answer)
    return answers


def _decide(row: Row[Any], node: _Node | None, request: FindRooms, wanted: Wanted) -> Whereabouts:
    if row.address != request.asker.address:
        if node is None and not row.released:
            # A server that is no node sends no heartbeat, so it may well be running the room.
            return None
        if node is not None and (answer := _leave_to_node(row, node)) is not None:
            return answer
    if row.format > request.format:
        return TooNew(row.id, row.code, row.format)
    contested = node is not None and not row.released and row.run != request.asker.run
    if node is not None and contested and not _is_player(wanted, row, node):
        return NotYet()
    return Taken(row.id, row.code, row.state, exact=row.released, contested=contested)


def _is_player(wanted: Wanted, row: Row[Any], node: _Node) -> bool:
    """A node that is cut off goes on with a room while it has all the players. Someone who has left
    meanwhile no longer has their token, so until the node restarts only a token will do."""
    proofs = (wanted.token,) if node.run == row.run else (wanted.token, wanted.identity)
    return any(proof.hex() in row.players for proof in proofs if proof)


def _leave_to_node(row: Row[Any], node: _Node) -> Elsewhere | NotYet | None:
    """The answer, if the room is still for the node that had it."""
    is_live, has_restarted = node.silence < SILENCE_SECONDS, node.run != row.run
    is_running = is_live and not has_restarted and not row.released
    if is_running or (row.pinned and is_live and has_restarted):
        return Elsewhere(row.code, row.address)
    stopped_for = row.age if row.released else node.silence
    return NotYet() if row.pinned and stopped_for < PINNED_SECONDS else None


def _write(db: Connection, checkpoints: Sequence[Checkpoint]) -> None:
    rows = [
        {
            "id": one.id,
            "code": one.code,
            "run": one.process.run,
            "address": one.process.address,
            "serial": one.serial,
            "released": one.released,
            "pinned": one.pinned,
            "awaits_players": one.awaits_players,
            "match": one.match,
            "players": one.players,
            "format": one.format,
            "state": one.state,
        }
        for one in checkpoints
    ]
    add = upsert(db, rooms).values(kept_at=now(db))
    newer = (rooms.c.run == add.excluded.run) & (rooms.c.serial < add.excluded.serial)
    latest = {column.name: column for column in add.excluded if column.name != "id"}
    db.execute(add.on_conflict_do_update(index_elements=["id"], set_=latest, where=newer), rows)


def _expired(db: Connection) -> sa.ColumnElement[bool]:
    return rooms.c.kept_at < now(db) - KEEP_SECONDS
