"""The first tables, and the site's key."""

import secrets
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    site = op.create_table("site", sa.Column("private_key", sa.LargeBinary, primary_key=True))
    op.bulk_insert(site, [{"private_key": secrets.token_bytes(32)}])
    _create_results()
    _create_standings()
    _create_directory()


def _create_results() -> None:
    op.create_table(
        "players",
        _id(),
        *_required(bot=sa.Boolean, name_key=sa.Text, name=sa.Text, rated_matches=sa.Integer),
        *_optional(owner=sa.LargeBinary, mu=sa.Double, sigma=sa.Double, rating=sa.Integer),
        sa.UniqueConstraint("bot", "name_key", name="players_by_name"),
    )
    op.create_index("players_by_rating", "players", ["rating", "id"])
    op.create_table(
        "games",
        _id(),
        *_required(rules=sa.Text, width=sa.Integer, height=sa.Integer, speed=sa.Integer),
        *_required(variant=sa.Text, scorers=sa.Integer),
        sa.UniqueConstraint(
            "rules", "width", "height", "speed", "variant", name="games_by_settings"
        ),
    )
    op.create_index("games_by_scorers", "games", ["scorers"])
    op.create_table(
        "matches",
        _id(),
        *_required(key=sa.Text, ended_at=sa.Double, counted=sa.Boolean, with_people=sa.Boolean),
        _link("game_id", "games", nullable=False),
        sa.UniqueConstraint("key", name="matches_by_key"),
    )
    op.create_index("matches_by_time", "matches", ["with_people", "ended_at"])
    op.create_table(
        "seats",
        _link("match_id", "matches", primary_key=True),
        sa.Column("seat", sa.Integer, primary_key=True),
        _link("player_id", "players"),
        *_required(place=sa.Integer, wins=sa.Integer, score=sa.Integer, quit=sa.Boolean),
        *_optional(rating=sa.Integer, rating_change=sa.Integer, best_before=sa.Integer),
    )


def _create_standings() -> None:
    op.create_table(
        "bests",
        _link("player_id", "players", primary_key=True),
        _link("game_id", "games", primary_key=True),
        *_required(score=sa.Integer, set_at=sa.Double, played_at=sa.Double),
    )
    op.create_index("bests_by_score", "bests", ["game_id", sa.text("score DESC"), "set_at"])
    op.create_table(
        "records",
        _link("player_id", "players", primary_key=True),
        _link("bot_id", "players", primary_key=True),
        *_required(wins=sa.Integer, losses=sa.Integer, draws=sa.Integer),
    )


def _create_directory() -> None:
    op.create_table(
        "nodes",
        _id(),
        *_required(url=sa.Text, run=sa.Text, seen_at=sa.Double, status=sa.LargeBinary),
        sa.UniqueConstraint("url", name="nodes_by_url"),
    )
    op.create_table(
        "rooms",
        _link("node_id", "nodes", primary_key=True),
        sa.Column("code", sa.Text, primary_key=True),
        *_required(appeal=sa.Integer, summary=sa.LargeBinary),
    )
    op.create_index("rooms_by_appeal", "rooms", ["appeal"])


def _id() -> sa.Column[Any]:
    return sa.Column("id", _ID, primary_key=True)


def _link(name: str, table: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, _ID, sa.ForeignKey(f"{table}.id"), **options)


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _optional(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name, kind in types.items()]
