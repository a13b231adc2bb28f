"""The gateway's two private files, each made once."""

import hmac
import secrets
import stat
from pathlib import Path

import asyncssh

from tailchase_shared.errors import TailchaseError
from tailchase_shared.files import create_private

HOST_KEY_FILE = "ssh_host.key"
# Apart from the host key, so that replacing that costs nobody their name.
IDENTITY_KEY_FILE = "ssh_identities.key"
_IDENTITY_KEY_BYTES = 32


class Keys:
    """Holds the host key, and turns a player's public key into a secret that nobody who merely
    knows that public key can work out. Raises TailchaseError if a file cannot be used."""

    def __init__(self, folder: Path) -> None:
        path = folder / HOST_KEY_FILE
        try:
            fresh = asyncssh.generate_private_key("ssh-ed25519").export_private_key()
            self.host = asyncssh.import_private_key(_read(path, fresh))
            path = folder / IDENTITY_KEY_FILE
            fresh = f"{secrets.token_hex(_IDENTITY_KEY_BYTES)}\n".encode()
            self._identities = bytes.fromhex(_read(path, fresh).decode())
            if len(self._identities) != _IDENTITY_KEY_BYTES:
                raise ValueError
        except OSError as error:
            raise TailchaseError(f"Cannot use {path}: {error.strerror}.") from None
        except ValueError:
            problem = f"{path} is damaged. Restore it, or delete it to have a new one made."
            raise TailchaseError(problem) from None

    def secret_for(self, player: asyncssh.SSHKey) -> bytes:
        return hmac.digest(self._identities, player.public_data, "sha256")


def _read(path: Path, fresh: bytes) -> bytes:
    if not path.exists():
        create_private(path, fresh)
    if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise TailchaseError(f"{path} must be private. Run chmod 600 on it.")
    return path.read_bytes()
