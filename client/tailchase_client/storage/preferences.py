"""A player's settings, in a TOML file that may also be edited by hand."""

import getpass
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from tailchase_client.drawing.palettes import THEMES
from tailchase_client.model.keys import check_layout
from tailchase_client.model.terminal import FIT
from tailchase_shared.cli import config
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.files import config_folder, write_atomically
from tailchase_shared.game.settings import GameSettings, parse_size
from tailchase_shared.protocol.address import Address, parse_address
from tailchase_shared.protocol.names import clean_name
from tailchase_shared.protocol.rooms import DEFAULT_SPEED, DIFFICULTIES, MAX_SPEED_WITH_PEOPLE

_RECENT_SERVERS = 8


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
    emotes: bool = True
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
    config.check_known(key, _FIELDS, where)
    converted = config.convert_option(value, _FIELDS[key], where)
    try:
        return _CHECKS[key](converted) if key in _CHECKS else converted
    except TailchaseError as error:
        raise SettingsError(f"{where}: {error}") from None


def load_preferences() -> Preferences:
    """Raises SettingsError, naming the line or key that is wrong."""
    path = preferences_file()
    table = config.read_toml(path) if os.path.lexists(path) else {}
    return Preferences(**{key: checked(key, table[key], f"{key} in {path}") for key in table})


def save_preference(key: str, value: object) -> None:
    """Change one key, keeping the file's comments. A file with a fault in it is left alone."""
    import tomlkit

    load_preferences()
    path = preferences_file().resolve()
    document = tomlkit.parse(config.read_text(path) if path.exists() else "")
    spelling = next((written for written in document if config.option_key(written) == key), key)
    document[spelling] = list(value) if isinstance(value, tuple) else value
    try:
        write_atomically(path, tomlkit.dumps(document).encode())
    except OSError as error:
        raise SettingsError(f"Cannot save {path}: {error.strerror}.") from None


class PreferenceStore:
    """The settings in force, which flags may have changed from those in the file. Saving one
    setting writes only that one."""

    def __init__(self, current: Preferences) -> None:
        self.current = current

    def save(self, key: str, value: object) -> None:
        """Use a setting from now on. Raises SettingsError if it could not also be stored."""
        self.current = structs.replace(self.current, **{key: value})
        save_preference(key, value)

    def remember(self, address: Address) -> None:
        """Put a server first in the list of recent ones, if the file allows it."""
        with suppress(SettingsError):
            # The list is read again, since another client may have added to it.
            servers = dict.fromkeys((str(address), *load_preferences().servers))
            self.save("servers", tuple(servers)[:_RECENT_SERVERS])
