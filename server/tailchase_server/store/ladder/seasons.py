"""Starting a season, and the rules under which it is played."""

from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec.structs import replace
from sqlalchemy import Connection, Row

from tailchase_server.store.database import Database, now
from tailchase_server.store.ladder.lease import lock_as_holder, present_season
from tailchase_server.store.ladder_messages import ProposeRules, SeasonRules
from tailchase_server.store.schema import ladder_seasons, ladder_versions


def start_season(db: Connection) -> str:
    """Returns what was done, in words."""
    last = present_season(db) or 0
    db.execute(ladder_seasons.update().filter_by(number=last).values(ended_at=now(db)))
    db.execute(ladder_seasons.insert().values(number=last + 1, started_at=now(db)))
    return f"Season {last + 1} has begun. The standings of season {last} are kept."


def propose_rules(database: Database, request: ProposeRules) -> SeasonRules:
    """Ratings from different games cannot be compared, so a season keeps the settings of its first.
    The time limit may have to follow the network. Raises StoreError."""
    with database.writing() as db:
        lock_as_holder(db, request.run)
        number, rules = present_season(db), request.rules
        stored = rules_of(db.execute(sa.select(ladder_seasons).filter_by(number=number)).one())
        rated = ladder_versions.c.season == number, ladder_versions.c.rating.is_not(None)
        if stored is not None and db.scalar(sa.select(sa.exists().where(*rated))):
            rules = replace(rules, settings=stored.settings)
        text = msgspec.json.encode(rules).decode()
        db.execute(ladder_seasons.update().filter_by(number=number).values(rules=text))
        return rules


def rules_of(season: Row[Any]) -> SeasonRules | None:
    return None if season.rules is None else msgspec.json.decode(season.rules, type=SeasonRules)
