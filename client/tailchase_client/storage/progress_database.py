"""The SQLite file that holds a player's progress: one table of JSON values, by kind and key."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tailchase_shared.errors import TailchaseError

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"TcPr")
_LOCK_SECONDS = 5
_DAMAGED = "is damaged. Restore it, or move it away to start afresh"


class ProgressError(TailchaseError):
    """Why the file cannot be used."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"Progress is not being saved: {path} {reason}.")


def read_values(path: Path, kind: str) -> tuple[dict[str, bytes], str | None]:
    """A kind's values by key, and the problem if any value in the file is damaged. It takes no
    write lock and creates nothing. Raises ProgressError."""
    with _plain_errors(path):
        if not path.exists():
            return {}, None
        with _transaction(path, "DEFERRED") as database:
            if _is_new(database):
                return {}, None
            _check(database, path)
            query = "SELECT key, CAST(value AS BLOB) FROM records WHERE kind = ?"
            problem = str(ProgressError(path, _DAMAGED)) if _has_damaged_value(database) else None
            return dict(database.execute(query, (kind,))), problem


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """Hold the write lock on a file that has no damage, and then commit. Raises ProgressError."""
    with _plain_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with _transaction(path, "IMMEDIATE") as database:
            if _is_new(database):
                _create(database)
            _check(database, path)
            if _has_damaged_value(database):
                raise ProgressError(path, _DAMAGED)
            yield database


def get_value(database: sqlite3.Connection, kind: str, key: str) -> bytes | None:
    query = "SELECT CAST(value AS BLOB) FROM records WHERE kind = ? AND key = ?"
    return next((value for (value,) in database.execute(query, (kind, key))), None)


def set_value(database: sqlite3.Connection, kind: str, key: str, value: bytes | None) -> None:
    """None removes it."""
    database.execute("DELETE FROM records WHERE kind = ? AND key = ?", (kind, key))
    if value is not None:
        database.execute("INSERT INTO records VALUES (?, ?, ?)", (kind, key, value.decode()))


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ProgressError(path, f"cannot be used ({error.strerror})") from None
    except sqlite3.OperationalError as error:
        raise ProgressError(path, f"cannot be used ({error})") from None
    except (sqlite3.Error, UnicodeDecodeError):
        raise ProgressError(path, _DAMAGED) from None


@contextmanager
def _transaction(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, _LOCK_SECONDS, isolation_level=None)) as database:
        # EXTRA also syncs the folder, without which a power cut could undo a commit.
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute(f"BEGIN {mode}")
        yield database
        database.commit()


def _pragma(database: sqlite3.Connection, name: str) -> object:
    return database.execute(f"PRAGMA {name}").fetchone()[0]


def _is_new(database: sqlite3.Connection) -> bool:
    return _pragma(database, "schema_version") == 0


def _create(database: sqlite3.Connection) -> None:
    database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {VERSION}")
    database.execute(
        "CREATE TABLE records (kind TEXT, key TEXT, value TEXT NOT NULL, "
        "PRIMARY KEY (kind, key)) WITHOUT ROWID"
    )


def _check(database: sqlite3.Connection, path: Path) -> None:
    is_ours = _pragma(database, "application_id") == _APPLICATION_ID
    if not is_ours or _pragma(database, "integrity_check") != "ok":
        raise ProgressError(path, _DAMAGED)
    if _pragma(database, "user_version") != VERSION:
        raise ProgressError(path, "is from a newer release. Upgrade Tailchase")


def _has_damaged_value(database: sqlite3.Connection) -> bool:
    """SQLite's own check does not look inside values."""
    return bool(database.execute("SELECT 1 FROM records WHERE NOT json_valid(value)").fetchall())
