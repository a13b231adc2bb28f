"""Columns that line up, whatever script their text is in, and that fit the width they have."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

_GAP = 2
# Optional columns go before any text is cut shorter than this.
_READABLE = 16


class Column(NamedTuple):
    title: str = ""
    right: bool = False
    # Its text may be cut short.
    elastic: bool = False
    # It may be left out, and the last such column goes first.
    optional: bool = False


class Table:
    """Fits columns to a width, and gives each row as one line of text. Rich's table can neither
    drop a column nor give the single rows that a list of choices needs."""

    def __init__(
        self, columns: Sequence[Column], rows: Sequence[Sequence[str]], width: int
    ) -> None:
        self._columns = columns
        titles = [column.title for column in columns]
        self._widths = {
            index: max(map(cell_len, cells))
            for index, cells in enumerate(zip(titles, *rows, strict=True))
        }
        self._drop_optional(width)
        self._cut_elastic(width)

    def heading(self, style: str = "") -> Text:
        return self.row([column.title for column in self._columns], style)

    def row(self, cells: Sequence[str], style: str = "") -> Text:
        fitted = [Text(cells[index]) for index in self._widths]
        for text, (index, width) in zip(fitted, self._widths.items(), strict=True):
            text.truncate(width, overflow="ellipsis")
            text.align("right" if self._columns[index].right else "left", width)
        return Text.assemble((" " + (" " * _GAP).join(text.plain for text in fitted), style))

    def _drop_optional(self, width: int) -> None:
        for optional in reversed(range(len(self._columns))):
            least = [
                min(natural, _READABLE) if self._columns[index].elastic else natural
                for index, natural in self._widths.items()
            ]
            if self._columns[optional].optional and _span(least) > width:
                del self._widths[optional]

    def _cut_elastic(self, width: int) -> None:
        """The widest column is cut first."""
        widths = self._widths
        elastic = [index for index in widths if self._columns[index].elastic]
        for index in elastic:
            widths[index] = min(widths[index], max(1, width))
        for _ in range(_span(list(widths.values())) - width if elastic else 0):
            widest = max(elastic, key=widths.__getitem__)
            widths[widest] = max(1, widths[widest] - 1)


def _span(widths: Sequence[int]) -> int:
    """A row starts with one space."""
    return 1 + sum(widths) + _GAP * (len(widths) - 1)
