"""The load that nodes and rooms put on PostgreSQL, which must run on this machine.

python bench/site_load.py EMPTY_POSTGRES_URL

First a real node, idle and then full of duels. Then single beats and results against a directory
the size of a site with 100,000 players, since each heartbeat reads every node.
"""

import asyncio
import secrets
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import psycopg
from msgspec.structs import replace
from websockets.asyncio.client import connect

from tailchase_server.store import directory
from tailchase_server.store.database import Database
from tailchase_server.store.filing import file_result
from tailchase_server.store.messages import Heartbeat, Status
from tailchase_server.store.results import Entrant, MatchResult
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.rooms import Phase, RoomOptions, RoomSummary

ROOMS, IDLE_SECONDS = 100, 20
# Five drawn rounds of 10 s, with their countdowns and pauses.
DUEL = RoomOptions(GameSettings("race", 100, 100, max_ticks=80, wrap=True), people=2)
MATCH_SECONDS = 70
SITE_NODES, ROOMS_PER_NODE, REPEATS = 167, 300, 300


class Meter:
    def __init__(self, url):
        self._db = psycopg.connect(url, autocommit=True)
        self._server = psutil.Process(self._db.info.backend_pid).parent()

    def read(self):
        processes = [self._server, *self._server.children()]
        cpu = sum(sum(process.cpu_times()[:4]) for process in processes)
        query = """SELECT pg_current_wal_lsn() - '0/0',
            pg_snapshot_xmax(pg_current_snapshot())::text::bigint"""
        return [cpu * 1000, *map(float, self._db.execute(query).fetchone())]

    @contextmanager
    def over(self, what, units):
        before = self.read()
        yield
        cpu, wal, commits = ((b - a) / units for a, b in zip(before, self.read(), strict=True))
        print(f"{what}: {cpu:.2f} ms CPU, {commits:.2f} commits, {wal:.0f} B of WAL")


async def player(url, name, request, code):
    async with connect(url, proxy=None) as line:
        await line.send(encode(m.Hello(m.PROTOCOL_VERSION, name, secret=secrets.token_bytes(16))))
        await line.send(encode(request))
        async for frame in line:
            message = decode_from_server(frame)
            if isinstance(message, m.Joined) and code is not None:
                code.set_result(message.code)
            elif isinstance(message, m.BoardState):
                # Only those who steer are rated.
                await line.send(encode(m.Turn(Direction.RIGHT)))
            elif isinstance(message, m.Result):
                assert message.rating is not None, message
                await line.send(encode(m.Ready()))


async def duel(url, number):
    await asyncio.sleep(number * MATCH_SECONDS / ROOMS)
    code = asyncio.get_running_loop().create_future()
    async with asyncio.TaskGroup() as players:
        players.create_task(player(url, f"a{number}", m.Create(DUEL), code))
        players.create_task(player(url, f"b{number}", m.Join(await code), None))


async def play(url, meter):
    with meter.over("An idle node, each second", IDLE_SECONDS):
        await asyncio.sleep(IDLE_SECONDS)
    async with asyncio.TaskGroup() as group:
        duels = [group.create_task(duel(url, number)) for number in range(ROOMS)]
        await asyncio.sleep(MATCH_SECONDS + 2)
        with meter.over(f"A node with {ROOMS} duels, each second", MATCH_SECONDS):
            await asyncio.sleep(MATCH_SECONDS)
        for task in duels:
            task.cancel()


def real_node(database_url, meter):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    url, program = f"ws://127.0.0.1:{port}", Path(sysconfig.get_path("scripts"), "tailchase-server")
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "--port", str(port), "--public-url", url, "--database", database_url]
        command += ["--data-dir", folder, "--log-level", "warning"]
        command += ["--max-connections-per-address", "999", "--max-rooms-per-address", "999"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as node:
            try:
                node.stdout.readline()
                asyncio.run(play(url, meter))
            finally:
                node.kill()


def large_site(url, meter):
    database, status = Database(url), Status(3 * ROOMS_PER_NODE, ROOMS_PER_NODE, True)
    room = RoomSummary("", "race", 38, 18, 8, Phase.PLAYING, ("ada", "bob"), 2, 0, 0, False)
    rooms = tuple(replace(room, code=f"R{number}") for number in range(ROOMS_PER_NODE))
    nodes = [directory.enrol(database, f"ws://node{number}:1") for number in range(SITE_NODES)]
    for node in nodes:
        directory.heartbeat(database, Heartbeat(node, "run", status, rooms, whole=True, first=True))
    with database.writing() as db:
        db.exec_driver_sql("ANALYZE")
    # A duel changes phase three times in a round of 14 s.
    changed = ROOMS_PER_NODE * 3 // 14
    for what, count in (("no room", 0), (f"{changed} rooms", changed)):
        with meter.over(
            f"A heartbeat among {SITE_NODES} nodes, with {what} changed", 2 * SITE_NODES
        ):
            for node in 2 * nodes:
                directory.heartbeat(database, Heartbeat(node, "run", status, rooms[:count]))
    began = time.perf_counter()
    with meter.over("A result", REPEATS):
        for number in range(REPEATS):
            entrants = Entrant(f"a{number % 99}", 1, b"a", score=9), Entrant("easy", 2, bot=True)
            key, options = secrets.token_hex(16), RoomOptions(bots=("easy",))
            file_result(database, MatchResult(key, time.time(), options, entrants, True, ("easy",)))
    print(f"Results a second, one after another: {REPEATS / (time.perf_counter() - began):.0f}")


if __name__ == "__main__":
    for measure in (real_node, large_site):
        measure(sys.argv[1], Meter(sys.argv[1]))
