"""A player's progress, in one SQLite file of JSON records. Each feature has its own kind of record.

Stored records must open in every later release, so a new field needs a default. An older release
drops such a field when it changes the record. Where that would matter, raise VERSION.
"""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from tailchase_shared.errors import TailchaseError
from tailchase_shared.files import data_folder

Record = TypeVar("Record")

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"TcPr")
_LOCK_SECONDS = 5
_DAMAGED = "is damaged. Restore it, or delete it to start afresh"
# One thread keeps reads and writes in order, and Python finishes its work before it exits.
_THREAD = ThreadPoolExecutor(1, "progress")


class ProgressError(TailchaseError):
    """Why the file cannot be used."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"Progress is not being saved: {path} {reason}.")


def progress_file() -> Path:
    return data_folder() / "progress.db"


class Records(Generic[Record]):
    """The records of one kind, by key. No method raises, or makes the event loop wait for the disk.

    A change survives a crash once it is written, and two clients lose none of each other's. A file
    that is damaged or from a newer release is never written to. `report` is then told why, and
    changes last as long as this object.
    """

    def __init__(self, kind: str, record_type: type[Record], report: Callable[[str], None]) -> None:
        self.current: dict[str, Record] = {}
        self._kind, self._report, self._path = kind, report, progress_file()
        self._decoder = msgspec.json.Decoder(record_type)
        self._changes = 0

    async def load(self) -> None:
        """Bring `current` up to date with the file."""
        changes = self._changes
        try:
            stored = await asyncio.wrap_future(_THREAD.submit(self._read))
        except ProgressError as error:
            self._report(str(error))
            return
        if changes == self._changes:
            self.current = stored
        else:
            await self.load()

    def update(
        self, key: str, change: Callable[[Record | None], Record | None]
    ) -> asyncio.Future[str | None]:
        """Change a record in `current` now, and in the file soon. None stands for no record.

        `change` is called again in another thread with what the file holds by then, so it must have
        no side effects. The result is the problem, if any. The write goes ahead whether that is
        awaited, ignored or cancelled.
        """
        self._changes += 1
        if (record := change(self.current.get(key))) is None:
            self.current.pop(key, None)
        else:
            self.current[key] = record
        written = asyncio.wrap_future(_THREAD.submit(self._write, key, change))
        written.add_done_callback(self._report_failure)
        return asyncio.shield(written)

    def _report_failure(self, written: asyncio.Future[str | None]) -> None:
        if problem := written.result():
            self._report(problem)

    def _read(self) -> dict[str, Record]:
        with _transaction(self._path) as database:
            return self._select(database)

    def _write(self, key: str, change: Callable[[Record | None], Record | None]) -> str | None:
        try:
            with _transaction(self._path) as database:
                record = change(self._select(database).get(key))
                row = self._kind, key
                database.execute("DELETE FROM records WHERE kind = ? AND key = ?", row)
                if record is not None:
                    value = msgspec.json.encode(record).decode()
                    database.execute("INSERT INTO records VALUES (?, ?, ?)", (*row, value))
        except ProgressError as error:
            return str(error)
        return None

    def _select(self, database: sqlite3.Connection) -> dict[str, Record]:
        rows = database.execute("SELECT key, value FROM records WHERE kind = ?", (self._kind,))
        try:
            return {key: self._decoder.decode(value) for key, value in rows}
        except (ValueError, TypeError, RecursionError):
            raise ProgressError(self._path, _DAMAGED) from None


@contextmanager
def _transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """Hold the write lock on a file that has been checked. Raises ProgressError."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, _LOCK_SECONDS, isolation_level=None)) as database:
            # EXTRA also syncs the folder, without which a power cut could undo a commit.
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE")
            _prepare(database, path)
            yield database
            database.commit()
    except OSError as error:
        raise ProgressError(path, f"cannot be used ({error.strerror})") from None
    except sqlite3.OperationalError as error:
        raise ProgressError(path, f"cannot be used ({error})") from None
    except (sqlite3.Error, UnicodeDecodeError):
        raise ProgressError(path, _DAMAGED) from None


def _prepare(database: sqlite3.Connection, path: Path) -> None:
    def pragma(name: str) -> object:
        return database.execute(f"PRAGMA {name}").fetchone()[0]

    if pragma("schema_version") == 0:
        database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {VERSION}")
        database.execute(
            "CREATE TABLE records (kind TEXT, key TEXT, value TEXT NOT NULL, "
            "PRIMARY KEY (kind, key)) WITHOUT ROWID"
        )
    if pragma("application_id") != _APPLICATION_ID or pragma("integrity_check") != "ok":
        raise ProgressError(path, _DAMAGED)
    if pragma("user_version") != VERSION:
        raise ProgressError(path, "is from a newer release. Upgrade Tailchase")
