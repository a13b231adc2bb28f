"""The replays on this machine: the most recent matches, and those kept for good."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from tailchase_shared.files import data_folder
from tailchase_shared.formats.replay import SUFFIX, ReplayError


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
