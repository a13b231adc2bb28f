"""Rooms that outlive their process."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.create_table(
        "saved_rooms",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("code", sa.Text, nullable=False),
        sa.Column("run", sa.Text, nullable=False),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("serial", sa.BigInteger, nullable=False),
        sa.Column("kept_at", sa.Double, nullable=False),
        sa.Column("released", sa.Boolean, nullable=False),
        sa.Column("pinned", sa.Boolean, nullable=False),
        sa.Column("awaits_players", sa.Boolean, nullable=False),
        sa.Column("match", sa.Text, nullable=False),
        sa.Column("players", sa.Text, nullable=False),
        sa.Column("format", sa.Integer, nullable=False),
        sa.Column("state", sa.LargeBinary),
    )
    op.create_index("saved_rooms_by_code", "saved_rooms", ["code"])
