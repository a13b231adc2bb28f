"""A player's settings, in a TOML file that may also be edited by hand."""

import getpass
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from tailchase_client.address import parse_address
from tailchase_client.drawing.palettes import THEMES
from tailchase_client.keys import check_layout
from tailchase_shared.cli.config import (
    check_known,
    convert_option,
    option_key,
    read_text,
    read_toml,
)
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.files import config_folder
from tailchase_shared.game.settings import GameSettings, parse_size
from tailchase_shared.protocol.names import clean_name
from tailchase_shared.protocol.rooms import DEFAULT_SPEED, DIFFICULTIES, MAX_SPEED_WITH_PEOPLE

FIT = "fit"
RECENT_SERVERS = 8


def _login_name() -> str:
    # On Windows, a missing name is an ImportError before Python 3.13.
    with suppress(OSError, KeyError, ImportError, TailchaseError):
        return clean_name(getpass.getuser())
    return "player"


class Preferences(Struct, frozen=True):
    name: str = _login_name()
    keys: str = "wasd"
    theme: str = "dark"
    difficulty: str = DIFFICULTIES[0]
    size: str = GameSettings().size
    speed: Annotated[int, Meta(ge=1, le=MAX_SPEED_WITH_PEOPLE)] = DEFAULT_SPEED
    motion: bool = True
    ascii: bool = False
    replays: Annotated[int, Meta(ge=0, le=100_000)] = 100
    servers: tuple[str, ...] = ()


_FIELDS = {field.name: field.type for field in structs.fields(Preferences)}


def _one_of(choices: Collection[str]) -> Callable[[str], str]:
    def check(value: str) -> str:
        chosen = value.strip().lower().replace("color", "colour")
        if chosen not in choices:
            raise SettingsError(f"{value!r} is not one of {', '.join(choices)}.")
        return chosen

    return check


def _check_size(text: str) -> str:
    if text.strip().lower() == FIT:
        return FIT
    width, height = parse_size(text)
    settings = GameSettings(width=width, height=height)
    settings.check()
    return settings.size


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "name": clean_name,
    "keys": check_layout,
    "theme": _one_of(THEMES),
    "difficulty": _one_of(DIFFICULTIES),
    "size": _check_size,
    "servers": lambda servers: tuple(str(parse_address(server)) for server in servers),
}


def preferences_file() -> Path:
    return config_folder() / "settings.toml"


def checked(key: str, value: object, where: str) -> Any:
    """The value in its normal form. Raises SettingsError, starting with `where`."""
    check_known(key, _FIELDS, where)
    converted = convert_option(value, _FIELDS[key], where)
    try:
        return _CHECKS[key](converted) if key in _CHECKS else converted
    except TailchaseError as error:
        raise SettingsError(f"{where}: {error}") from None


def load_preferences() -> Preferences:
    """Raises SettingsError, naming the line or key that is wrong."""
    path = preferences_file()
    table = read_toml(path) if os.path.lexists(path) else {}
    return Preferences(**{key: checked(key, table[key], f"{key} in {path}") for key in table})


def save_preference(key: str, value: object) -> None:
    """Change one key, keeping the file's comments. A file with a fault in it is left alone."""
    import tomlkit

    load_preferences()
    path = preferences_file().resolve()
    document = tomlkit.parse(read_text(path) if path.exists() else "")
    spelling = next((written for written in document if option_key(written) == key), key)
    document[spelling] = list(value) if isinstance(value, tuple) else value
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(tomlkit.dumps(document), encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise SettingsError(f"Cannot save {path}: {error.strerror}.") from None
