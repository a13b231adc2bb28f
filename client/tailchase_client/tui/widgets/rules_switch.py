"""Survival and Race, side by side."""

from rich.text import Text
from textual import events
from textual.message import Message

from tailchase_client.drawing.captions import rules_title
from tailchase_client.tui.widgets.lines import Lines

_CHOICES = {
    "survival": "Last alive wins. Bodies kill.",
    "race": "First to 20 food, no contact.",
}


class RulesSwitch(Lines):
    """Lets the player pick one of the two main rule sets, and posts `Changed` when they do."""

    class Changed(Message):
        pass

    chosen = next(iter(_CHOICES))

    def choose(self, index: int) -> None:
        self.chosen = list(_CHOICES)[index]
        self.post_message(self.Changed())

    def draw(self) -> None:
        """Where both lines do not fit, only the chosen one is shown."""
        palette, names, lines = self.app.tileset.palette, Text(), Text()
        for rules, line in _CHOICES.items():
            on = rules == self.chosen
            name = f" {'●' if on else '○'} {rules_title(rules)}"
            names.append(name.ljust(self._column), f"bold {palette.good}" if on else palette.muted)
            if on or self._column > max(map(len, _CHOICES.values())):
                lines.append(f" {line}".ljust(self._column), "" if on else palette.muted)
        self.show(names, lines)

    def on_click(self, event: events.Click) -> None:
        self.choose(int(event.x >= self._column))

    @property
    def _column(self) -> int:
        return self.size.width // len(_CHOICES)
