"""Replays: a snapshot and its diffs on disk. See docs/internals/replay-format.md."""

from pathlib import Path

from tailchase_shared.formats.replay.battlesnake_log import convert_log, looks_like_log
from tailchase_shared.formats.replay.format import (
    MAX_FILE_BYTES,
    SUFFIX,
    GameInfo,
    Player,
    ReplayError,
)
from tailchase_shared.formats.replay.reader import Replay
from tailchase_shared.formats.replay.writer import ReplayWriter

__all__ = ["SUFFIX", "GameInfo", "Player", "Replay", "ReplayError", "ReplayWriter", "open_replay"]


def open_replay(path: Path) -> Replay:
    """Ours, or a Battlesnake log. Raises ReplayError, naming the file, if it cannot be played."""
    try:
        data = _read(path)
        return Replay(convert_log(data) if looks_like_log(data) else data)
    except OSError as error:
        raise ReplayError(f"Cannot read {path}: {error.strerror}.") from None
    except ReplayError as error:
        raise ReplayError(f"Cannot play {path}. {error}") from None


def _read(path: Path) -> bytes:
    size = path.stat().st_size
    if size > MAX_FILE_BYTES:
        raise ReplayError(f"It is larger than {MAX_FILE_BYTES >> 20} MiB.")
    if not path.is_file():
        raise ReplayError("It is not a file.")
    return path.read_bytes()
