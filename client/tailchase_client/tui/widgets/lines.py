"""Text that changes often. It is never read as markup."""

from rich.segment import Segment
from rich.text import Text
from textual.message import Message
from textual.strip import Strip

from tailchase_client.tui.widgets.rows import RowsWidget


class Lines(RowsWidget[Text]):
    """Shows each text on one row, cut short with an ellipsis if it is too long."""

    class Resized(Message):
        pass

    def __init__(self, *, id: str | None = None, centred: bool = False) -> None:
        super().__init__(id=id)
        self._centred = centred

    def show(self, *lines: Text) -> None:
        # Text's own equality overlooks the style of the whole, but not that of a part.
        self.set_rows([Text.assemble(line) if line.style else line for line in lines])

    def on_resize(self) -> None:
        """Tell the page, which chose these lines for the old size."""
        self.post_message(self.Resized())

    def strip_for(self, row: Text, width: int) -> Strip:
        line = row.copy()
        if line.cell_len > width:
            line.rstrip()
        line.truncate(width, overflow="ellipsis")
        margin = " " * ((width - line.cell_len) // 2 if self._centred else 0)
        segments = [Segment(margin), *line.render(self.app.console)]
        return Strip(Segment.simplify(Segment.apply_style(segments, self.app.tileset.text)))
