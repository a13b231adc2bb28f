"""Reading scores. Every query follows an index and stops early, however many matches there are."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from msgspec.structs import asdict
from sqlalchemy import Connection, Row

from tailchase_server.bots.catalog import RATINGS
from tailchase_server.store.database import Database
from tailchase_server.store.schema import bests, games, matches, players, records, seats
from tailchase_shared.protocol.messages import Scores
from tailchase_shared.protocol.names import name_key
from tailchase_shared.protocol.rooms import DIFFICULTIES
from tailchase_shared.protocol.scores import (
    Category,
    Finisher,
    HighScore,
    PastMatch,
    Rating,
    Record,
    ScoreTable,
)

OWN_TABLES = 20
POPULAR_TABLES = 10
SCORES_PER_TABLE = 10
RATINGS_LISTED = 50
MATCHES_LISTED = 30
# Finding a rank means counting everyone above it.
RANKS_COUNTED = 1000

_GAME = (games.c.rules, games.c.width, games.c.height, games.c.speed, games.c.variant)
_BUILT_IN_BOTS = sa.select(players).where(
    players.c.bot == sa.true(), players.c.name_key.in_(RATINGS)
)
_BEST_FIRST = (
    sa.select(players)
    .where(players.c.rating.is_not(None), players.c.id.not_in(sa.bindparam("built_in")))
    .order_by(players.c.rating.desc(), players.c.id.desc())
)
_TOP_PLAYERS = _BEST_FIRST.limit(RATINGS_LISTED)
_TOP_RATINGS = _BEST_FIRST.with_only_columns(players.c.rating).limit(RANKS_COUNTED)


def name_is_taken(database: Database, name: str, identity: bytes | None) -> bool:
    with database.reading() as db:
        player = _person(db, name)
    return player is not None and player.owner not in (None, identity)


def read_best(database: Database, name: str, identity: bytes | None, category: Category) -> int:
    """This person's high score, or 0. Raises StoreError."""
    with database.reading() as db:
        if (me := own_row(db, name, identity)) is None:
            return 0
        game = sa.select(games.c.id).filter_by(**asdict(category)).scalar_subquery()
        return db.scalar(sa.select(bests.c.score).filter_by(player_id=me.id, game_id=game)) or 0


def read_scores(
    database: Database, name: str, identity: bytes | None, replaced: frozenset[str] = frozenset()
) -> Scores:
    """As this person sees them. The `replaced` bots are not built in here. Raises StoreError."""
    fixed = {bot: rating for bot, rating in RATINGS.items() if bot not in replaced}
    with database.reading() as db:
        me = own_row(db, name, identity)
        return Scores(
            tuple(_tables(db, me)), _records(db, me), _ratings(db, me, fixed), tuple(_recent(db))
        )


def own_row(db: Connection, name: str, identity: bytes | None) -> Row[Any] | None:
    """The player of that name, if the name is this person's."""
    player = _person(db, name)
    return player if player is not None and player.owner == identity else None


def _person(db: Connection, name: str) -> Row[Any] | None:
    return db.execute(sa.select(players).filter_by(bot=False, name_key=name_key(name))).first()


def _game(row: Row[Any]) -> Category:
    return Category(row.rules, row.width, row.height, row.speed, row.variant)


def _rank(ahead: int) -> int | None:
    return ahead + 1 if ahead < RANKS_COUNTED else None


@cache
def _own_bests() -> sa.Select[Any]:
    theirs = sa.select(bests).where(bests.c.player_id == sa.bindparam("player"))
    own = theirs.order_by(bests.c.played_at.desc()).limit(OWN_TABLES).subquery()
    better = (
        sa.select(bests.c.score)
        .where(bests.c.score > own.c.score, bests.c.game_id == own.c.game_id)
        .order_by(bests.c.score.desc())
    )
    counted = better.limit(RANKS_COUNTED).correlate_except(bests).subquery()
    ahead = sa.select(sa.func.count()).select_from(counted)
    return (
        sa.select(own, *_GAME, ahead.scalar_subquery().label("ahead"))
        .join_from(own, games, games.c.id == own.c.game_id)
        .order_by(own.c.played_at.desc())
    )


@cache
def _top_scores(tables: int) -> sa.Select[int, int, str, int, float]:
    """One statement for all the tables, since a round trip costs more than a table does."""
    best_first = sa.select(bests).order_by(bests.c.score.desc(), bests.c.set_at)
    each = (best_first.filter_by(game_id=sa.bindparam(f"game{n}")) for n in range(tables))
    top = sa.union_all(
        *(one.limit(SCORES_PER_TABLE).subquery().select() for one in each)
    ).subquery()
    name = sa.select(players.c.name).where(players.c.id == top.c.player_id).scalar_subquery()
    return sa.select(top.c.game_id, top.c.player_id, name, top.c.score, top.c.set_at).order_by(
        top.c.score.desc(), top.c.set_at
    )


