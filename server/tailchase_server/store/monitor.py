"""Whether results can be stored, as the log, the metrics and /healthz tell it."""

import asyncio
import logging
from contextlib import suppress
from pathlib import Path
from typing import Self

from tailchase_server import metrics
from tailchase_server.store.client import StoreClient
from tailchase_server.store.messages import CheckWriting
from tailchase_server.store.results import StoreError
from tailchase_server.store.spool import BatchSpool, Spool

log = logging.getLogger(__name__)

CHECK_SECONDS = 2.0
_PATIENCE_SECONDS = 5.0
# By whether the database, and the spool, take writes.
_CONSEQUENCES = {
    (False, True): "Matches go on, and their results wait on disk.",
    (True, False): "Results are stored, but would be lost if the database failed too.",
    (False, False): "Matches go on, but their results are lost.",
}


class StorageMonitor:
    """Tries a write to the database and to the spool every few seconds, inside `async with`.

    It goes by writes because a full or read-only disk can still be read.
    """

    def __init__(self, store: StoreClient, spool: Spool) -> None:
        self._store, self._spool = store, spool
        self._files: set[Path] = set()
        # Since all was last well.
        self._warnings: set[str] = set()
        # Anyone may read these, so they name no path or host.
        self.problems: list[str] = []

    async def __aenter__(self) -> Self:
        """Raises StoreError unless both take writes."""
        if problem := await self._spool_problem() or await self._database_problem(None):
            raise StoreError(problem)
        self._publish(database_up=True, spool_up=True, waiting=0)
        self._task = asyncio.create_task(self._keep_checking())
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._task.cancel()

    async def _keep_checking(self) -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            database = await self._database_problem(_PATIENCE_SECONDS)
            spool = await self._spool_problem()
            self._publish(not database, not spool, await self._count_waiting())
            self._log(database, spool)

    async def _database_problem(self, patience: float | None) -> str:
        try:
            await self._store.ask(CheckWriting(), type(None), patience)
        except StoreError as error:
            return str(error)
        return ""

    async def _spool_problem(self) -> str:
        try:
            await asyncio.to_thread(self._spool.check_writing)
        except OSError as error:
            return f"Cannot write to {self._spool.folder}: {error.strerror}."
        return ""

    async def _count_waiting(self) -> int:
        """Every match passes through the spool, so only one that is seen twice is waiting. The
        ladder's games are there only if they wait."""
        earlier, games = self._files, 0
        with suppress(OSError):
            self._files = set(await asyncio.to_thread(self._spool.files))
            games = await asyncio.to_thread(BatchSpool(self._spool).count_games)
        return len(earlier & self._files) + games

    def _publish(self, database_up: bool, spool_up: bool, waiting: int) -> None:
        metrics.DATABASE_UP.set(database_up)
        metrics.SPOOL_UP.set(spool_up)
        metrics.RESULTS_WAITING.set(waiting)
        findings = {
            "database: down": not database_up,
            "data folder: not writable": not spool_up,
            f"results waiting: {waiting}": waiting > 0,
        }
        self.problems = [problem for problem, found in findings.items() if found]

    def _log(self, database: str, spool: str) -> None:
        """Each problem once an outage, and not once a check."""
        if database or spool:
            consequence = _CONSEQUENCES[not database, not spool]
            warning = " ".join(filter(None, (database, spool, consequence)))
            if warning not in self._warnings:
                self._warnings.add(warning)
                log.warning("%s", warning)
        elif self._warnings:
            self._warnings.clear()
            log.info("The database and the data folder take writes again.")
