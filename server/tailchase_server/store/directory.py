"""The live nodes of a site, and their public rooms. Only the database's clock is trusted."""

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from tailchase_server.store.database import Database, now, upsert
from tailchase_server.store.ladder import lease
from tailchase_server.store.messages import (
    SILENCE_SECONDS,
    Directory,
    Heartbeat,
    Peer,
    Retire,
    Status,
)
from tailchase_server.store.results import StoreError
from tailchase_server.store.schema import nodes, rooms
from tailchase_shared.protocol.rooms import ROOMS_LISTED, RoomSummary, appeal

# Far longer than the silence after which a node sends all its rooms again.
_FORGET_SECONDS = 600


def enrol(database: Database, url: str) -> int:
    """The number of the node at this address, which never changes."""
    find = sa.select(nodes.c.id).filter_by(url=url)
    with database.writing() as db:
        if db.scalar(find) is None:
            new = {"url": url, "run": "", "seen_at": 0, "status": msgspec.msgpack.encode(Status())}
            db.execute(upsert(db, nodes).on_conflict_do_nothing(), new)
        return int(db.scalar(find))


def heartbeat(database: Database, news: Heartbeat) -> Directory:
    with database.writing() as db:
        own = nodes.update().filter_by(id=news.node, **({} if news.first else {"run": news.run}))
        status = msgspec.msgpack.encode(news.status)
        if not db.execute(own.values(run=news.run, seen_at=now(db), status=status)).rowcount:
            raise StoreError(
                "Another server has taken this one's --public-url. Each needs its own."
            )
        _publish(db, news)
        if news.first:
            gone = sa.select(nodes.c.id).where(nodes.c.seen_at < now(db) - _FORGET_SECONDS)
            db.execute(rooms.delete().where(rooms.c.node_id.in_(gone)))
        return _read(db, news.node)


def retire(database: Database, leaving: Retire) -> None:
    with database.writing() as db:
        own = nodes.update().filter_by(id=leaving.node, run=leaving.run)
        if db.execute(own.values(seen_at=0)).rowcount:
            db.execute(rooms.delete().filter_by(node_id=leaving.node))


def _publish(db: Connection, news: Heartbeat) -> None:
    own = rooms.delete().filter_by(node_id=news.node)
    if news.whole:
        db.execute(own)
    elif news.closed:
        db.execute(own.where(rooms.c.code.in_(news.closed)))
    if news.changed:
        add = upsert(db, rooms)
        latest = {"appeal": add.excluded.appeal, "summary": add.excluded.summary}
        db.execute(
            add.on_conflict_do_update(index_elements=["node_id", "code"], set_=latest),
            [
                {
                    "node_id": news.node,
                    "code": room.code,
                    "appeal": appeal(room),
                    "summary": msgspec.msgpack.encode(room),
                }
                for room in news.changed
            ],
        )


def _read(db: Connection, asker: int) -> Directory:
    live = sa.select(nodes).where(nodes.c.id != asker, nodes.c.seen_at > now(db) - SILENCE_SECONDS)
    peers = tuple(
        Peer(row.id, row.url, msgspec.msgpack.decode(row.status, type=Status))
        for row in db.execute(live.order_by(nodes.c.id))
    )
    hosts = [peer.node for peer in peers if peer.status.public_rooms]
    listed = sa.select(rooms.c.summary).where(rooms.c.node_id.in_(hosts))
    best = db.scalars(listed.order_by(rooms.c.appeal.desc()).limit(ROOMS_LISTED)) if hosts else ()
    summaries = tuple(msgspec.msgpack.decode(room, type=RoomSummary) for room in best)
    holder = lease.holder(db)
    return Directory(peers, summaries, "" if holder is None else holder.url)
