"""A player's identity: one key on their computer, which gives a secret for each server or site."""

import hmac
import secrets
from contextlib import suppress

from tailchase_shared.cli.config import read_text
from tailchase_shared.errors import TailchaseError
from tailchase_shared.files import create_private, data_folder
from tailchase_shared.protocol.address import Address
from tailchase_shared.protocol.sites import identity_url

KEY_FILE = "identity.key"
_KEY_BYTES = 32


def secret_for(address: Address, site: bytes | None) -> bytes | None:
    """`site` is the site that this address has proved it belongs to, if any. Returns None if no key
    can be stored on this computer. Raises TailchaseError if the key is damaged."""
    if (key := _key()) is None:
        return None
    if address.host == "localhost":
        address = address._replace(host="127.0.0.1")
    # Changing this text would cost players their names. Its prefix keeps the two kinds apart.
    audience = f"address {identity_url(address.url)}" if site is None else f"site {site.hex()}"
    return hmac.digest(key, audience.encode(), "sha256")


def _key() -> bytes | None:
    path = data_folder() / KEY_FILE
    try:
        if not path.exists():
            create_private(path, f"{secrets.token_hex(_KEY_BYTES)}\n".encode())
    except OSError:
        return None
    with suppress(ValueError):
        if len(key := bytes.fromhex(read_text(path))) == _KEY_BYTES:
            return key
    raise TailchaseError(
        f"Your identity in {path} is damaged: it should be {2 * _KEY_BYTES} hexadecimal digits. "
        "Restore it, or delete it and lose your names on every server."
    )
