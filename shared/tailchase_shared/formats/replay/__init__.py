"""Replays: a snapshot and its diffs on disk. See docs/internals/replay-format.md."""

from pathlib import Path

from tailchase_shared.files import decode_text
from tailchase_shared.formats.battlesnake_json import JsonError
from tailchase_shared.formats.replay.battlesnake_export import read_export
from tailchase_shared.formats.replay.battlesnake_game import BattlesnakeGame, to_replay
from tailchase_shared.formats.replay.battlesnake_log import is_log, read_log
from tailchase_shared.formats.replay.format import (
    MAX_FILE_BYTES,
    SIGNATURE,
    SUFFIX,
    GameInfo,
    Player,
    ReplayError,
)
from tailchase_shared.formats.replay.reader import Replay
from tailchase_shared.formats.replay.writer import ReplayWriter

__all__ = ["SUFFIX", "GameInfo", "Player", "Replay", "ReplayError", "ReplayWriter", "open_replay"]

MAX_JSON_BYTES = 64 << 20


def open_replay(path: Path) -> Replay:
    """Ours, or a Battlesnake game. Raises ReplayError, naming the file, if it cannot be played."""
    try:
        data = _read(path)
        return Replay(data if data.startswith(SIGNATURE) else to_replay(_read_battlesnake(data)))
    except OSError as error:
        raise ReplayError(f"Cannot read {path}: {error.strerror}.") from None
    except ReplayError as error:
        raise ReplayError(f"Cannot open {path}. {error}") from None


def _read(path: Path) -> bytes:
    size = path.stat().st_size
    if size > MAX_FILE_BYTES:
        raise ReplayError(f"It is larger than {MAX_FILE_BYTES >> 20} MiB.")
    if not path.is_file():
        raise ReplayError("It is not a file.")
    return path.read_bytes()


def _read_battlesnake(data: bytes) -> BattlesnakeGame:
    if len(data) > MAX_JSON_BYTES:
        raise ReplayError(
            "It is not a Tailchase replay, and too large for a Battlesnake game: "
            f"over {MAX_JSON_BYTES >> 20} MiB."
        )
    # A log may be cut short in the middle of a character.
    text = decode_text(data, "replace")
    try:
        return read_log(text) if is_log(text) else read_export(text)
    except JsonError as error:
        why = f" ({error})" if '"frames"' in text else ""
        raise ReplayError(
            "It is not a Tailchase replay, a log from `battlesnake play --output`, "
            f"or an export of a web game with its `game` and `frames`{why}."
        ) from None
