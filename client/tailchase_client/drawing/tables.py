"""Columns that line up, whatever script their text is in."""

from collections.abc import Sequence

from rich.text import Text


def table_row(cells: Sequence[str], widths: Sequence[int]) -> Text:
    """A negative width aligns its column to the right."""
    row = Text()
    for cell, width in zip(cells, widths, strict=True):
        text = Text(cell)
        text.truncate(abs(width), overflow="ellipsis")
        text.align("left" if width > 0 else "right", abs(width))
        row.append(" ").append(text)
    return row
