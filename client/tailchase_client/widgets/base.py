"""What the project's widgets have in common."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from textual.color import TRANSPARENT
from textual.dom import DOMNode
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tailchase_client.drawing.looks import Looks

if TYPE_CHECKING:
    from tailchase_client.app import TailchaseApp

Row = TypeVar("Row")


def app_of(node: DOMNode) -> "TailchaseApp":
    return cast("TailchaseApp", node.app)


class RowsWidget(Widget, Generic[Row]):
    """Redraws only the rows that changed, which is what keeps a tick cheap."""

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._rows: Sequence[Row] = ()
        self._strips: dict[int, Strip] = {}
        self._drawn_with: tuple[Looks, int] | None = None

    @property
    def looks(self) -> Looks:
        return app_of(self).looks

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
        """Columns at the right that need no redrawing. Textual always draws a row from its left."""
        return 0

    def strip_for(self, row: Row, width: int) -> Strip:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        """Skips Textual's borders, padding and tints, which these widgets do not have."""
        looks, width = self.looks, self.size.width
        if self._drawn_with != (looks, width):
            self._drawn_with = (looks, width)
            self._strips.clear()
        return [self._strip(y, width).crop(crop.x, crop.right) for y in crop.line_range]

    def _strip(self, y: int, width: int) -> Strip:
        if y not in self._strips:
            strip = self.strip_for(self._rows[y], width) if y < len(self._rows) else Strip([])
            strip = strip.adjust_cell_length(width, self.looks.text)
            for line_filter in self.get_line_filters():
                strip = strip.apply_filter(line_filter, TRANSPARENT)
            self._strips[y] = strip
        return self._strips[y]


class Blank(Widget):
    """A container with only the background behind its children. Textual draws every container
    under a changed row, and working out an ordinary one's colours costs more than the board."""

    def render_lines(self, crop: Region) -> list[Strip]:
        return [Strip.blank(crop.width, app_of(self).looks.text)] * crop.height
