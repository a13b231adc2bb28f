"""Who a player is: one key on their computer, and from it a secret for each server or site."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from tailchase_client.address import Address
from tailchase_shared.cli.config import read_text
from tailchase_shared.errors import TailchaseError
from tailchase_shared.files import data_folder

KEY_FILE = "identity.key"
_KEY_BYTES = 32


def secret_for(address: Address, site: bytes | None) -> bytes | None:
    """`site` is the one that this very address has proved itself a node of, if any. None if no key
    can be kept on this computer. Raises TailchaseError if the key is damaged."""
    if (key := _key()) is None:
        return None
    if address.host == "localhost":
        address = address._replace(host="127.0.0.1")
    # Names on every server depend on these words. Neither kind can be spelled as the other.
    audience = f"address {address.url}" if site is None else f"site {site.hex()}"
    return hmac.digest(key, audience.encode(), "sha256")


def _key() -> bytes | None:
    path = data_folder() / KEY_FILE
    try:
        if not path.exists():
            _create(path)
    except OSError:
        return None
    with suppress(ValueError):
        if len(key := bytes.fromhex(read_text(path))) == _KEY_BYTES:
            return key
    raise TailchaseError(
        f"Your identity in {path} is damaged: it should be {2 * _KEY_BYTES} hexadecimal digits. "
        "Restore it, or delete it and lose your names on every server."
    )


def _create(path: Path) -> None:
    """Whole or not at all, and never over the key of a game that started at the same moment."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(secrets.token_hex(_KEY_BYTES) + "\n")
            file.flush()
            os.fsync(descriptor)
        with suppress(OSError):
            os.link(draft, path)
        # Some file systems have no links.
        if not path.exists():
            Path(draft).rename(path)
    finally:
        Path(draft).unlink(missing_ok=True)
