"""The nodes and the database of a site on loopback, and the ways in which they fail."""

import asyncio
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing, contextmanager, suppress

import psutil

from tests.stores import free_port

_SERVER = sys.executable, "-c", "from tailchase_server.cli.server import main; main()"
# Everyone comes from one address here.
_FLAGS = "--max-connections-per-address=2000", "--max-rooms-per-address=2000", "--no-precompile"
_GAP_SECONDS = 2, 10
_DOWN_SECONDS = 0, 15


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


@contextmanager
def _frozen(pid):
    """With its children, as when a whole machine stalls."""
    parent = psutil.Process(pid)
    family = [parent, *parent.children(recursive=True)]
    _signal(family, signal.SIGSTOP)
    try:
        yield
    finally:
        _signal(family, signal.SIGCONT)


class Node:
    """A real server with the usual timings. Its log outlasts its processes."""

    def __init__(self, log, *flags):
        self.port, self.log = free_port(), log
        self._flags = *_FLAGS, *flags, f"--port={self.port}", "--drain-seconds=2"
        self._flags += (f"--public-url=ws://127.0.0.1:{self.port}",)
        self.faults = self.kill, self.terminate, self.freeze

    async def start(self):
        """Again and again, as a service manager would. It fails while the database is down."""
        while True:
            with self.log.open("a") as log:
                self.process = await asyncio.create_subprocess_exec(
                    *_SERVER, *self._flags, stdout=subprocess.PIPE, stderr=log
                )
            if await self.process.stdout.readline():
                return
            await self.process.wait()
            await asyncio.sleep(1)

    async def stop(self, number=signal.SIGKILL):
        with suppress(ProcessLookupError):
            self.process.send_signal(number)
        await self.process.wait()

    async def kill(self, seconds):
        await self.stop()
        await asyncio.sleep(seconds)
        await self.start()

    async def terminate(self, seconds):
        await self.stop(signal.SIGTERM)
        await asyncio.sleep(seconds)
        await self.start()

    async def freeze(self, seconds):
        with _frozen(self.process.pid):
            await asyncio.sleep(seconds)


class Postgres:
    def __init__(self, cluster):
        self._cluster, self.faults = cluster, (self.kill, self.freeze)

    async def kill(self, seconds):
        await asyncio.to_thread(self._cluster.stop, "immediate")
        await asyncio.sleep(seconds)
        await asyncio.to_thread(self._cluster.start)

    async def freeze(self, seconds):
        with _frozen(self._cluster.pid):
            await asyncio.sleep(seconds)


class Sqlite:
    def __init__(self, file):
        self._file, self.faults = file, (self.lock,)

    async def lock(self, seconds):
        with closing(sqlite3.connect(self._file, timeout=60, check_same_thread=False)) as db:
            await asyncio.to_thread(db.execute, "BEGIN EXCLUSIVE")
            await asyncio.sleep(seconds)


async def cause_faults(parts, count, rng):
    """They overlap, but each part has one at a time. Returns how many there were of each kind."""
    caused, troubled = Counter(), {}
    async with asyncio.TaskGroup() as group:
        while caused.total() < count:
            await asyncio.sleep(rng.uniform(*_GAP_SECONDS))
            if well := [one for one in parts if one not in troubled or troubled[one].done()]:
                fault = rng.choice((part := rng.choice(well)).faults)
                caused[f"{type(part).__name__} {fault.__name__}"] += 1
                troubled[part] = group.create_task(fault(rng.uniform(*_DOWN_SECONDS)))
    return caused
