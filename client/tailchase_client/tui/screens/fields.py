"""The choices that the menu, the settings and a new room have in common."""

import math

from rich.text import Text

from tailchase_client.drawing.braille import map_preview
from tailchase_client.drawing.palettes import Palette
from tailchase_client.model.terminal import FIT, TerminalSize, resolve_size
from tailchase_client.storage.preferences import Preferences
from tailchase_client.tui.widgets.form import Field
from tailchase_shared.cli.flags import DEFAULTS, GameFlags
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Battlesnake
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.rooms import DIFFICULTIES

_SIZES = ("11x11", "20x12", "24x16", DEFAULTS.size, "76x36", FIT)
_BATTLESNAKE_SIZES = ("7x7", "11x11", "19x19", "25x25")
_FOODS = (None, 1, 2, 3, 5, 10)
_SNAKES_PER_FOOD = 2
_MIN_PREVIEW = 2
_SIZE_NOTE = "The board's width and height, in cells."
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
        return "As large as this terminal allows." if size == FIT else _SIZE_NOTE

    return Field("Size", _SIZES, value, about, lambda size: "Fit" if size == FIT else size)


def speed_field(value: int) -> Field:
    return Field("Speed", sorted({*_SPEEDS, value}), value, lambda n: f"{n} moves a second.")


class BoardFields:
    """The fields for a board's size, map, edges and food, and the settings that they give."""

    def __init__(self, preferences: Preferences) -> None:
        self.size = size_field(preferences.size)
        self.battlesnake_size = Field("Size", _BATTLESNAKE_SIZES, "11x11", _SIZE_NOTE)
        self.food = Field(
            "Food",
            _FOODS,
            None,
            lambda food: f"{food} on the board." if food else "One food for every two snakes.",
            lambda food: str(food or "Auto"),
        )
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
            lambda wrap: (
                "Leave by one edge, enter by the other."
                if wrap
                else "Running into an edge ends your round."
            ),
            lambda wrap: "Wrap" if wrap else "Walls",
        )

    def offered(self, rules: str) -> list[Field]:
        """The fields that change something under these rules."""
        chosen = rule_set(rules)
        edges, food = [self.wrap] * (not chosen.wraps), [self.food] * ("food" not in chosen.ignores)
        return [self._size(rules), self.map, *edges, *food]

    def settings(self, rules: str, snakes: int, terminal: TerminalSize) -> GameSettings:
        """Raises SettingsError if the map does not fit the size."""
        size, food = resolve_size(self._size(rules).value, terminal), DEFAULTS.food
        if self.food in self.offered(rules):
            food = self.food.value or max(food, math.ceil(snakes / _SNAKES_PER_FOOD))
        return GameFlags(rules, size, self.wrap.value, self.map.value, food=food).settings()

    def preview(
        self, rules: str, terminal: TerminalSize, columns: int, rows: int, palette: Palette
    ) -> list[Text]:
        if min(columns, rows) < _MIN_PREVIEW:
            return []
        try:
            return map_preview(self.settings(rules, 1, terminal), columns, rows, palette)
        except SettingsError:
            return [Text(), Text("Too small for this map", palette.bad)]

    def _size(self, rules: str) -> Field:
        return self.battlesnake_size if isinstance(rule_set(rules), Battlesnake) else self.size
