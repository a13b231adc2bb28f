"""Which key steers which way."""

import unicodedata

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.geometry import Direction

UP, RIGHT, DOWN, LEFT = Direction
# The order in which a layout names its keys, as in WASD.
_ORDER = (UP, LEFT, DOWN, RIGHT)
LAYOUTS = ("wasd", "zqsd", "esdf", "ijkl", ",aoe", "wars")
_ARROWS = {way.word: way for way in Direction}
_VI = dict(zip("khjl", _ORDER, strict=True))
# These have a meaning during play.
_RESERVED = " p?"


def check_layout(layout: str) -> str:
    keys = unicodedata.normalize("NFKC", layout).strip().lower()
    if not (len(keys) == len(set(keys)) == len(_ORDER) and keys.isprintable()):
        raise SettingsError("Give four different keys for up, left, down and right, such as zqsd.")
    if set(keys) & set(_RESERVED):
        raise SettingsError("Space, P and ? cannot steer: they pause and show help.")
    return keys


def steering_names(layout: str) -> str:
    """The keys that steer for a single player, in words."""
    if set(layout) & set(_VI):
        return f"the arrows or {layout.upper()}"
    return f"the arrows, {layout.upper()} or HJKL"


def steering_keys(layout: str, players: int) -> dict[str, tuple[int, Direction]]:
    """Each key's player and direction. A second player takes the letters."""
    letters = dict(zip(layout, _ORDER, strict=True))
    if players > 1:
        arrows = {key: (0, way) for key, way in _ARROWS.items()}
        return arrows | {key: (1, way) for key, way in letters.items()}
    return {key: (0, way) for key, way in (_VI | letters | _ARROWS).items()}
