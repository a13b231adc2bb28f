"""How much room the ladder's games take against their cap, and how long storing them takes.

python bench/ladder_storage.py [EMPTY_POSTGRES_URL]
"""

import random
import statistics
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import sqlalchemy as sa

from tailchase_server.store.database import Database
from tailchase_server.store.ladder import entries, games, lease, reading
from tailchase_server.store.ladder_messages import (
    Batch,
    Enter,
    Lease,
    PlayedGame,
    RenewLease,
    Side,
    Skill,
)
from tailchase_shared.protocol.ladder import AskHistory

BOTS = 30
CAP = 10_000_000
GAMES_PER_BATCH = 30
# The games that are stored come to this many times the cap.
TURNOVER = 2
REPLAY_BYTES = range(500, 3000)
RUN = "bench"


def random_game(rng: random.Random, versions: list[int]) -> PlayedGame:
    first, second = (Side(version, Skill(1000, 50)) for version in rng.sample(versions, 2))
    replay = rng.randbytes(rng.choice(REPLAY_BYTES))
    return PlayedGame(1, time.time(), (first, second), rng.randrange(2), "hit a wall", 200, replay)


def bytes_taken(database: Database, location: Path | str) -> int:
    if isinstance(location, Path):
        return location.stat().st_size
    with database.reading() as db:
        return int(db.scalar(sa.select(sa.func.pg_database_size(sa.func.current_database()))) or 0)


def measure(location: Path | str) -> None:
    database, rng = Database(location), random.Random(0)
    lease.renew(database, RenewLease(Lease(RUN, "")))
    entered = (Enter(RUN, f"bot {n}", bytes([n]), "v1") for n in range(BOTS))
    versions = [entries.enter(database, request).versions[-1].id for request in entered]
    empty, sent, storing, looking = bytes_taken(database, location), 0, [], []
    for number in count(1):
        batch = tuple(random_game(rng, versions) for _ in range(GAMES_PER_BATCH))
        start = time.perf_counter()
        games.file_games(database, Batch(RUN, number, batch, CAP))
        stored = time.perf_counter()
        reading.read_history(database, AskHistory("bot 0"))
        storing.append(stored - start)
        looking.append(time.perf_counter() - stored)
        if (sent := sent + sum(len(game.replay) for game in batch)) > TURNOVER * CAP:
            break
    grown = bytes_taken(database, location) - empty
    print(f"{number * GAMES_PER_BATCH:,} games left it {grown / CAP:.0%} of the cap larger.")
    for what, seconds in (("Storing a batch", storing), ("Reading a history", looking)):
        median, high = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
        print(f"{what}: median {1000 * median:.0f} ms, 95th percentile {1000 * high:.0f} ms")
    database.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(sys.argv[1] if len(sys.argv) > 1 else Path(folder, "server.db"))
