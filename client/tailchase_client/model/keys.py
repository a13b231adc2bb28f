"""Which key steers which way, and which keys stand for others."""

import unicodedata

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.geometry import Direction

UP, RIGHT, DOWN, LEFT = Direction
# The order in which a layout names its keys, as in WASD.
_ORDER = (UP, LEFT, DOWN, RIGHT)
LAYOUTS = ("wasd", "zqsd", "esdf", "ijkl", ",aoe", "wars")
_ARROWS = {way.word: way for way in Direction}
# These are the same four keys, on QWERTY, AZERTY, Dvorak and Colemak keyboards.
_WASD_KEYS = ("wasd", "zqsd", ",aoe", "wars")
_VI = "khjl"
# These have a meaning during play.
_RESERVED = " p?"
# The letters of other scripts, in the order of the keys that carry them. A gap has no such letter.
_QWERTY = "qwertyuiop" + "asdfghjkl" + "zxcvbnm"
_SCRIPTS = {
    "Russian": "йцукенгшщз" + "фывапролд" + "ячсмить",
    "Ukrainian": "йцукенгшщз" + "фівапролд" + "ячсмить",
    "Greek": " ςερτυθιοπ" + "ασδφγηξκλ" + "ζχψωβνμ",
    "Arabic": "ضصثقفغعهخح" + "شسيبلاتنم" + "ئءؤر ىة",
    "Persian": "ضصثقفغعهخح" + "شسیبلاتنم" + "ظطزرذدپ",
}
_LATIN_TWINS = {
    letter: latin
    for letters in _SCRIPTS.values()
    for letter, latin in zip(letters, _QWERTY, strict=True)
    if letter != " "
}
# Terminals with the kitty protocol give the keypad's signs names of their own.
_KEYPAD_TWINS = {
    "add": "plus",
    "subtract": "minus",
    "multiply": "asterisk",
    "divide": "slash",
    "decimal": "full_stop",
    "separator": "comma",
    "equal": "equals_sign",
}
_TWINS = _LATIN_TWINS | _KEYPAD_TWINS


def twin_key(name: str) -> str:
    """The name of the key that does the same on the main part of a QWERTY keyboard."""
    modifiers, plus, key = name.rpartition("+")
    return modifiers + plus + _TWINS.get(key.lower(), key)


def check_layout(layout: str) -> str:
    keys = unicodedata.normalize("NFKC", layout).strip().lower()
    if not (len(keys) == len(set(keys)) == len(_ORDER) and keys.isprintable()):
        raise SettingsError("Give four different keys for up, left, down and right, such as zqsd.")
    if set(keys) & set(_RESERVED):
        raise SettingsError("Space, P and ? cannot steer: they pause and show help.")
    return keys


def steering_names(layout: str) -> str:
    """The keys that steer for a single player, in words."""
    if _letters(layout).keys() & _letters(_VI).keys():
        return f"the arrows or {layout.upper()}"
    return f"the arrows, {layout.upper()} or HJKL"


def steering_keys(layout: str, players: int) -> dict[str, tuple[int, Direction]]:
    """Each key's player and direction. A second player takes the letters."""
    letters = _letters(layout)
    if players > 1:
        arrows = {key: (0, way) for key, way in _ARROWS.items()}
        return arrows | {key: (1, way) for key, way in letters.items()}
    return {key: (0, way) for key, way in (_letters(_VI) | letters | _ARROWS).items()}


def _letters(layout: str) -> dict[str, Direction]:
    """What the layout's four keys type, in whichever script the keyboard is switched to."""
    qwerty = "wasd" if layout in _WASD_KEYS else layout
    ways = dict(zip(qwerty, _ORDER, strict=True))
    others = {letter: ways[latin] for letter, latin in _LATIN_TWINS.items() if latin in ways}
    return others | dict(zip(layout, _ORDER, strict=True))
