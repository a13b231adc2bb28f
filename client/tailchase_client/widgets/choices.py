"""A list to choose from."""

from textual import events
from textual.widgets import OptionList


class Choices(OptionList):
    """Textual's list, which raises if a key or a click comes before it has been drawn."""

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
