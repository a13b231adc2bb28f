"""Reading options that people type: TOML files, variables and flags."""

import difflib
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec

from tailchase_shared.errors import SettingsError
from tailchase_shared.files import decode_text
from tailchase_shared.protocol.names import printable

_KIND_WORDS = {
    "`int`": "a whole number",
    "`int | null`": "a whole number",
    "`float`": "a number",
    "`str`": "text",
    "`str | null`": "text",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
}


def read_text(path: Path) -> str:
    """A text file as editors save it, with its line ends made alike. Raises SettingsError."""
    try:
        data = path.read_bytes()
        text = decode_text(data)
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise SettingsError(f"{path}, line {line}: this is not UTF-8 text.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    """Its keys come back in lower case, with underscores. Raises SettingsError."""
    text = read_text(path)
    try:
        return _normalised(tomllib.loads(text), path)
    except tomllib.TOMLDecodeError as error:
        hint = " It has a no-break space, which looks like a plain one." if "\xa0" in text else ""
        raise SettingsError(f"{path} is not valid TOML: {printable(str(error))}.{hint}") from None


def option_key(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def check_known(key: str, known: Collection[str], where: str) -> None:
    """Raise SettingsError, with the nearest known key, if there is no such option."""
    if key not in known:
        nearest = difflib.get_close_matches(key, known, n=1)
        hint = f" Did you mean {nearest[0]}?" if nearest else ""
        raise SettingsError(f"{printable(where)}: there is no such option.{hint}")


def convert_option(value: object, kind: Any, where: str) -> Any:
    """The value as `kind`, reading "5" as 5. Raises SettingsError, starting with `where`."""
    try:
        if isinstance(value, str):
            # A flag or a variable can hold bytes that are no text.
            value.encode()
        return msgspec.convert(value, kind, strict=False)
    except UnicodeError:
        raise SettingsError(f"{printable(where)}: this is not UTF-8 text.") from None
    except msgspec.ValidationError as error:
        problem = str(error).partition(", got")[0].replace("enum ", "")
        for name, words in _KIND_WORDS.items():
            problem = problem.replace(name, words)
        detail = f", not {value!r}" if problem.startswith("Expected") else ""
        raise SettingsError(printable(f"{where}: {problem}{detail}.")) from None


def _normalised(table: dict[str, Any], path: Path) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in table.items():
        if option_key(key) in result:
            raise SettingsError(f"{path}: {key!r} is set twice.")
        result[option_key(key)] = _normalised(value, path) if isinstance(value, dict) else value
    return result
