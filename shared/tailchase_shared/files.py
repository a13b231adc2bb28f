"""A user's files: where they live, and how text is read and a file is replaced."""

import json
import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

# Puts all of them in one folder.
HOME_VARIABLE = "TAILCHASE_HOME"


def data_folder() -> Path:
    return _home() or platformdirs.user_data_path("tailchase", appauthor=False)


def config_folder() -> Path:
    return _home() or platformdirs.user_config_path("tailchase", appauthor=False)


def decode_text(data: bytes, errors: str = "strict") -> str:
    """Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark. `errors` is
    as for `bytes.decode`, so by default it raises UnicodeDecodeError."""
    return data.decode(json.detect_encoding(data), errors)


def write_atomically(path: Path, data: bytes, *, mode: int = 0o666) -> None:
    """Replace the file whole or not at all, even in a power cut. Raises OSError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if sys.platform != "win32":
        # The new name is on disk only once its folder is.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def create_private(path: Path, data: bytes) -> None:
    """Write a file that only its owner can read, but never over that of a process that does so at
    the same time. Raises OSError."""
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}")
    try:
        write_atomically(draft, data, mode=0o600)
        with suppress(OSError):
            os.link(draft, path)
        # Some file systems have no links.
        if not path.exists():
            draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)


def _home() -> Path | None:
    chosen = os.environ.get(HOME_VARIABLE)
    return Path(chosen) if chosen else None
