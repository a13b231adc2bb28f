"""The choices that the menu, the settings and a new room have in common."""

from rich.text import Text

from tailchase_client.drawing.braille import map_preview
from tailchase_client.drawing.palettes import Palette
from tailchase_client.model.terminal import FIT, TerminalSize, resolve_size
from tailchase_client.storage.preferences import Preferences
from tailchase_client.tui.widgets.form import Field
from tailchase_shared.cli.flags import DEFAULTS, GameFlags
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.rooms import DIFFICULTIES

_SIZES = ("11x11", "20x12", "24x16", DEFAULTS.size, "76x36", FIT)
_MIN_PREVIEW = 2
_SPEEDS = (4, 6, 8, 10, 12, 15, 20)
_DIFFICULTY_NOTES = {
    "easy": "Notices food late, and makes mistakes.",
    "normal": "A fair fight for a practised player.",
    "hard": "Looks ahead, and punishes a slip.",
    "brutal": "Thinks for as long as each tick allows. Good luck.",
}


def difficulty_field(label: str, value: str) -> Field:
    return Field(label, DIFFICULTIES, value, _DIFFICULTY_NOTES.__getitem__, str.capitalize)


def size_field(value: str) -> Field:
    def about(size: str) -> str:
        return "As large as this terminal allows." if size == FIT else "The board, in cells."

    return Field("Size", _SIZES, value, about, lambda size: "Fit" if size == FIT else size)


def speed_field(value: int) -> Field:
    return Field("Speed", sorted({*_SPEEDS, value}), value, lambda n: f"{n} moves a second.")


class BoardFields:
    """The fields for a board's size, map and edges, and the settings and preview that they give."""

    def __init__(self, preferences: Preferences) -> None:
        self.size = size_field(preferences.size)
        self.map = Field(
            "Map",
            (None, *MAPS),
            None,
            lambda name: MAPS[name].summary if name else "An open board.",
            lambda name: (name or "open").capitalize(),
        )
        self.wrap = Field(
            "Edges",
            (False, True),
            False,
            lambda wrap: "Leave by one edge, enter by the other." if wrap else "The edges kill.",
            lambda wrap: "Wrap" if wrap else "Walls",
        )

    def settings(self, rules: str, terminal: TerminalSize) -> GameSettings:
        """Raises SettingsError if the map does not fit the size."""
        size = resolve_size(self.size.value, terminal)
        return GameFlags(rules, size, self.wrap.value, self.map.value).settings()

    def preview(
        self, terminal: TerminalSize, columns: int, rows: int, palette: Palette
    ) -> list[Text]:
        if min(columns, rows) < _MIN_PREVIEW:
            return []
        try:
            return map_preview(self.settings(DEFAULTS.rules, terminal), columns, rows, palette)
        except SettingsError:
            return [Text(), Text("Too small for this map", palette.bad)]
