"""Results on disk, one a file, from the end of their match until the database has them.

Several processes may share a folder and file the same result: the database takes it once.
"""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from tailchase_server.store.results import MatchResult

log = logging.getLogger(__name__)


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, result: MatchResult) -> None:
        """Once this returns, the result outlives a crash or a power cut. Raises OSError."""
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self._path(result)
        draft = path.with_suffix(".part")
        try:
            with draft.open("wb") as file:
                file.write(msgspec.json.encode(result))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        _sync_names(self.folder)

    def waiting(self) -> Iterator[MatchResult]:
        """Oldest first."""
        for path in sorted(self.folder.glob("*.json")):
            try:
                yield msgspec.json.decode(path.read_bytes(), type=MatchResult)
            except OSError:
                continue
            except (msgspec.DecodeError, UnicodeError):
                _set_aside(path)

    def remove(self, result: MatchResult) -> None:
        with suppress(OSError):
            self._path(result).unlink()

    def set_aside(self, result: MatchResult) -> None:
        """Keep a result that the database will never take from holding up the rest."""
        _set_aside(self._path(result))

    def _path(self, result: MatchResult) -> Path:
        return self.folder / f"{result.ended_at:017.6f}-{result.key}.json"


def spool_beside(database: Path) -> Spool:
    return Spool(database.with_suffix(".waiting"))


def _set_aside(path: Path) -> None:
    with suppress(OSError):
        log.warning("%s cannot be stored.", path.replace(path.with_suffix(".damaged")))


def _sync_names(folder: Path) -> None:
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
