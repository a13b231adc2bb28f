"""A class on one ladder, on loopback: `python -m bench.ladder measure`.

Thirty bots dial in from one address, by the code of `tailchase-arena connect`, to a server with the
default limits and terms. After ten minutes their order must agree with a full round robin's at a
rank correlation of 0.9, while 99% of the ticks in people's rooms are at most 10 ms late.
"""

import asyncio
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from statistics import correlation, fmean

import typer

from bench.crowd import Crowd
from bench.graded_bots import KINDS
from bench.load import LATENESS_TARGET, open_rooms
from bench.served import cpu, quantile, serving
from tailchase_server.arena.game import play_game
from tailchase_server.arena.schedule import round_robin
from tailchase_server.controllers.backend import InlineBackend
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.dial_in.local_bot import LocalBot
from tailchase_server.dial_in.session import stay_connected
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.files import HOME_VARIABLE
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.net.handshake import Login
from tailchase_shared.protocol.address import parse_address

CORRELATION_TARGET = 0.9
ROOMS, SEED = 5, 1000
# The shares of the time after which the order is compared.
CHECKS = (0.1, 0.2, 0.5, 1)
_QUIET_SECONDS = 20
_HEADINGS = "After|Games a bot|Mean margin|Failed moves|Rank correlation"

app = typer.Typer(add_completion=False, help=__doc__)


@app.command()
def connect(server: str, seconds: float = 600, bots: int = len(KINDS)):
    """Only connect the bots, to a ladder of your own. They all think in this one process."""

    async def play():
        async with BotFactory(WorkerPool(), InlineBackend) as factory, asyncio.timeout(seconds):
            address = parse_address(server)
            await asyncio.gather(
                *(
                    stay_connected(
                        Login(address, kind.name), LocalBot(kind, factory, lambda _: None)
                    )
                    for kind in KINDS[:bots]
                )
            )

    with suppress(TimeoutError):
        asyncio.run(play())


def points_of(fixture):
    seed, bots = fixture
    result = play_game(GameSettings(), [KINDS[bot] for bot in bots], seed)
    return [(bot, seat.points) for bot, seat in zip(bots, result.seats, strict=True)]


def round_robin_points(games):
    """Each bot's points in two halves of a round robin, which have different seeds."""
    halves = [[0.0] * len(KINDS) for _ in range(2)]
    schedule = round_robin(len(KINDS), games, SEED)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for (seed, _), game in zip(
            schedule, pool.map(points_of, schedule, chunksize=20), strict=True
        ):
            for bot, points in game:
                halves[seed % 2][bot] += points
    return halves


def spearman(first, second):
    def ranks(values):
        order = sorted(values)
        return [order.index(value) + (order.count(value) - 1) / 2 for value in values]

    return correlation(ranks(first), ranks(second))


def standings(server):
    """The bots' rows, in the order of KINDS, as a teacher's script would get them."""
    program = "from tailchase_server.cli.arena import main; main()"
    command = [sys.executable, "-c", program, "standings", "--server", server, "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def rows_of(process):
    rows = {row["name"]: row for row in json.loads(process.communicate()[0])}
    return [rows[kind.name] for kind in KINDS]


def report_lateness(when, server, run):
    """Print how the server fared while `run` ran, and return the 99th percentile."""
    before, used, began = server.lateness(), cpu(server.process), time.monotonic()
    run()
    late = {bound: count - before[bound] for bound, count in server.lateness().items()}
    busy = (cpu(server.process) - used) / (time.monotonic() - began)
    p50, p99 = (quantile(late, share) for share in (0.5, 0.99))
    print(
        f"{when}: {max(late.values()):,.0f} ticks, late p50 ≤ {1000 * p50:g} ms, "
        f"p99 ≤ {1000 * p99:g} ms; server CPU {busy:.0%}.",
        flush=True,
    )
    return p99


def run_ladder(seconds, flags):
    """The rows at each of CHECKS, and the 99th percentile of lateness."""
    with serving("--ladder", *flags, limits=()) as server, closing(Crowd(pinging=True)) as crowd:
        address, asked = f"127.0.0.1:{server.port}", []
        open_rooms(crowd, server.port, ROOMS)
        report_lateness("Before", server, lambda: crowd.run_for(_QUIET_SECONDS))

        def play():
            began = time.monotonic()
            for share in CHECKS:
                crowd.run_for(began + share * seconds - time.monotonic())
                asked.append(standings(address))

        spawn = multiprocessing.get_context("spawn")
        students = spawn.Process(target=connect, args=(address, seconds + 60))
        students.start()
        try:
            p99 = report_lateness("With the ladder", server, play)
            return [rows_of(process) for process in asked], p99
        finally:
            students.terminate()
            students.join()


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def measure(context: typer.Context, seconds: float = 600, games: int = 12):
    """Run the ladder, and then a round robin of this many games a pair. Other flags go to the
    server."""
    with tempfile.TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        checks, p99 = run_ladder(seconds, context.args)
    halves = round_robin_points(games)
    points = [sum(both) for both in zip(*halves, strict=True)]
    print(f"The round robin's two halves agree at {spearman(*halves):.3f}.")
    print(f"| {_HEADINGS.replace('|', ' | ')} |")
    for share, rows in zip(CHECKS, checks, strict=True):
        agreement = spearman([row["rating"] for row in rows], points)
        played = [row["games"] for row in rows]
        print(
            f"| {share * seconds:g} s | {min(played)} to {max(played)} "
            f"| {fmean(row['margin'] for row in rows):.0f} "
            f"| {sum(row['failed_moves'] for row in rows)} | {agreement:.3f} |"
        )
    if agreement < CORRELATION_TARGET or p99 > LATENESS_TARGET:
        raise SystemExit("Missed: the correlation must be 0.9, with p99 lateness within 10 ms.")


if __name__ == "__main__":
    app()
