"""The ladder: its lease, seasons, entries, versions and games."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    ladder = op.create_table(
        "ladder",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        *_required(sa.Boolean, "open"),
        *_required(sa.Text, "run", "url"),
        *_required(sa.Double, "renewed_at"),
        *_required(sa.BigInteger, "last_game", "stored_bytes"),
    )
    unleased = {"run": "", "url": "", "renewed_at": 0}
    op.bulk_insert(ladder, [{"id": 1, "open": True, **unleased, "last_game": 0, "stored_bytes": 0}])
    op.create_table(
        "ladder_seasons",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        *_required(sa.Double, "started_at"),
        sa.Column("ended_at", sa.Double),
        sa.Column("rules", sa.Text),
    )
    op.create_table(
        "ladder_entries",
        sa.Column("id", _ID, primary_key=True),
        *_required(sa.Text, "name"),
        *_required(sa.Boolean, "mark"),
        sa.Column("removed_in", sa.Integer),
    )
    op.create_table(
        "ladder_names",
        sa.Column("name_key", sa.Text, primary_key=True),
        sa.Column("entry_id", _ID, sa.ForeignKey("ladder_entries.id"), nullable=False),
    )
    op.create_table(
        "ladder_versions",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("season", sa.Integer, sa.ForeignKey("ladder_seasons.number"), nullable=False),
        sa.Column("entry_id", _ID, sa.ForeignKey("ladder_entries.id"), nullable=False),
        *_required(sa.Integer, "number"),
        *_required(sa.Text, "label"),
        *_required(sa.Double, "entered_at"),
        sa.Column("rating", sa.Double),
        sa.Column("deviation", sa.Double),
        *_required(sa.BigInteger, "wins", "draws", "losses", "failed_moves"),
        sa.UniqueConstraint("season", "entry_id", "number", name="ladder_versions_by_entry"),
    )
    op.create_table(
        "ladder_meetings",
        sa.Column("first", _ID, sa.ForeignKey("ladder_versions.id"), primary_key=True),
        sa.Column("second", _ID, sa.ForeignKey("ladder_versions.id"), primary_key=True),
        *_required(sa.BigInteger, "wins", "draws", "losses"),
    )
    op.create_index("ladder_meetings_by_second", "ladder_meetings", ["second"])
    op.create_table(
        "ladder_games",
        sa.Column("id", _ID, primary_key=True, autoincrement=False),
        *_required(sa.Double, "ended_at"),
        sa.Column("winner", sa.Integer),
        *_required(sa.Text, "ending"),
        *_required(sa.Integer, "ticks", "size"),
        *_required(sa.LargeBinary, "replay"),
    )
    op.create_table(
        "ladder_seats",
        sa.Column(
            "game_id", _ID, sa.ForeignKey("ladder_games.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("seat", sa.Integer, primary_key=True),
        sa.Column("version_id", _ID, sa.ForeignKey("ladder_versions.id"), nullable=False),
        *_required(sa.Integer, "season"),
        *_required(_ID, "entry_id"),
        *_required(sa.Integer, "rating", "failed_moves"),
    )
    op.create_index("ladder_seats_by_entry", "ladder_seats", ["season", "entry_id", "game_id"])
    op.create_table(
        "ladder_runs",
        sa.Column("run", sa.Text, primary_key=True),
        *_required(sa.BigInteger, "batch"),
    )
