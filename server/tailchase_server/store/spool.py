"""Results on disk, one a file, from the end of their match until the database has them.

Several processes may share a folder and file the same result: the database takes it once.
"""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from tailchase_server.store.results import MatchResult
from tailchase_shared.files import write_atomically

log = logging.getLogger(__name__)


class Spool:
    """A folder of results that the database does not have yet."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, result: MatchResult) -> None:
        """Once this returns, the result outlives a crash or a power cut. Raises OSError."""
        write_atomically(self._path(result), msgspec.json.encode(result))

    def check_writing(self) -> None:
        """Raise OSError unless the folder takes a new file."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=self.folder) as file:
            file.write(b"trial")

    def files(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder.glob("*.json"))

    def waiting(self) -> Iterator[MatchResult]:
        """Oldest first."""
        for path in self.files():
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
