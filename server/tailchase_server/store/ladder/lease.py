"""Which process runs the ladder. Every write takes the lease's row first, so writes never overlap
and none can follow the loss of the lease."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from tailchase_server.store.database import Database, now
from tailchase_server.store.ladder_messages import LEASE_SECONDS, Lease, RenewLease
from tailchase_server.store.results import StoreError
from tailchase_server.store.schema import ladder, ladder_seasons


def holder(db: Connection) -> Lease | None:
    live = db.execute(sa.select(ladder.c.run, ladder.c.url).where(~_lapsed(db))).first()
    return None if live is None else Lease(*live)


def renew(database: Database, request: RenewLease) -> Lease | None:
    """The lease that holds afterwards, if any."""
    own = request.lease
    with database.writing() as db:
        may_hold = sa.or_(
            ladder.c.run == own.run,
            _lapsed(db) if request.take else sa.false(),
            ladder.c.url == own.url if request.first else sa.false(),
        )
        hold = ladder.update().where(may_hold).values(run=own.run, url=own.url, renewed_at=now(db))
        if db.execute(hold).rowcount:
            if present_season(db) is None:
                db.execute(ladder_seasons.insert().values(number=1, started_at=now(db)))
            return own
        return holder(db)


def release(database: Database, run: str) -> None:
    with database.writing() as db:
        db.execute(ladder.update().filter_by(run=run).values(renewed_at=0))


def lock(db: Connection) -> Row[Any]:
    """The ladder's row, which stays locked until the commit."""
    return db.execute(sa.select(ladder).with_for_update()).one()


def lock_as_holder(db: Connection, run: str) -> Row[Any]:
    """As `lock`, but raises StoreError if another process has taken the lease."""
    state = lock(db)
    if state.run != run:
        raise StoreError("Another server has taken over the ladder.")
    return state


def present_season(db: Connection) -> int | None:
    """None until a server has run the ladder."""
    number: int | None = db.scalar(sa.select(sa.func.max(ladder_seasons.c.number)))
    return number


def _lapsed(db: Connection) -> sa.ColumnElement[bool]:
    return ladder.c.renewed_at < now(db) - LEASE_SECONDS