def _tables(db: Connection, me: Row[Any] | None) -> Iterator[ScoreTable]:
    """Those that they played last, then those with the most people."""
    mine = None if me is None else me.id
    own = {row.game_id: row for row in db.execute(_own_bests(), {"player": mine})}
    popular = sa.select(games).where(games.c.scorers > 0).order_by(games.c.scorers.desc())
    shown = own | {row.id: row for row in db.execute(popular.limit(POPULAR_TABLES))}
    if not shown:
        return
    tables: dict[int, list[HighScore]] = {game_id: [] for game_id in shown}
    wanted = {f"game{n}": game_id for n, game_id in enumerate(shown)}
    for game_id, player, name, score, at in db.execute(_top_scores(len(shown)), wanted).all():
        above = tables[game_id]
        rank = above[-1].rank if above and above[-1].score == score else len(above) + 1
        above.append(HighScore(rank, name, score, int(at), you=player == mine))
    for game_id, scores in tables.items():
        if me is not None and game_id in own and not any(score.you for score in scores):
            best = own[game_id]
            scores.append(HighScore(_rank(best.ahead), me.name, best.score, int(best.set_at), True))
        yield ScoreTable(_game(shown[game_id]), tuple(scores))


def _records(db: Connection, me: Row[Any] | None) -> tuple[Record, ...]:
    """Every difficulty, then the other bots that they have met."""
    found = {bot: Record(bot) for bot in DIFFICULTIES}
    if me is not None:
        duels = (
            sa.select(players.c.name, records.c.wins, records.c.losses, records.c.draws)
            .join(players, players.c.id == records.c.bot_id)
            .where(records.c.player_id == me.id)
            .order_by(players.c.name)
        )
        found |= {row.name: Record(*row) for row in db.execute(duels)}
    return tuple(found.values())


def _ratings(db: Connection, me: Row[Any] | None, fixed: dict[str, int]) -> tuple[Rating, ...]:
    """The best of those whose ratings move, every built-in bot, and the asker."""
    # A built-in bot has no row until it plays, and the rating in its row may be an old one.
    built_in = [row for row in db.execute(_BUILT_IN_BOTS) if row.name_key in fixed]
    played = {row.name_key: row.rated_matches for row in built_in}
    skipped = {"built_in": [row.id for row in built_in]}
    rows = list(db.execute(_TOP_PLAYERS, skipped))
    if me is not None and me.rating is not None and all(row.id != me.id for row in rows):
        rows.append(me)
    points = sorted([*db.scalars(_TOP_RATINGS, skipped).all(), *fixed.values()])

    def rank(rating: int) -> int | None:
        return _rank(len(points) - bisect_right(points, rating))

    mine = None if me is None else me.id
    listed = [
        Rating(rank(rating), name, rating, played.get(name, 0), bot=True)
        for name, rating in fixed.items()
    ]
    listed += [
        Rating(rank(row.rating), row.name, row.rating, row.rated_matches, row.bot, row.id == mine)
        for row in rows
    ]
    return tuple(sorted(listed, key=lambda one: -one.rating))


def _recent(db: Connection) -> Iterator[PastMatch]:
    """Matches between bots are left out: one watched room would soon hide all the others."""
    with_people = sa.select(matches).where(matches.c.with_people == sa.true())
    last = with_people.order_by(matches.c.ended_at.desc()).limit(MATCHES_LISTED).subquery()
    rows = db.execute(
        sa.select(last.c.ended_at, last.c.counted, *_GAME, seats, players.c.name, players.c.bot)
        .select_from(last)
        .join(games, games.c.id == last.c.game_id)
        .join(seats, seats.c.match_id == last.c.id)
        .outerjoin(players, players.c.id == seats.c.player_id)
        .order_by(last.c.ended_at.desc(), last.c.id, seats.c.place, seats.c.seat)
    )
    for _, group in groupby(rows, key=lambda row: row.match_id):
        seated = list(group)
        finishers = tuple(
            Finisher(r.name, r.place, r.wins, r.score, bool(r.bot), r.quit, r.rating_change)
            for r in seated
        )
        yield PastMatch(int(seated[0].ended_at), _game(seated[0]), finishers, seated[0].counted)
