"""The replays on this machine: the most recent matches, those kept for good, and any folder's."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tailchase_shared.files import data_folder
from tailchase_shared.formats.replay import SUFFIX, ReplayError

# A search stops here, so that naming a whole disk by mistake is refused quickly.
MAX_FILES_SEARCHED = 200_000


class ReplayFolder(NamedTuple):
    path: Path
    # Those in it and in its subfolders, by name.
    replays: list[Path]


def is_folder(path: Path) -> bool:
    """False for a path that cannot be examined, which opening it will then explain."""
    with suppress(OSError):
        return path.is_dir()
    return False


def search_folder(folder: Path) -> ReplayFolder:
    """Leaves out hidden files and folders, and the empty files that stand for a tournament's
    running games. Raises ReplayError if there is no replay, or too much to look through."""

    def fail(error: OSError) -> None:
        if Path(error.filename) == folder:
            raise ReplayError(f"Cannot read {folder}: {error.strerror}.")

    found, seen = [], 0
    for parent, subfolders, files in os.walk(folder, onerror=fail):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        if (seen := seen + len(subfolders) + len(files)) > MAX_FILES_SEARCHED:
            raise ReplayError(
                f"{folder} holds more than {MAX_FILES_SEARCHED:,} files. Name a folder inside it."
            )
        for name in files:
            if name.lower().endswith(SUFFIX) and not name.startswith("."):
                with suppress(OSError):
                    found += [path] if (path := Path(parent, name)).stat().st_size else []
    if not found:
        raise ReplayError(
            f"There is no {SUFFIX} file in {folder}. "
            "The arena writes them with --record, and in a tournament's --out folder."
        )
    return ReplayFolder(folder, sorted(found))


def recent_folder() -> Path:
    return data_folder() / "replays" / "recent"


def kept_folder() -> Path:
    return data_folder() / "replays" / "kept"


def all_replays() -> list[Path]:
    """Newest first."""
    return sorted([*_replays_in(recent_folder()), *_replays_in(kept_folder())], key=_age)


def is_kept(path: Path) -> bool:
    return path.parent != recent_folder()


def new_file(folder: Path) -> tuple[Path, BinaryIO]:
    """A file named after the present moment, which no other client is writing."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in _names(folder, time.strftime("%Y-%m-%d_%H%M%S")):
        with suppress(FileExistsError):
            return path, path.open("xb", buffering=0)
    raise AssertionError


def prune(limit: int) -> None:
    for path in sorted(_replays_in(recent_folder()), key=_age)[limit:]:
        with suppress(OSError):
            path.unlink()


def keep(replay: Path | bytes) -> Path:
    """Put a recent replay, or one held in memory, where nothing prunes it."""
    try:
        if isinstance(replay, bytes):
            path, file = new_file(kept_folder())
            with file:
                file.write(replay)
            return path
        if is_kept(replay):
            return replay
        kept_folder().mkdir(parents=True, exist_ok=True)
        free = (path for path in _names(kept_folder(), replay.stem) if not path.exists())
        return replay.rename(next(free))
    except OSError as error:
        raise ReplayError(f"Cannot keep the replay: {error.strerror}.") from None


def _names(folder: Path, stem: str) -> Iterator[Path]:
    for number in count(1):
        yield folder / f"{stem}{'' if number == 1 else f'_{number}'}{SUFFIX}"


def _replays_in(folder: Path) -> list[Path]:
    return list(folder.glob(f"*{SUFFIX}"))


def _age(path: Path) -> int:
    try:
        return -path.stat().st_mtime_ns
    except OSError:
        return 0
