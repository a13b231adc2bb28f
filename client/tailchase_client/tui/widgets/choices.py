"""A list to choose from."""

from collections.abc import Iterable, Mapping

from rich.text import Text
from textual import events
from textual.widgets import OptionList
from textual.widgets.option_list import Option


class Choices(OptionList):
    """Textual's list, made safe against a key or a click that comes before it has been drawn."""

    @property
    def row_width(self) -> int:
        """The width without the scroll bar's column, whether or not the bar is shown."""
        return self.size.width - 1

    @property
    def chosen(self) -> str:
        """The id of the highlighted row, or nothing."""
        option = self.highlighted_option
        return "" if option is None else option.id or ""

    def update(self, rows: Mapping[str, Text]) -> None:
        """Show these rows, by id, and scroll no more than is needed. The highlight goes with its
        row, unless it is at the top, where someone who only watches wants to stay."""
        ids, before, scrolled = list(rows), self.highlighted, self.scroll_y
        place = ids.index(self.chosen) if before and self.chosen in rows else 0
        self.refill((Option(row, id) for id, row in rows.items()), place if rows else None)
        if rows and place != before:
            self.scroll_y = scrolled
            self.scroll_to_highlight()

    def refill(self, options: Iterable[Option | Text], highlighted: int | None) -> None:
        """A list that was scrolled with the wheel stays where it is."""
        scrolled, moved = self.scroll_y, highlighted != self.highlighted
        self.set_options(options)
        self.highlighted = highlighted
        if not moved:
            self.scroll_y = scrolled

    def action_page_up(self) -> None:
        self._move(-1)

    def action_page_down(self) -> None:
        self._move(1)

    def on_click(self, event: events.Click) -> None:
        if event.style.meta.get("option", 0) >= self.option_count:
            event.prevent_default()

    def _move(self, pages: int) -> None:
        """Every option takes one line."""
        goal = (self.highlighted or 0) + pages * self.size.height
        enabled = [index for index, option in enumerate(self.options) if not option.disabled]
        self.highlighted = min(enabled, key=lambda index: abs(index - goal), default=None)
