"""What the project's widgets have in common."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, TypeVar, cast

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
        changed = [y for y in range(max(len(old), len(rows))) if old[y : y + 1] != rows[y : y + 1]]
        for y in changed:
            self._strips.pop(y, None)
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def strip_for(self, row: Row, width: int) -> Strip:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        looks, width = self.looks, self.size.width
        if self._drawn_with != (looks, width):
            self._drawn_with = (looks, width)
            self._strips.clear()
        if y not in self._strips:
            strip = self.strip_for(self._rows[y], width) if y < len(self._rows) else Strip([])
            self._strips[y] = strip.adjust_cell_length(width, looks.text)
        return self._strips[y]
