"""QR codes as styled text."""

from functools import lru_cache

from rich.text import Text

from tailchase_client.drawing.tiles import Tileset

# Whether each module, which is one square of the code, is dark.
Modules = list[list[bool]]

# The standard asks for a margin of four modules. Phones manage with two.
_MARGINS = (4, 2)
# Whatever the theme, a code is black on white. A terminal's own colour scheme cannot change these.
_COLOURS = {True: "color(16)", False: "color(231)"}


def smallest_size(link: str, tileset: Tileset) -> tuple[int, int]:
    """The columns and rows that the link's code needs."""
    return _size(len(_modules(link, _MARGINS[-1])) * _scale_step(tileset))


def qr_code(link: str, tileset: Tileset, columns: int, rows: int, *, dark: bool) -> list[Text]:
    """The largest code that fits, or no lines if none does. Without colour it is drawn in the
    terminal's own ink, and `dark` says whether that terminal's background is dark."""
    for margin in _MARGINS:
        modules, step = _modules(link, margin), _scale_step(tileset)
        if scale := min(columns, 2 * rows) // len(modules) // step * step:
            dots = [[module for module in row for _ in range(scale)] for row in modules]
            dots = [row for row in dots for _ in range(scale)]
            # A character is two dots high, so an odd side takes one more row of margin.
            pairs = zip(dots[::2], [*dots[1::2], dots[0]], strict=False)
            return [_line(upper, lower, tileset, dark=dark) for upper, lower in pairs]
    return []


@lru_cache(maxsize=4)
def _modules(link: str, margin: int) -> Modules:
    import segno

    # A screen gets no scratches, so the least error correction does, and keeps the code small.
    code = segno.make_qr(link, error="L")
    return [[bool(module) for module in row] for row in code.matrix_iter(border=margin)]


def _scale_step(tileset: Tileset) -> int:
    """ASCII has no half blocks, so there a module must be a whole number of rows."""
    return 2 if tileset.plain else 1


def _size(dots: int) -> tuple[int, int]:
    return dots, (dots + 1) // 2


def _line(upper: list[bool], lower: list[bool], tileset: Tileset, *, dark: bool) -> Text:
    line = Text()
    for top, bottom in zip(upper, lower, strict=True):
        if not tileset.palette.colourless:
            # A background fills its cell, where a font's block may leave gaps.
            line.append(" " if top == bottom else "▄", f"{_COLOURS[bottom]} on {_COLOURS[top]}")
        elif top == bottom:
            line.append(" ", "reverse" if top != dark else "")
        else:
            line.append("▀" if top != dark else "▄")
    return line
