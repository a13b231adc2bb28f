"""The choices that the menu, the settings and a new room have in common."""

import math

from msgspec.structs import replace
from rich.text import Text

from tailchase_client.drawing.braille import map_preview
from tailchase_client.drawing.palettes import Palette
from tailchase_client.model.terminal import FIT, TerminalSize, resolve_size
from tailchase_client.storage.preferences import Preferences
from tailchase_client.tui.widgets.form import Field
from tailchase_shared.cli.flags import DEFAULTS, GameFlags
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.maps import MAPS, map_name
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Battlesnake
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.messages import Welcome
from tailchase_shared.protocol.rooms import DIFFICULTIES

_SIZES = ("11x11", "20x12", "24x16", DEFAULTS.size, "76x36", FIT)
_BATTLESNAKE_SIZES = ("7x7", "11x11", "19x19", "25x25")
_FOODS = (None, 1, 2, 3, 5, 10)
_SNAKES_PER_FOOD = 2
_MIN_PREVIEW = 2
# Stands for walls that are none of the built-in maps.
_CUSTOM = "custom"
_MAP_NOTES = {None: "An open board.", _CUSTOM: "The map that this room has now."}
_SIZE_NOTE = "The board's width and height, in cells."
_SPEEDS = (4, 6, 8, 10, 12, 15, 20)
_DIFFICULTY_NOTES = {
    "easy": "Notices food late, and makes mistakes.",
    "normal": "A fair fight for a practised player.",
    "tricky": "Looks ahead now and then, and may cut you off.",
    "tough": "Looks ahead most of the time, but has lapses.",
    "hard": "Looks ahead, and punishes a slip.",
    "fierce": "Looks a few moves ahead, and sets traps.",
    "brutal": "Thinks for as long as each tick allows. Good luck.",
}


def difficulty_field(label: str, value: str) -> Field:
    return Field(label, DIFFICULTIES, value, _DIFFICULTY_NOTES.__getitem__, str.capitalize)


def offered_difficulty(wanted: str, welcome: Welcome) -> str:
    """That level or, on a server that lacks it, the nearest one below."""
    offered = {bot.name for bot in welcome.bots}
    at_most = DIFFICULTIES[: DIFFICULTIES.index(wanted) + 1]
    return next((level for level in reversed(at_most) if level in offered), wanted)


def size_field(value: str) -> Field:
    def about(size: str) -> str:
        return "As large as this terminal allows." if size == FIT else _SIZE_NOTE

    return Field("Size", _SIZES, value, about, lambda size: "Fit" if size == FIT else size)


def speed_field(value: int) -> Field:
    return Field("Speed", sorted({*_SPEEDS, value}), value, lambda n: f"{n} moves a second.")


def _usual_food(snakes: int) -> int:
    return max(DEFAULTS.food, math.ceil(snakes / _SNAKES_PER_FOOD))


class BoardFields:
    """The fields for a board's size, map, edges and food, and the settings that they give."""

    def __init__(self, preferences: Preferences) -> None:
        # It supplies the settings that have no field.
        self._start = DEFAULTS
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
            lambda name: _MAP_NOTES.get(name) or MAPS[name].summary,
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

    def start_from(self, settings: GameSettings, snakes: int) -> None:
        """Fill the fields in, so that they give these settings until one is changed."""
        self._start = settings
        self._size(settings.rules).set(settings.size)
        self.food.set(None if settings.food == _usual_food(snakes) else settings.food)
        self.wrap.set(settings.wrap and not rule_set(settings.rules).wraps)
        if settings.walls:
            self.map.set(map_name(settings.width, settings.height, settings.walls) or _CUSTOM)

    def offered(self, rules: str) -> list[Field]:
        """The fields that change something under these rules."""
        chosen = rule_set(rules)
        edges, food = [self.wrap] * (not chosen.wraps), [self.food] * ("food" not in chosen.ignores)
        return [self._size(rules), self.map, *edges, *food]

    def settings(self, rules: str, snakes: int, terminal: TerminalSize) -> GameSettings:
        """Raises SettingsError if the map does not fit the size."""
        size, food = resolve_size(self._size(rules).value, terminal), DEFAULTS.food
        if self.food in self.offered(rules):
            food = self.food.value or _usual_food(snakes)
        start, custom = self._start, self.map.value == _CUSTOM
        if custom and size != start.size:
            raise SettingsError(f"This room's map is {start.size}. Choose that, or another map.")
        design = None if custom else self.map.value
        chosen = GameFlags(rules, size, self.wrap.value, design, food=food).settings()
        return replace(
            start,
            rules=rules,
            width=chosen.width,
            height=chosen.height,
            food=food,
            wrap=chosen.wrap,
            walls=start.walls if custom else chosen.walls,
        )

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
