"""What a person types for a bot: a built-in name, a Python file, or a Battlesnake's URL.

A spec runs code or opens a connection, so it must come from this machine's own user and never from
a client's message.
"""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from tailchase_server.bots.catalog import BUILT_IN, BotKind, built_in
from tailchase_shared.errors import SettingsError
from tailchase_shared.formats.battlesnake_json import DEFAULT_TIMEOUT_MS
from tailchase_shared.game.settings import check_range
from tailchase_shared.protocol.names import fit_name, printable

MAX_TIMEOUT_MS = 600_000


def resolve(spec: str, timeout_ms: int = DEFAULT_TIMEOUT_MS) -> BotKind:
    """Raises SettingsError if there is no such bot. Nothing is run or called yet.

    `timeout_ms` is how long a file or URL has for each move. `Limits.seconds` can shorten it.
    """
    check_range("The timeout in milliseconds", timeout_ms, 1, MAX_TIMEOUT_MS)
    if "://" in spec:
        return _url_kind(spec.strip(), timeout_ms)
    if spec.lower().endswith(".py"):
        return _file_kind(spec, timeout_ms)
    if spec.lower() not in BUILT_IN:
        raise SettingsError(f"There is no bot called {spec!r}. {_advice(spec)}")
    return built_in(spec)


def _advice(spec: str) -> str:
    with suppress(OSError):
        if Path(f"{spec}.py").is_file():
            return f"For the file, write {printable(spec)}.py."
    if re.fullmatch(r"[\w.-]+:\d+/?", spec):
        return f"For a Battlesnake, write http://{spec}."
    names = ", ".join(BUILT_IN)
    return f"Try {names}, a file such as bot.py, or a URL such as http://localhost:8000."


def _url_kind(url: str, timeout_ms: int) -> BotKind:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise SettingsError(f"{url!r} is not a bot's URL. Write one like http://localhost:8000.")
    # Passwords and queries stay out of the name, which others may see.
    name = parts.path.rstrip("/").rpartition("/")[2] or parts.netloc.rpartition("@")[2]
    return BotKind(fit_name(name), "A Battlesnake server.", url=url, timeout_ms=timeout_ms)


def _file_kind(spec: str, timeout_ms: int) -> BotKind:
    try:
        path = Path(spec).expanduser().resolve()
        path.open("rb").close()
    except FileNotFoundError:
        raise SettingsError(
            f"There is no file {printable(spec)}. `tailchase-arena new NAME` writes a starter."
        ) from None
    except (OSError, RuntimeError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise SettingsError(f"Cannot read {printable(spec)}: {reason}.") from None
    name = fit_name(Path(spec).name)
    return BotKind(name, "A Python file.", file=os.fsencode(path), timeout_ms=timeout_ms)
