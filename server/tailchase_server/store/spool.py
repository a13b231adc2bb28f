"""Results on disk, from the end of their match or game until the database has them.

Several processes may share a folder and file the same result: the database takes it once.
"""

import logging
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from tailchase_server.store.ladder_messages import Batch
from tailchase_server.store.results import MatchResult
from tailchase_server.store.room_messages import SaveRooms
from tailchase_shared.files import write_atomically

log = logging.getLogger(__name__)


Result = TypeVar("Result")


class _Folder(ABC, Generic[Result]):
    """A folder with a file for each result that the database does not have yet."""

    def __init__(self, folder: Path, kind: type[Result]) -> None:
        self.folder, self._kind = folder, kind

    def add(self, result: Result) -> None:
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

    def waiting(self) -> Iterator[Result]:
        """Oldest first."""
        for path in self.files():
            try:
                yield msgspec.json.decode(path.read_bytes(), type=self._kind)
            except OSError:
                continue
            except (msgspec.DecodeError, UnicodeError):
                _set_aside(path)

    def remove(self, result: Result) -> None:
        with suppress(OSError):
            self._path(result).unlink()

    def set_aside(self, result: Result) -> None:
        """Keep a result that the database will never take from holding up the rest."""
        _set_aside(self._path(result))

    @abstractmethod
    def _path(self, result: Result) -> Path:
        """Paths sort in the order in which their results are to be stored."""


class Spool(_Folder[MatchResult]):
    """The results of matches."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, MatchResult)

    def _path(self, result: MatchResult) -> Path:
        return self.folder / f"{result.ended_at:017.6f}-{result.key}.json"


class BatchSpool(_Folder[Batch]):
    """The ladder's games, in a folder inside that of the matches."""

    def __init__(self, matches: Spool) -> None:
        super().__init__(matches.folder / "ladder", Batch)

    def count_games(self) -> int:
        return sum(len(batch.games) for batch in self.waiting())

    def _path(self, result: Batch) -> Path:
        return self.folder / f"{result.run}-{result.number:012}.json"


class RoomSpool(_Folder[SaveRooms]):
    """The rooms of servers that stopped while the database was down, in a folder likewise."""

    def __init__(self, matches: Spool) -> None:
        super().__init__(matches.folder / "rooms", SaveRooms)

    def _path(self, result: SaveRooms) -> Path:
        return self.folder / f"{result.checkpoints[0].process.run}.json"


def spool_beside(database: Path) -> Spool:
    return Spool(database.with_suffix(".waiting"))


def _set_aside(path: Path) -> None:
    with suppress(OSError):
        log.warning("%s cannot be stored.", path.replace(path.with_suffix(".damaged")))
