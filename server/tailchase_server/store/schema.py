"""The tables as the latest migration leaves them. A test holds the two together."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

VERSION = "2"
VERSION_TABLE = "tailchase_version"

# SQLite numbers rows by itself only in a column whose type is spelled INTEGER.
_Id = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()

# One row.
site = Table("site", metadata, Column("private_key", LargeBinary, primary_key=True))

players = Table(
    "players",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("bot", Boolean, nullable=False),
    Column("name_key", Text, nullable=False),
    Column("name", Text, nullable=False),
    # The hash of the secret that owns the name. Null for a bot, and for a name that is free again.
    Column("owner", LargeBinary),
    # Null until their first rated match. `rating` is what people see of `mu` and `sigma`.
    Column("mu", Double),
    Column("sigma", Double),
    Column("rating", Integer),
    Column("rated_matches", Integer, nullable=False),
    UniqueConstraint("bot", "name_key", name="players_by_name"),
    Index("players_by_rating", "rating", "id"),
)

games = Table(
    "games",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("rules", Text, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("speed", Integer, nullable=False),
    Column("variant", Text, nullable=False),
    # How many people have a high score in it.
    Column("scorers", Integer, nullable=False),
    UniqueConstraint("rules", "width", "height", "speed", "variant", name="games_by_settings"),
    Index("games_by_scorers", "scorers"),
)

matches = Table(
    "matches",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("key", Text, nullable=False),
    Column("ended_at", Double, nullable=False),
    Column("game_id", _Id, ForeignKey("games.id"), nullable=False),
    Column("counted", Boolean, nullable=False),
    Column("with_people", Boolean, nullable=False),
    UniqueConstraint("key", name="matches_by_key"),
    Index("matches_by_time", "with_people", "ended_at"),
)

seats = Table(
    "seats",
    metadata,
    Column("match_id", _Id, ForeignKey("matches.id"), primary_key=True),
    Column("seat", Integer, primary_key=True),
    # Null for a guest.
    Column("player_id", _Id, ForeignKey("players.id")),
    Column("place", Integer, nullable=False),
    Column("wins", Integer, nullable=False),
    Column("score", Integer, nullable=False),
    Column("quit", Boolean, nullable=False),
    Column("rating", Integer),
    Column("rating_change", Integer),
    Column("best_before", Integer),
)

bests = Table(
    "bests",
    metadata,
    Column("player_id", _Id, ForeignKey("players.id"), primary_key=True),
    Column("game_id", _Id, ForeignKey("games.id"), primary_key=True),
    Column("score", Integer, nullable=False),
    Column("set_at", Double, nullable=False),
    Column("played_at", Double, nullable=False),
)
Index("bests_by_score", bests.c.game_id, bests.c.score.desc(), bests.c.set_at)

records = Table(
    "records",
    metadata,
    Column("player_id", _Id, ForeignKey("players.id"), primary_key=True),
    Column("bot_id", _Id, ForeignKey("players.id"), primary_key=True),
    Column("wins", Integer, nullable=False),
    Column("losses", Integer, nullable=False),
    Column("draws", Integer, nullable=False),
)

# Each person's best run of a day, which is written YYYY-MM-DD.
daily_runs = Table(
    "daily_runs",
    metadata,
    Column("day", Text, primary_key=True),
    Column("player_id", _Id, ForeignKey("players.id"), primary_key=True),
    Column("ticks", Integer, nullable=False),
    Column("set_at", Double, nullable=False),
    Index("daily_runs_by_ticks", "day", "ticks", "set_at"),
)

# A row stays for good, because its number ends the codes of the node's rooms.
nodes = Table(
    "nodes",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("url", Text, nullable=False),
    # Tells apart two processes that claim one address.
    Column("run", Text, nullable=False),
    # By the database's clock.
    Column("seen_at", Double, nullable=False),
    # What the node last said of itself, in msgpack.
    Column("status", LargeBinary, nullable=False),
    UniqueConstraint("url", name="nodes_by_url"),
)

# Public rooms only.
rooms = Table(
    "rooms",
    metadata,
    Column("node_id", _Id, ForeignKey("nodes.id"), primary_key=True),
    Column("code", Text, primary_key=True),
    Column("appeal", Integer, nullable=False),
    Column("summary", LargeBinary, nullable=False),
    Index("rooms_by_appeal", "appeal"),
)
