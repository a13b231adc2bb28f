"""A filter that turns everything on the screen into ASCII."""

import unicodedata
from functools import lru_cache

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_STAND_INS = {
    "-": "─━╌–—▔",
    "=": "═",
    "|": "│┃║╎▏▎▊▐▌",
    "+": "╭╮╰╯┌┐└┘┏┓┗┛╔╗╚╝├┤┬┴",
    "#": "█▓",
    "%": "▒",
    ":": "░▪",
    '"': "▀",
    "_": "▄▁▂▃▅▆▇",
    "^": "▲↑",
    "v": "▼↓",
    "<": "◄←‹",
    ">": "►→›",
    "*": "●♥",
    "o": "○",
    ".": "·…",
    "x": "×╳",
    "/": "╱",
    "\\": "╲",
    "u": "µ",
    "~": "±",
    " ": "\u2800",
}
_TABLE = {fancy: plain for plain, group in _STAND_INS.items() for fancy in group}


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    """ASCII of the same width."""
    if character in _TABLE:
        return _TABLE[character]
    if "\u2800" < character <= "\u28ff":
        return "*"
    bare, width = unicodedata.normalize("NFKD", character)[0], cell_len(character)
    return bare if bare.isascii() and width == 1 else "?" * width


def to_ascii(text: str) -> str:
    if text.isascii():
        return text
    width = cell_len(text)
    # A sequence of emoji is narrower than its parts.
    return "".join(map(_plain, text))[:width].ljust(width)


class AsciiFilter(LineFilter):
    """Replaces each character with ASCII of the same width, so that the layout is unchanged."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]
