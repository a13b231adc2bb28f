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

VERSION = "4"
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

# One row, which every write to the ladder's tables locks first.
ladder = Table(
    "ladder",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    # Whether new names may enter.
    Column("open", Boolean, nullable=False),
    # The lease: the process that took it last, its node's address, and the database's clock.
    Column("run", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("renewed_at", Double, nullable=False),
    # Counted here, so that the number of a deleted game is never given to another.
    Column("last_game", BigInteger, nullable=False),
    # The sum of the games' sizes.
    Column("stored_bytes", BigInteger, nullable=False),
)

# The one with the highest number is the present one.
ladder_seasons = Table(
    "ladder_seasons",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    # Its SeasonRules, in JSON. Null until a server has loaded it.
    Column("rules", Text),
)

ladder_entries = Table(
    "ladder_entries",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("mark", Boolean, nullable=False),
    # The season in which the host removed it. It stays in the standings of those before.
    Column("removed_in", Integer),
)

# Every name that an entry has had, so that its bot need not know of a renaming. `players` says who
# owns each.
ladder_names = Table(
    "ladder_names",
    metadata,
    Column("name_key", Text, primary_key=True),
    Column("entry_id", _Id, ForeignKey("ladder_entries.id"), nullable=False),
)

# These counts stay when the games are deleted.
ladder_versions = Table(
    "ladder_versions",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("season", Integer, ForeignKey("ladder_seasons.number"), nullable=False),
    Column("entry_id", _Id, ForeignKey("ladder_entries.id"), nullable=False),
    Column("number", Integer, nullable=False),
    Column("label", Text, nullable=False),
    Column("entered_at", Double, nullable=False),
    # Null until it has played.
    Column("rating", Double),
    Column("deviation", Double),
    Column("wins", BigInteger, nullable=False),
    Column("draws", BigInteger, nullable=False),
    Column("losses", BigInteger, nullable=False),
    Column("failed_moves", BigInteger, nullable=False),
    UniqueConstraint("season", "entry_id", "number", name="ladder_versions_by_entry"),
)

# All the games between two versions, from the side of the first, whose id is the lower.
ladder_meetings = Table(
    "ladder_meetings",
    metadata,
    Column("first", _Id, ForeignKey("ladder_versions.id"), primary_key=True),
    Column("second", _Id, ForeignKey("ladder_versions.id"), primary_key=True),
    Column("wins", BigInteger, nullable=False),
    Column("draws", BigInteger, nullable=False),
    Column("losses", BigInteger, nullable=False),
    Index("ladder_meetings_by_second", "second"),
)

ladder_games = Table(
    "ladder_games",
    metadata,
    Column("id", _Id, primary_key=True, autoincrement=False),
    Column("ended_at", Double, nullable=False),
    # A seat, or null for a draw.
    Column("winner", Integer),
    Column("ending", Text, nullable=False),
    Column("ticks", Integer, nullable=False),
    # What it counts for against the cap on storage, in bytes.
    Column("size", Integer, nullable=False),
    Column("replay", LargeBinary, nullable=False),
)

ladder_seats = Table(
    "ladder_seats",
    metadata,
    Column("game_id", _Id, ForeignKey("ladder_games.id", ondelete="CASCADE"), primary_key=True),
    Column("seat", Integer, primary_key=True),
    Column("version_id", _Id, ForeignKey("ladder_versions.id"), nullable=False),
    # The version's, repeated for the index.
    Column("season", Integer, nullable=False),
    Column("entry_id", _Id, nullable=False),
    # After the game.
    Column("rating", Integer, nullable=False),
    Column("failed_moves", Integer, nullable=False),
    Index("ladder_seats_by_entry", "season", "entry_id", "game_id"),
)

# The last batch of games that was stored from each process.
ladder_runs = Table(
    "ladder_runs",
    metadata,
    Column("run", Text, primary_key=True),
    Column("batch", BigInteger, nullable=False),
)

# Each room's last checkpoint, whose fields `room_messages.py` explains. A room that has closed
# keeps its row until that expires, so that a late checkpoint cannot bring it back.
saved_rooms = Table(
    "saved_rooms",
    metadata,
    Column("id", Text, primary_key=True),
    Column("code", Text, nullable=False),
    Column("run", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("serial", BigInteger, nullable=False),
    # When its process last had it, by the database's clock.
    Column("kept_at", Double, nullable=False),
    Column("released", Boolean, nullable=False),
    Column("pinned", Boolean, nullable=False),
    Column("awaits_players", Boolean, nullable=False),
    Column("match", Text, nullable=False),
    Column("players", Text, nullable=False),
    Column("format", Integer, nullable=False),
    Column("state", LargeBinary),
    Index("saved_rooms_by_code", "code"),
)
