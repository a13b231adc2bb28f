"""Base widgets that keep the drawing of a tick cheap."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Generic, TypeVar

from textual import getters
from textual.color import TRANSPARENT
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tailchase_client.drawing.tiles import Tileset
from tailchase_client.tui.base_app import BaseApp

Row = TypeVar("Row")


class RowsWidget(Widget, Generic[Row]):
    """Shows a list of rows, and redraws only those that changed."""

    app = getters.app(BaseApp)

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._rows: Sequence[Row] = ()
        self._strips: dict[int, Strip] = {}
        self._drawn_with: tuple[Tileset, int] | None = None

    def set_rows(self, rows: Sequence[Row]) -> None:
        old, self._rows = self._rows, rows
        width, regions = self.size.width, []
        for y, (before, after) in enumerate(zip_longest(old, rows)):
            if before != after:
                self._strips.pop(y, None)
                same = 0 if before is None or after is None else self.same_at_end(before, after)
                regions.append(Region(0, y, width - same, 1))
        if regions:
            self.refresh(*regions)

    def same_at_end(self, before: Row, after: Row) -> int:
        """How many columns at the right are unchanged. Textual always redraws from the left."""
        return 0

    def strip_for(self, row: Row, width: int) -> Strip:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        """Skips Textual's borders, padding and tints, which these widgets do not have."""
        tileset, width = self.app.tileset, self.size.width
        if self._drawn_with != (tileset, width):
            self._drawn_with = (tileset, width)
            self._strips.clear()
        return [self._strip(y, width).crop(crop.x, crop.right) for y in crop.line_range]

    def _strip(self, y: int, width: int) -> Strip:
        if y not in self._strips:
            strip = self.strip_for(self._rows[y], width) if y < len(self._rows) else Strip([])
            strip = strip.adjust_cell_length(width, self.app.tileset.text)
            for line_filter in self.get_line_filters():
                strip = strip.apply_filter(line_filter, TRANSPARENT)
            self._strips[y] = strip
        return self._strips[y]


class Blank(Widget):
    """A container with only the background behind its children. Textual draws every container
    under a changed row, and working out an ordinary one's colours costs more than the board."""

    app = getters.app(BaseApp)

    def render_lines(self, crop: Region) -> list[Strip]:
        return [Strip.blank(crop.width, self.app.tileset.text)] * crop.height
