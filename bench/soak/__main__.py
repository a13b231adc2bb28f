"""`.ci/postgres python -m bench.soak`, or `python -m bench.soak --sqlite`.

It fails if a match is unaccounted for, a result is lost or counted twice, a room ticks on two
nodes, or a node logs an exception. docs/benchmarks.md defines each figure.
"""

import asyncio
import hashlib
import statistics
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from random import Random
from typing import Annotated
from unittest import mock

import typer

from bench.soak.faults import Node, Postgres, Sqlite, cause_faults
from bench.soak.players import VOID, Pair
from tailchase_shared.net import handshake
from tests.stores import Cluster, query
from tests.wire import until

NODES = 3
_SETTLE_SECONDS = 180
_WRONG = (
    "matches unaccounted for",
    "rooms lost",
    "results lost",
    "results counted twice",
    "ticks on a second node",
    "exceptions",
)
_STORED = """SELECT name, count(*), count(rating_change), max(rated_matches)
FROM seats JOIN players ON players.id = player_id GROUP BY name"""


def account(pairs, location):
    """Hold what each pair saw against the database. Returns the counts, by what they mean."""
    stored = {name: counts for name, *counts in query(location, _STORED)}
    counts = Counter()
    for pair in pairs:
        rows, rated_rows, rated = stored.get(pair.names[0], (0, 0, 0))
        untold = [one for one in pair.matches if not (one.told and one.told.saved)]
        saved = len(pair.matches) - len(untold)
        playable = saved + sum(one.excuse != VOID for one in untold)
        unseen = max(0, min(rows, playable) - saved)
        counts["matches begun"] += len(pair.matches)
        counts["  stored, and the player was told"] += min(saved, rows)
        counts["  stored, but the player was not told"] += unseen
        # A row does not say which match it is, so the rows are set against those with no excuse.
        for match in sorted(untold, key=lambda one: bool(one.excuse))[unseen:]:
            counts[f"  {match.excuse}" if match.excuse else "matches unaccounted for"] += 1
        counts["results lost"] += max(0, saved - rows)
        counts["results counted twice"] += max(0, rows - playable) + abs(rated - rated_rows)
        counts.update(pair.events)
    # So that a zero is printed too.
    counts.update(dict.fromkeys(_WRONG, 0))
    return counts


async def settle(pairs, folder):
    """Let the matches end, and their results leave the disk."""
    for pair in pairs:
        pair.stopping = True
    with suppress(TimeoutError):
        async with asyncio.timeout(_SETTLE_SECONDS):
            quiet = 0
            while quiet < 5:
                await asyncio.sleep(1)
                done = all(pair.is_done for pair in pairs) and not any(folder.rglob("*.json"))
                quiet = quiet + 1 if done else 0


async def soak(faults, rooms, seed, folder, *, sqlite):
    rng = Random(seed)
    async with AsyncExitStack() as stack:
        if sqlite:
            location = folder / "server.db"
            database, flags = Sqlite(location), [[f"--data-dir={folder}"]] * NODES
        else:
            cluster = stack.enter_context(Cluster())
            location, database = cluster.url, Postgres(cluster)
            flags = [
                [f"--data-dir={folder / str(n)}", f"--database={location}"] for n in range(NODES)
            ]
        nodes = [Node(folder / f"{number}.log", *own) for number, own in enumerate(flags)]
        for node in nodes:
            await node.start()
            stack.push_async_callback(node.stop)
        ports = [node.port for node in nodes]
        pairs = [Pair(number, ports, Random(rng.random())) for number in range(rooms)]
        async with asyncio.TaskGroup() as group:
            playing = [group.create_task(pair.play()) for pair in pairs]
            # A room that the database has never heard of can truly be lost.
            await until(lambda: all(pair.has_ticked for pair in pairs))
            caused = await cause_faults([*nodes, database], faults, rng)
            await settle(pairs, folder)
            counts = account(pairs, location)
            for task in playing:
                task.cancel()
    logs = "".join(node.log.read_text() for node in nodes)
    counts["rooms taken up at their tick"] = logs.count("taken up.")
    counts["rooms taken up from a checkpoint"] = logs.count("taken up from")
    counts["rooms that a node found taken"] = logs.count("taken up by another")
    counts["exceptions"] = logs.count("Traceback")
    return caused, counts, [seconds for pair in pairs for seconds in pair.breaks]


def main(
    faults: int = 100,
    rooms: int = 60,
    seed: Annotated[int, typer.Option(help="It decides the faults, but not what they meet.")] = 1,
    sqlite: Annotated[bool, typer.Option("--sqlite", help="The nodes share a file.")] = False,
    keep: Annotated[Path | None, typer.Option(help="An empty folder for the logs.")] = None,
):
    began = time.monotonic()
    # A computer has one identity, and each of these players needs their own.
    secret = mock.patch.object(
        handshake, "_secret", lambda login: hashlib.sha256(login.name.encode()).digest()
    )
    with secret, tempfile.TemporaryDirectory() as folder:
        run = soak(faults, rooms, seed, keep or Path(folder), sqlite=sqlite)
        caused, counts, breaks = asyncio.run(run)
    print(f"{caused.total()} faults in {(time.monotonic() - began) / 60:.0f} min")
    for what, count in (*sorted(caused.items()), *counts.items()):
        print(f"{what:42}{count:>7,}")
    tenths = statistics.quantiles(breaks, n=10)
    print(
        f"From a lost connection to the next tick, in {len(breaks):,} cases: "
        f"median {tenths[4]:.1f} s, 90% within {tenths[8]:.1f} s, longest {max(breaks):.1f} s"
    )
    if failed := [what for what in _WRONG if counts[what]]:
        raise SystemExit(f"There were {' and '.join(failed)}.")


if __name__ == "__main__":
    typer.run(main)
