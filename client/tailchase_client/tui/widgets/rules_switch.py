"""Survival, Race and Battlesnake, side by side."""

from rich.text import Text
from textual import events

from tailchase_client.drawing.captions import rules_title
from tailchase_client.tui.widgets.form import Field, Form
from tailchase_client.tui.widgets.lines import Lines

_CHOICES = {
    "survival": "Last alive wins.",
    "race": "First to 20 food.",
    "battlesnake": "Eat or starve.",
}


class RulesSwitch(Lines):
    """Lets the player pick a kind of rules, and posts `Form.Changed` when they do."""

    def __init__(self) -> None:
        super().__init__()
        self.field = Field("Rules", list(_CHOICES), next(iter(_CHOICES)), "")

    def turn(self, step: int) -> None:
        self._choose(self.field.values.index(self.field.value) + step)

    def draw(self) -> None:
        """Where the lines do not fit, only the chosen one is shown."""
        palette, names, lines = self.app.tileset.palette, Text(), Text()
        for rules, line in _CHOICES.items():
            on = rules == self.field.value
            name = f" {'●' if on else '○'} {rules_title(rules)}"
            names.append(name.ljust(self._column), f"bold {palette.good}" if on else palette.muted)
            if on or self._column > max(map(len, _CHOICES.values())):
                lines.append(f" {line}".ljust(self._column), "" if on else palette.muted)
        self.show(names, lines)

    def on_click(self, event: events.Click) -> None:
        self._choose(event.x // max(1, self._column))

    def _choose(self, index: int) -> None:
        self.field.value = self.field.values[max(0, min(index, len(_CHOICES) - 1))]
        self.post_message(Form.Changed(self.field))

    @property
    def _column(self) -> int:
        # The last name is the longest, and gets two more columns.
        return (self.size.width - 2) // len(_CHOICES)
