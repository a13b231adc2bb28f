"""Each day's ranking of daily runs. Equals share a place, and the earlier is listed first."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from tailchase_server.store.database import Database, upsert
from tailchase_server.store.filing import lock_players
from tailchase_server.store.results import MatchResult, Receipt
from tailchase_server.store.saved_rooms import save_with_result
from tailchase_server.store.schema import daily_runs, players
from tailchase_server.store.standings import own_row
from tailchase_shared.protocol.messages import Ranking
from tailchase_shared.protocol.scores import HighScore

RUNS_LISTED = 50

_RUNS = sa.select(daily_runs, players.c.name).join(players)
_COUNT = sa.select(sa.func.count()).select_from(daily_runs)


def file_run(database: Database, result: MatchResult) -> list[Receipt]:
    """Keep the run if it is its player's best that day. Runs may come twice, or in any order.
    Raises StoreError."""
    day, ticks, at = result.options.settings.day, result.run_ticks, result.ended_at
    with database.writing() as db:
        save_with_result(db, result)
        if (player := lock_players(db, result.entrants).get(0)) is None:
            return [Receipt(True, None, None, None)]
        theirs, run = {"day": day, "player_id": player.id}, {"ticks": ticks, "set_at": at}
        is_better = sa.tuple_(daily_runs.c.ticks, daily_runs.c.set_at) > (ticks, at)
        keep = upsert(db, daily_runs).on_conflict_do_update(
            index_elements=list(theirs), set_=run, where=is_better
        )
        db.execute(keep, theirs | run)
        best = db.execute(_run_of(day, player.id)).one().ticks
        return [Receipt(False, None, None, None, _rank(db, day, best))]


def read_ranking(database: Database, day: str, name: str, identity: bytes | None) -> Ranking:
    """The best runs, and then this person's if it is not among them. Raises StoreError."""
    best_first = _RUNS.where(daily_runs.c.day == day).order_by(
        daily_runs.c.ticks, daily_runs.c.set_at
    )
    with database.reading() as db:
        me = own_row(db, name, identity)
        runs: list[HighScore] = []
        for row in db.execute(best_first.limit(RUNS_LISTED)):
            rank = runs[-1].rank if runs and runs[-1].score == row.ticks else len(runs) + 1
            you = me is not None and row.player_id == me.id
            runs.append(HighScore(rank, row.name, row.ticks, int(row.set_at), you))
        if me is not None and not any(run.you for run in runs):
            for row in db.execute(_run_of(day, me.id)).all():
                rank = _rank(db, day, row.ticks)
                runs.append(HighScore(rank, row.name, row.ticks, int(row.set_at), True))
        return Ranking(day, tuple(runs), db.execute(_COUNT.filter_by(day=day)).scalar_one())


def _run_of(day: str, player: int) -> sa.Select[Any]:
    return _RUNS.where(daily_runs.c.day == day, daily_runs.c.player_id == player)


def _rank(db: Connection, day: str, ticks: int) -> int:
    ahead = _COUNT.filter_by(day=day).where(daily_runs.c.ticks < ticks)
    return db.execute(ahead).scalar_one() + 1
