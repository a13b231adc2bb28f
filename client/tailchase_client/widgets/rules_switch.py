"""Survival and Race, side by side."""

from rich.text import Text
from textual import events
from textual.message import Message

from tailchase_client.drawing.captions import rules_title
from tailchase_client.widgets.lines import Lines

_CHOICES = {
    "survival": "Last alive wins. Bodies kill.",
    "race": "First to 20 food, no contact.",
}
_COLUMN = 32


class RulesSwitch(Lines):
    class Changed(Message):
        pass

    chosen = next(iter(_CHOICES))

    def choose(self, index: int) -> None:
        self.chosen = list(_CHOICES)[index]
        self.post_message(self.Changed())

    def draw(self) -> None:
        palette, names, lines = self.looks.palette, Text(), Text()
        for rules, line in _CHOICES.items():
            on = rules == self.chosen
            name = f" {'●' if on else '○'} {rules_title(rules)}"
            names.append(name.ljust(_COLUMN), f"bold {palette.good}" if on else palette.muted)
            lines.append(f" {line}".ljust(_COLUMN), "" if on else palette.muted)
        self.show(names, lines)

    def on_click(self, event: events.Click) -> None:
        self.choose(int(event.x >= _COLUMN))
