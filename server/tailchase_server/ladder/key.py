"""The key that tells the host from the students."""

import secrets
from pathlib import Path

from tailchase_shared.errors import SettingsError
from tailchase_shared.files import create_private, decode_text, write_atomically

KEY_FILE = "ladder.key"
KEY_VARIABLE = "TAILCHASE_LADDER_KEY"
MIN_KEY_LENGTH = 12
# That of the keys which are made here.
UNGUESSABLE_LENGTH = 32
_MAX_KEY_BYTES = 1024


def server_key(chosen: str, password: str, data_folder: Path, shared: bytes | None = None) -> str:
    """The key that the host chose, or else one that is kept in the data folder. That is made from
    the secret that a site's nodes share, or at random. Raises SettingsError."""
    file = data_folder / KEY_FILE
    key, source = chosen.strip(), "The ladder's key"
    if not key:
        _make_key_file(file, shared)
        key, source = read_key(file), f"The key in {file}"
    if len(key) < MIN_KEY_LENGTH:
        raise SettingsError(f"{source} must be at least {MIN_KEY_LENGTH} characters long.")
    if key == password.strip():
        raise SettingsError(f"{source} must differ from the password, which every student has.")
    return key


def read_key(file: Path) -> str:
    """Raises SettingsError."""
    try:
        with file.open("rb") as opened:
            data = opened.read(_MAX_KEY_BYTES + 1)
        lines = decode_text(data).strip().splitlines() if len(data) <= _MAX_KEY_BYTES else []
    except OSError as error:
        raise SettingsError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeError:
        raise SettingsError(f"Cannot read {file}: save it as UTF-8.") from None
    if len(lines) != 1:
        raise SettingsError(f"{file} must hold the ladder's key, on one line, and nothing else.")
    return lines[0]


def _make_key_file(file: Path, shared: bytes | None) -> None:
    key = (shared or secrets.token_bytes()).hex()[:UNGUESSABLE_LENGTH]
    try:
        if shared is not None:
            write_atomically(file, f"{key}\n".encode(), mode=0o600)
        elif not file.exists():
            create_private(file, f"{key}\n".encode())
    except OSError as error:
        raise SettingsError(f"Cannot write {file}: {error.strerror}.") from None
