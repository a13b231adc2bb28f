"""The ranking of daily runs."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "daily_runs",
        sa.Column("day", sa.Text, primary_key=True),
        sa.Column("player_id", _ID, sa.ForeignKey("players.id"), primary_key=True),
        sa.Column("ticks", sa.Integer, nullable=False),
        sa.Column("set_at", sa.Double, nullable=False),
    )
    op.create_index("daily_runs_by_ticks", "daily_runs", ["day", "ticks", "set_at"])
