"""NAME=SPEC: a bot under a name that the person chooses."""

import os
import unicodedata
from pathlib import Path

from msgspec.structs import replace

from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.specs import resolve
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.names import printable

MAX_NAME_CHARACTERS = 80


def named_bot(typed: str, timeout_ms: int) -> BotKind:
    """As `resolve`, with or without a name."""
    name, spec = split_name(typed)
    kind = resolve(spec, timeout_ms)
    return replace(kind, name=name or kind.name)


def split_name(typed: str) -> tuple[str | None, str]:
    """NAME=SPEC as its two parts. A URL or an existing path with `=` in it stays whole."""
    name, equals, spec = typed.partition("=")
    if not equals or "://" in name or os.path.lexists(typed_path(typed)):
        return None, typed
    name, spec = tidy_name(name), spec.strip()
    if not name or not spec:
        raise SettingsError("Write a named bot as NAME=SPEC, such as ada=handins/ada.py.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise SettingsError(f"A bot's name can have at most {MAX_NAME_CHARACTERS} characters.")
    return name, spec


def tidy_name(name: str) -> str:
    # macOS stores an accent apart from its letter.
    return printable(" ".join(unicodedata.normalize("NFC", name).split()))


def typed_path(spec: str) -> Path:
    # Unlike Path.expanduser, this leaves `~nobody` as it is.
    return Path(os.path.expanduser(spec))  # noqa: PTH111
