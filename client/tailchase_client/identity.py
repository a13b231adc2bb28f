"""Who a player is to a server: a secret that differs for each one."""

import hmac
import os
import secrets
from contextlib import suppress

from tailchase_shared.errors import TailchaseError
from tailchase_shared.folders import data_folder

_KEY_BYTES = 32


def secret_for(server: str) -> bytes | None:
    """None if no key can be kept on this machine."""
    path = data_folder() / "identity.key"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(descriptor, "w") as file:
                file.write(secrets.token_hex(_KEY_BYTES) + "\n")
        key = bytes.fromhex(path.read_text())
    except OSError:
        return None
    except ValueError:
        raise TailchaseError(f"Your identity in {path} is damaged.") from None
    return hmac.digest(key, server.encode(), "sha256")
