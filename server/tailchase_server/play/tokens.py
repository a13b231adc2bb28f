"""Resume tokens. One begins with its room's id, by which any server can find the room."""

import hashlib
import re
import secrets

_TOKEN = re.compile(r"([0-9a-f]{32})\.[\w-]+")


def new_token(room_id: str) -> str:
    return f"{room_id}.{secrets.token_urlsafe(24)}"


def room_id_in(token: str) -> str | None:
    return match[1] if (match := _TOKEN.fullmatch(token)) else None


def token_hash(token: str) -> bytes:
    """All that is stored of it."""
    return hashlib.sha256(token.encode()).digest()
