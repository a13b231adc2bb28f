"""Results, databases and whole server processes for tests of the store."""

import asyncio
import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command

from tailchase_server.store import migrations, schema
from tailchase_server.store.results import Entrant, MatchResult
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tests.wire import BRISK, PATIENCE

POSTGRES_VARIABLE = "TEST_POSTGRES_URL"
ADA, BOB = b"ada's own secret", b"bob's own secret"
# Nobody dies, so after one tick the round is drawn, and after five rounds the match.
DRAWN = GameSettings(rules="race", wrap=True, width=100, height=100, max_ticks=1)
# Food on every free cell: a snake that goes straight on scores at each step.
FEAST = GameSettings(width=8, height=8, food=100)

BRISK_SERVER = f"""
from tailchase_server.cli import hosting, server
from tailchase_server.room.policy import RoomPolicy
hosting.RoomPolicy = lambda: RoomPolicy(**{BRISK!r})
server.main()
"""


def person(name, place=1, **fields):
    return Entrant(name, place, **{"identity": name.encode(), **fields})


def bot(name, place=1):
    return Entrant(name, place, bot=True)


def result(*entrants, options=None, **fields):
    bots = tuple(one.name for one in entrants if one.bot)
    people = len(entrants) - len(bots)
    options = options or RoomOptions(people=people, bots=bots)
    fields = {"rivals": bots if people == 1 else None, "ended_at": time.time(), **fields}
    return MatchResult(secrets.token_hex(16), options=options, entrants=entrants, **fields)


def older_database(location, version):
    """Create a database with an earlier schema, in which ada owns her name."""
    if isinstance(location, Path):
        location.parent.mkdir()
    engine = sa.create_engine(f"sqlite:///{location}" if isinstance(location, Path) else location)
    with engine.begin() as db:
        config = migrations._config()
        config.attributes["connection"] = db
        command.upgrade(config, version)
        ada = {"bot": False, "name_key": "ada", "name": "ada", "owner": b"ada", "rated_matches": 3}
        db.execute(schema.players.insert(), ada)
    engine.dispose()


async def scores(client):
    await client.send(m.AskScores())
    return await client.next(m.Scores)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def postgres_url():
    url = os.environ.get(POSTGRES_VARIABLE)
    if not url:
        pytest.skip(f"needs PostgreSQL: set {POSTGRES_VARIABLE}, or use .ci/run")
    return url


def on_postgres(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def new_postgres_database(encoding="UTF8"):
    url, name = postgres_url(), f"test_{secrets.token_hex(6)}"
    on_postgres(url, f"CREATE DATABASE {name} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0")
    try:
        yield f"{url.rpartition('/')[0]}/{name}"
    finally:
        on_postgres(url, f"DROP DATABASE {name} WITH (FORCE)")


def query(location, statement):
    """The rows from an SQLite file, or from PostgreSQL at a URL."""
    if not isinstance(location, Path):
        return on_postgres(location, statement)
    with closing(sqlite3.connect(location, timeout=PATIENCE)) as connection, connection:
        return connection.execute(statement).fetchall()


class Cluster:
    """A PostgreSQL of the test's own, from the programs of the shared one, that it may stop."""

    def __init__(self):
        query = "SELECT setting FROM pg_config WHERE name = 'BINDIR'"
        self._programs = Path(on_postgres(postgres_url(), query)[0][0])
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        self._folder, self._port = tempfile.mkdtemp(), free_port()
        self.url = f"postgresql://tailchase@127.0.0.1:{self._port}/postgres"

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=tailchase")
        self.start()
        return self

    def __exit__(self, *exception):
        if Path(self._folder, "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self._folder)

    @property
    def pid(self):
        return int(Path(self._folder, "postmaster.pid").read_text().split()[0])

    def start(self):
        settings = f"-p {self._port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "--log", f"{self._folder}/log", "--options", settings)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--mode", mode)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder, *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)


class Node:
    """`tailchase-server` in a process of its own, with short countdowns."""

    def __init__(self, *flags, public=True):
        self.port = free_port()
        self.url = f"ws://127.0.0.1:{self.port}"
        self._flags = ["--port", str(self.port), "--drain-seconds", "0", *map(str, flags)]
        self._flags += ["--public-url", self.url] if public else []

    async def __aenter__(self):
        self.process = await asyncio.create_subprocess_exec(
            sys.executable, "-c", BRISK_SERVER, *self._flags, stdout=subprocess.PIPE
        )
        assert b"serving" in await asyncio.wait_for(self.process.stdout.readline(), PATIENCE)
        return self

    async def __aexit__(self, *exception):
        await self.kill()

    async def stop(self):
        self.process.terminate()
        assert await self.process.wait() == 0

    async def start_again(self):
        await self.__aenter__()

    async def kill(self):
        if self.process.returncode is None:
            self.process.kill()
        await self.process.wait()
