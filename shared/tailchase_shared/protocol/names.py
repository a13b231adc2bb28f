"""Text from other people: names, and anything else that may reach a screen or a log."""

import re
import unicodedata

from rich.cells import cell_len, set_cell_size

from tailchase_shared.errors import TailchaseError

MAX_NAME_WIDTH = 16
# Combining marks take no room, so the width alone does not bound a name.
_MAX_NAME_CHARACTERS = 48
# Persian, Indic scripts and emoji need these two invisible characters.
_JOINERS = "\u200c\u200d"
# Letters and symbols by category, but drawn as nothing: the Hangul fillers and the Braille blank.
_BLANKS = "\u115f\u1160\u3164\uffa0\u2800"
_UNSAFE_CATEGORIES = {"Cc", "Cf", "Cs", "Co", "Zl", "Zp"}
# A character that this Python does not know yet is safe, unless it lies where Unicode keeps room
# for invisible ones, or will never be a character.
_RESERVED = re.compile("[\u2060-\u206f\ufdd0-\ufdef\ufff0-\ufff8\U000e0000-\U000e0fff]")
_LAST_IN_PLANE = 0xFFFE
# A region's flag, such as Scotland's, is a black flag and the region's code in invisible tags.
_BLACK_FLAG = "\U0001f3f4"
_REGION_FLAG = re.compile(
    f"{_BLACK_FLAG}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{{3,7}}\U000e007f"
)
_FLAG_OR_CHARACTER = re.compile(f"{_REGION_FLAG.pattern}|.", re.DOTALL)
# A spreadsheet runs a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@")
# It turns 007 into 7, 1e3 into 1000 and 3-4 or Mar1 into a date.
_MONTH = r"jan|feb|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?|oct|nov|dec"
_VALUE = re.compile(rf"true|false|(?=.*\d)(?:[\d\s.,:/%$€£()+-]|(?<=\d)e|[ap]m\b|{_MONTH})+", re.I)


def _is_unsafe(character: str) -> bool:
    category = unicodedata.category(character)
    if category == "Cn":
        return bool(_RESERVED.match(character)) or ord(character) & 0xFFFF >= _LAST_IN_PLANE
    return category in _UNSAFE_CATEGORIES and character not in _JOINERS


def _normal_form(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def printable(text: str) -> str:
    """The text with every control character replaced by U+FFFD."""
    if text.isprintable():
        return text
    return "".join(
        "\ufffd" if _is_unsafe(part[0]) else part for part in _FLAG_OR_CHARACTER.findall(text)
    )


def spreadsheet_text(text: str) -> str:
    """The text as a CSV cell that no spreadsheet takes for a formula."""
    formula = unicodedata.normalize("NFKC", text).lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if formula else text


def spreadsheet_name(name: str) -> str:
    """The name as a CSV cell that no spreadsheet takes for a formula, a number or a date."""
    return f"'{name}" if _VALUE.fullmatch(name) else spreadsheet_text(name)


def clean_name(name: str) -> str:
    """A player's name in its normal form. Raises TailchaseError, with the reason, if unusable."""
    too_long = TailchaseError(f"A name can be at most {MAX_NAME_WIDTH} letters wide.")
    if len(name) > _MAX_NAME_CHARACTERS:
        raise too_long
    if printable(name) != name:
        raise TailchaseError("A name cannot hold control characters.")
    name = _normal_form(name)
    if cell_len(name) > MAX_NAME_WIDTH:
        raise too_long
    if not name or cell_len(name[0]) == 0 or name[0] in _BLANKS:
        raise TailchaseError("A name must start with a visible character.")
    return name


def fit_name(text: str) -> str:
    """A name made from text that nobody can be asked to change, such as a file's name."""
    name = printable(_normal_form(text)[:_MAX_NAME_CHARACTERS])
    if cell_len(name) <= MAX_NAME_WIDTH:
        return name
    return set_cell_size(name, MAX_NAME_WIDTH - 1).rstrip() + "…"


def name_key(name: str) -> str:
    """Equal for names that differ only in case, width, joiners or a flag's invisible tags."""
    folded = unicodedata.normalize("NFKC", _REGION_FLAG.sub(_BLACK_FLAG, name)).casefold()
    return "".join(character for character in folded if character not in _JOINERS)
