"""A player's progress, in one SQLite file of JSON records. Each feature has its own kind of record.

Stored records must open in every later release, so a new field needs a default. An older release
drops such a field when it changes the record. Where that would matter, raise the file's VERSION.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgspec

from tailchase_client.storage.progress_database import (
    ProgressError,
    get_value,
    read_values,
    set_value,
    writing,
)
from tailchase_shared.files import data_folder

Record = TypeVar("Record")


class _Change(NamedTuple):
    kind: str
    key: str
    # From a record's JSON to its next. Raises ProgressError if that is no record of its kind.
    apply: Callable[[bytes | None], bytes | None]


# One thread keeps reads and writes in order, and Python finishes its work before it exits.
_THREAD = ThreadPoolExecutor(1, "progress")
# The changes that each file has yet to take, oldest first. Only that thread touches them.
_UNSAVED: defaultdict[Path, list[_Change]] = defaultdict(list)


def progress_file() -> Path:
    return data_folder() / "progress.db"


async def save_unsaved() -> str | None:
    """Try the changes that could not be written once more. The result is the problem, if any."""
    return await asyncio.wrap_future(_THREAD.submit(_save, progress_file()))


class Records(Generic[Record]):
    """The records of one kind, by key. No method raises, or makes the event loop wait for the disk.

    A change survives a crash once it is written, and two clients lose none of each other's. If it
    cannot be written, `report` is told why, and it is tried again with the next change of any kind.
    Until then, loading still shows it.

    A file that is damaged or from a newer release is never written to. In a sound file, a record
    that is not of this type is left out and left alone.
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
            stored, problem = await asyncio.wrap_future(_THREAD.submit(self._read))
        except ProgressError as error:
            self._report(str(error))
            return
        if changes != self._changes:
            await self.load()
            return
        self.current = stored
        if problem is not None:
            self._report(problem)

    def update(
        self, key: str, change: Callable[[Record | None], Record | None]
    ) -> asyncio.Future[str | None]:
        """Change a record in `current` now, and in the file soon. None stands for no record.

        `change` is called again in another thread with what the file holds by then, so it must have
        no side effects. The result is the problem, if any. The write goes ahead whether that is
        awaited, ignored or cancelled.
        """

        def apply(value: bytes | None) -> bytes | None:
            record = change(None if value is None else self._decode(value))
            return None if record is None else msgspec.json.encode(record)

        self._changes += 1
        if (record := change(self.current.get(key))) is None:
            self.current.pop(key, None)
        else:
            self.current[key] = record
        saving = _THREAD.submit(_save, self._path, _Change(self._kind, key, apply))
        written = asyncio.wrap_future(saving)
        written.add_done_callback(self._report_failure)
        return asyncio.shield(written)

    def _report_failure(self, written: asyncio.Future[str | None]) -> None:
        if problem := written.result():
            self._report(problem)

    def _read(self) -> tuple[dict[str, Record], str | None]:
        values, problem = read_values(self._path, self._kind)
        records = {}
        for key, value in values.items():
            with suppress(ProgressError):
                records[key] = self._decode(value)
        for kind, key, apply in _UNSAVED[self._path]:
            if kind == self._kind:
                old = msgspec.json.encode(records.pop(key)) if key in records else None
                if (new := apply(old)) is not None:
                    records[key] = self._decode(new)
        return records, problem

    def _decode(self, value: bytes) -> Record:
        try:
            return self._decoder.decode(value)
        except (ValueError, RecursionError):
            raise ProgressError(self._path, "has a record that this release cannot read") from None


def _save(path: Path, *changes: _Change) -> str | None:
    """Write these after those that are waiting. One that is refused holds up no other."""
    _UNSAVED[path] += changes
    if not _UNSAVED[path]:
        return None
    refused, problem = [], None
    try:
        with writing(path) as database:
            for change in _UNSAVED[path]:
                kind, key, apply = change
                try:
                    set_value(database, kind, key, apply(get_value(database, kind, key)))
                except ProgressError as error:
                    refused.append(change)
                    problem = str(error)
    except ProgressError as error:
        return str(error)
    _UNSAVED[path] = refused
    return problem
