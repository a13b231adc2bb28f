"""How much room the ladder's games take, against the cap on their storage.

python bench/ladder_storage.py [EMPTY_POSTGRES_URL]
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from tailchase_server.store.database import Database
from tailchase_server.store.ladder import entries, games, lease
from tailchase_server.store.ladder_messages import (
    Batch,
    Enter,
    Lease,
    PlayedGame,
    RenewLease,
    Side,
    Skill,
)

BOTS, CAP, RUN = 30, 10_000_000, "bench"
REPLAY_BYTES = range(500, 3000)
# A batch is about 2% of the cap, so the cap is filled three times over.
BATCHES, GAMES_PER_BATCH = 150, 75
# Autovacuum's default threshold is a fifth of a table. This run is too short to wait for it.
BATCHES_PER_VACUUM = 10


def random_game(rng, versions):
    first, second = (Side(version, Skill(1000, 50)) for version in rng.sample(versions, 2))
    replay = rng.randbytes(rng.choice(REPLAY_BYTES))
    return PlayedGame(time.time(), (first, second), rng.randrange(2), "hit a wall", 200, replay)


def on_postgres(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def bytes_taken(location):
    if isinstance(location, Path):
        return location.stat().st_size
    return on_postgres(location, "SELECT pg_database_size(current_database())")


def measure(location):
    database, rng = Database(location), random.Random(0)
    lease.renew(database, RenewLease(Lease(RUN, "")))
    entered = (Enter(RUN, f"bot {n}", bytes([n]), "v1") for n in range(BOTS))
    versions = [entries.enter(database, request).versions[-1].id for request in entered]
    empty = bytes_taken(location)
    for number in range(1, BATCHES + 1):
        batch = tuple(random_game(rng, versions) for _ in range(GAMES_PER_BATCH))
        games.file_games(database, Batch(RUN, number, batch, CAP))
        if isinstance(location, str) and number % BATCHES_PER_VACUUM == 0:
            on_postgres(location, "VACUUM ladder_games, ladder_seats")
    grown = bytes_taken(location) - empty
    print(
        f"After {BATCHES * GAMES_PER_BATCH:,} games it has grown by {grown / CAP:.0%} of the cap."
    )
    database.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(sys.argv[1] if sys.argv[1:] else Path(folder, "server.db"))
