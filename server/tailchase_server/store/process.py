"""The process that does a server's database work. It ends when its input does."""

import hashlib
import logging
import os
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

import msgspec
import sqlalchemy as sa

from tailchase_server.store import directory, schema, standings
from tailchase_server.store import messages as r
from tailchase_server.store.database import Database, RejectedError
from tailchase_server.store.filing import file_result
from tailchase_server.store.results import MatchResult, Receipt, StoreError
from tailchase_server.store.spool import Spool, spool_beside
from tailchase_shared.errors import SettingsError
from tailchase_shared.process import Parent
from tailchase_shared.protocol.codec import encode

_SWEEP_SECONDS = 2.0
# A longer backlog does not hold up the server's start.
_FILED_ON_OPENING = 50


class StoreProcess:
    """Answers the server's requests from the database. Threads may share it."""

    def __init__(self, setup: r.Setup) -> None:
        self._setup = setup

    @cached_property
    def _database(self) -> Database:
        return Database(self._setup.url or Path(self._setup.file))

    @cached_property
    def _private_key(self) -> bytes:
        with self._database.reading() as db:
            return bytes(db.execute(sa.select(schema.site.c.private_key)).scalar_one())

    @cached_property
    def _spool(self) -> Spool:
        file = Path(self._setup.file)
        if not self._setup.url:
            return spool_beside(file)
        # Named after the site and not its URL, which may be another when the database returns.
        site = hashlib.sha256(b"spool" + self._private_key).hexdigest()[:12]
        return spool_beside(file.with_name(f"site-{site}"))

    def answer(self, request: r.Request) -> object:
        """Raises StoreError."""
        match request:
            case r.Open():
                return self._open(request.public_url)
            case r.File():
                return self._file(request.result)
            case r.ReadScores():
                return encode(standings.read_scores(self._database, request.name, request.identity))
            case r.CheckName():
                return standings.name_is_taken(self._database, request.name, request.identity)
            case r.Heartbeat():
                return directory.heartbeat(self._database, request)
            case r.Retire():
                directory.retire(self._database, request)
                return None

    def sweep(self, limit: int | None = None) -> None:
        """File the results that wait on disk. Raises StoreError."""
        for result in islice(self._spool.waiting(), limit):
            # Rules that this release lacks raise SettingsError, and wait for one that has them.
            with suppress(RejectedError, SettingsError):
                self._file(result)

    def _open(self, public_url: str) -> r.Opened:
        key = self._private_key
        self.sweep(_FILED_ON_OPENING)
        node = directory.enrol(self._database, public_url) if public_url else None
        return r.Opened(self._database.name, str(self._spool.folder), key, node)

    def _file(self, result: MatchResult) -> list[Receipt]:
        try:
            receipts = file_result(self._database, result)
        except RejectedError:
            self._spool.set_aside(result)
            raise
        self._spool.remove(result)
        return receipts


def _keep_sweeping(store: StoreProcess) -> None:
    while True:
        time.sleep(_SWEEP_SECONDS)
        try:
            store.sweep()
        except StoreError:
            continue
        except Exception:
            logging.exception("Filing the waiting results failed.")


def _reply(store: StoreProcess, number: int, request: r.Request, parent: Parent) -> None:
    try:
        reply = r.Reply(number, msgspec.msgpack.encode(store.answer(request)))
    except StoreError as error:
        reply = r.Reply(number, problem=str(error))
    except Exception as error:
        # Its text could quote the URL.
        reply = r.Reply(number, problem=f"The store failed with {type(error).__name__}.")
    parent.send(reply)


def main() -> None:
    parent = Parent()
    lanes: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
    if setup := next(parent.messages(r.Setup), None):
        store = StoreProcess(setup)
        threading.Thread(target=_keep_sweeping, args=[store], daemon=True).start()
        for number, request in parent.messages(tuple[int, r.Request]):
            lanes[r.lane(request)].submit(_reply, store, number, request, parent)
    # A thread may be waiting for a database that is gone. What it was filing is still on disk.
    os._exit(0)


if __name__ == "__main__":
    main()
