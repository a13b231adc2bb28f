"""Reading and writing scores with a million stored matches.

python bench/leaderboard.py [EMPTY_POSTGRES_URL]
"""

import secrets
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tailchase_server.store.database import Database
from tailchase_server.store.filing import file_result
from tailchase_server.store.results import Entrant, MatchResult
from tailchase_server.store.standings import read_scores
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.rooms import RoomOptions

MATCHES, PEOPLE, GAMES, RUNS = 1_000_000, 100_000, 40, 200
# Every person has a high score in the first game, and this many have one in all of them.
REGULARS = 5000


def numbers(count):
    return f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})"


def fill(database):
    """In bulk, since a million transactions would take an hour. Row 1 of each table is real."""
    file_result(database, duel("ada"))
    person, spread = f"3 + mod(i, {PEOPLE - 1})", "mod(i * 7919, 601)"
    statements = [
        f"""{numbers(PEOPLE)} INSERT INTO players (bot, name_key, name, owner, mu, sigma, rating,
            rated_matches) SELECT false, 'p' || i, 'p' || i, (SELECT owner FROM players
            WHERE name = 'ada'), 25, 3, 700 + {spread}, 10 FROM n""",
        f"""{numbers(GAMES - 1)} INSERT INTO games (rules, width, height, speed, variant, scorers)
            SELECT 'race', 38, 18, i, '', {REGULARS} FROM n""",
        f"""{numbers(MATCHES - 1)} INSERT INTO matches (key, ended_at, game_id, counted,
            with_people) SELECT 'k' || (1000000 + i), i, 1 + mod(i, {GAMES}), true, true FROM n""",
        f"""INSERT INTO seats (match_id, seat, player_id, place, wins, score, quit, rating_change)
            SELECT i, seat, {person} + seat, 1 + seat, 3, 9, false, 5
            FROM (SELECT id AS i FROM matches WHERE id > 1) m,
            (SELECT 0 AS seat UNION SELECT 1) s""",
        f"""INSERT INTO bests (player_id, game_id, score, set_at, played_at)
            SELECT p.id, g.id, 1 + mod(p.id * 7919 + g.id, 601), p.id, g.id FROM players p, games g
            WHERE p.id > 2 AND (g.id = 1 OR p.id < {REGULARS})""",
    ]
    with database.writing() as db:
        for statement in statements:
            db.exec_driver_sql(statement)


def tidy(url):
    """What autovacuum would have done while so many matches came in."""
    import psycopg

    with psycopg.connect(url, autocommit=True) as db:
        db.execute("VACUUM ANALYZE")
        db.execute("CHECKPOINT")


def duel(name):
    entrants = Entrant(name, 1, b"owner", wins=3, score=9), Entrant("easy", 2, bot=True)
    options = RoomOptions(bots=("easy",))
    return MatchResult(secrets.token_hex(16), time.time(), options, entrants, rivals=("easy",))


def report(what, action):
    times, cpu = [], time.process_time()
    for run in range(RUNS):
        began = time.perf_counter()
        action(f"p{1 + run * 23}")
        times.append(1000 * (time.perf_counter() - began))
    p95 = statistics.quantiles(times, n=20)[-1]
    cpu = 1000 * (time.process_time() - cpu) / RUNS
    print(f"{what}: median {statistics.median(times):.1f} ms, p95 {p95:.1f}, own CPU {cpu:.1f}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "server.db")
        location = sys.argv[1] if sys.argv[1:] else file
        fill(Database(location))
        if location is not file:
            tidy(location)
        database, began = Database(location), time.perf_counter()
        with database.reading():
            print(f"Opening and checking: {time.perf_counter() - began:.2f} s")
        seen = read_scores(database, "p1", b"owner")
        print(f"An answer has {len(seen.tables)} tables and {len(encode(seen))} bytes")
        report("All scores", lambda name: read_scores(database, name, b"owner"))
        report("Storing a match", lambda name: file_result(database, duel(name)))
        if file.exists():
            print(f"File: {file.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
