"""Storing one match, with all that follows from it."""

from collections import Counter
from typing import Any, NamedTuple

import sqlalchemy as sa
from msgspec.structs import asdict
from sqlalchemy import Connection

from tailchase_server.store.database import Database, upsert
from tailchase_server.store.ratings import Skill, fixed_skill, rate
from tailchase_server.store.results import Entrant, MatchResult, Receipt
from tailchase_server.store.saved_rooms import save_with_result
from tailchase_server.store.schema import bests, games, matches, players, records, seats
from tailchase_shared.protocol.names import name_key
from tailchase_shared.protocol.scores import Category, category_of


class Player(NamedTuple):
    id: int
    skill: Skill


def file_result(database: Database, result: MatchResult) -> list[Receipt]:
    """In one transaction. A match that is already stored changes nothing, and gives the same
    receipts, one for each entrant. Raises StoreError."""
    game = category_of(result.options, result.rivals or ())
    with database.writing() as db:
        save_with_result(db, result)
        game_id = _game_id(db, game)
        match_id = db.scalar(
            upsert(db, matches).on_conflict_do_nothing().returning(matches.c.id),
            {
                "key": result.key,
                "ended_at": result.ended_at,
                "game_id": game_id,
                "counted": result.counted,
                "with_people": not all(entrant.bot for entrant in result.entrants),
            },
        )
        if match_id is None:
            stored = sa.select(seats).join(matches).where(matches.c.key == result.key)
            rows = [row._asdict() for row in db.execute(stored.order_by(seats.c.seat))]
        else:
            rows = _settle(db, result, game_id)
            db.execute(seats.insert(), [{**row, "match_id": match_id} for row in rows])
    return [
        Receipt(row["player_id"] is None, row["rating"], row["rating_change"], row["best_before"])
        for row in rows
    ]


def _settle(db: Connection, result: MatchResult, game_id: int) -> list[dict[str, Any]]:
    """Update every standing, and return the rows of the seats."""
    known = lock_players(db, result.entrants)
    ratings = _update_ratings(db, result.entrants, known) if result.counted else {}
    rows = []
    for seat, entrant in enumerate(result.entrants):
        player, best_before = known.get(seat), None
        if player is not None and result.counted and not entrant.bot:
            _update_record(db, result.entrants, seat, known)
            if result.rivals is not None and entrant.may_gain:
                best_before = _update_best(db, player, game_id, entrant.score, result.ended_at)
        rating, change = ratings.get(seat), None
        if rating is not None and fixed_skill(entrant) is None:
            change = rating - known[seat].skill.rating
        rows.append(
            {
                "seat": seat,
                "player_id": player and player.id,
                "place": entrant.place,
                "wins": entrant.wins,
                "score": entrant.score,
                "quit": entrant.left,
                "rating": rating,
                "rating_change": change,
                "best_before": best_before,
            }
        )
    return rows


def _game_id(db: Connection, game: Category) -> int:
    find = sa.select(games.c.id).filter_by(**asdict(game))
    if (found := db.scalar(find)) is None:
        db.execute(upsert(db, games).on_conflict_do_nothing(), {**asdict(game), "scorers": 0})
        found = db.scalar(find)
    return int(found)


def lock_players(db: Connection, entrants: tuple[Entrant, ...]) -> dict[int, Player]:
    """The player of each seat but the guests'. Their rows stay locked until the commit, and every
    node locks them in the same order."""
    claim = upsert(db, players)
    claim_or_lock = claim.on_conflict_do_update(
        index_elements=["bot", "name_key"],
        set_={"owner": sa.func.coalesce(players.c.owner, claim.excluded.owner)},
    ).returning(players.c.id, players.c.owner, players.c.mu, players.c.sigma)
    known = {}
    order = sorted((one.bot, name_key(one.name), seat) for seat, one in enumerate(entrants))
    for bot, key, seat in order:
        name, identity = entrants[seat].name, entrants[seat].identity
        if bot or identity is not None:
            new = {"bot": bot, "name_key": key, "name": name, "owner": identity}
            row = db.execute(claim_or_lock, {**new, "rated_matches": 0}).one()
            if row.owner == identity:
                known[seat] = Player(
                    row.id, Skill() if row.mu is None else Skill(row.mu, row.sigma)
                )
    return known


def claim_name(db: Connection, name: str, identity: bytes) -> bool:
    """Give a free name to this identity, as its first match would. False if it is another's."""
    return bool(lock_players(db, (Entrant(name, 1, identity),)))


def _update_ratings(
    db: Connection, entrants: tuple[Entrant, ...], known: dict[int, Player]
) -> dict[int, int]:
    """The new rating of each seat that is rated."""
    # A person with two seats could let one win, so neither is rated. A bot is rated by its best.
    seats_held = Counter(entrant.identity for entrant in entrants)
    best_seats = {
        known[seat].id: seat
        for seat in sorted(known, key=lambda seat: -entrants[seat].place)
        if entrants[seat].bot or seats_held[entrants[seat].identity] == 1
        if not entrants[seat].unrated
    }
    rated = sorted(best_seats.values())
    if len(rated) < 2:
        return {}
    skills = rate([entrants[seat] for seat in rated], [known[seat].skill for seat in rated])
    db.execute(
        players.update()
        .where(players.c.id == sa.bindparam("player"))
        .values(rated_matches=players.c.rated_matches + 1),
        [
            {"player": known[seat].id, **skill._asdict(), "rating": skill.rating}
            for seat, skill in zip(rated, skills, strict=True)
        ],
    )
    return {seat: skill.rating for seat, skill in zip(rated, skills, strict=True)}


def _update_record(
    db: Connection, entrants: tuple[Entrant, ...], seat: int, known: dict[int, Player]
) -> None:
    if len(entrants) != 2 or not entrants[1 - seat].bot:
        return
    person, bot = entrants[seat], entrants[1 - seat]
    tally = {
        "wins": int(person.place < bot.place and person.may_gain),
        "losses": int(person.place > bot.place and person.may_lose),
        "draws": int(person.place == bot.place and person.may_gain),
    }
    add = upsert(db, records)
    sums = {column: records.c[column] + add.excluded[column] for column in tally}
    db.execute(
        add.on_conflict_do_update(index_elements=["player_id", "bot_id"], set_=sums),
        {"player_id": known[seat].id, "bot_id": known[1 - seat].id, **tally},
    )


def _update_best(db: Connection, player: Player, game_id: int, score: int, at: float) -> int:
    """Returns their best until now."""
    theirs = {"player_id": player.id, "game_id": game_id}
    before: int = db.scalar(sa.select(bests.c.score).filter_by(**theirs)) or 0
    values = {"played_at": at, **({"score": score, "set_at": at} if score > before else {})}
    if before:
        db.execute(bests.update().filter_by(**theirs), values)
    elif score:
        db.execute(bests.insert(), theirs | values)
        db.execute(games.update().filter_by(id=game_id).values(scorers=games.c.scorers + 1))
    return before
