"""What was last chosen in the menu."""

from contextlib import suppress

import msgspec

from tailchase_shared.files import data_folder, write_atomically


class _Choice(msgspec.Struct):
    default: str
    chosen: str


class MenuChoices:
    """Remembers each choice until the default that it replaced changes, so that a new setting
    takes effect. A file that cannot be read or written costs only the memory.

    The choices stay out of the settings file, where the first release refuses keys that it does not
    know, and where they would change what `tailchase play` does.
    """

    def __init__(self) -> None:
        self._path = data_folder() / "menu.json"
        self._choices: dict[str, _Choice] = {}
        with suppress(OSError, ValueError, RecursionError):
            self._choices = msgspec.json.decode(self._path.read_bytes(), type=dict[str, _Choice])

    def recall(self, key: str, default: str) -> str:
        if key not in self._choices or self._choices[key].default != default:
            self._choices[key] = _Choice(default, default)
        return self._choices[key].chosen

    def remember(self, key: str, chosen: str) -> None:
        """The key must have been recalled."""
        self._choices[key].chosen = chosen
        with suppress(OSError):
            write_atomically(self._path, msgspec.json.encode(self._choices))
