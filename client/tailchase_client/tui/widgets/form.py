"""A list of settings, each changed with the left and right keys or a click."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.message import Message

from tailchase_client.tui.widgets.choices import Choices


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return str(value)


@dataclass(eq=False)
class Field:
    """One setting of a form. Its value is always one of its `values`."""

    label: str
    values: Sequence[Any]
    value: Any
    # One line about the setting, or a function that gives one for each value.
    about: str | Callable[[Any], str]
    shown: Callable[[Any], str] = _shown

    def __post_init__(self) -> None:
        self.set(self.value)

    def set(self, value: object) -> None:
        """A value from the settings file or from a room need not be among those offered."""
        self.value = value
        if value not in self.values:
            self.values = [*self.values, value]

    @property
    def text(self) -> str:
        shown = self.shown(self.value)
        return f"‹ {shown} ›" if len(self.values) > 1 else f"  {shown}"

    @property
    def note(self) -> str:
        return self.about if isinstance(self.about, str) else self.about(self.value)

    def choose(self, shown: str) -> None:
        """Take the value that is shown as this text, if there is one."""
        self.value = next((one for one in self.values if self.shown(one) == shown), self.value)

    def turn(self, step: int) -> None:
        self.value = self.values[(self.values.index(self.value) + step) % len(self.values)]


class Form(Choices):
    """Shows one field a row, and posts `Changed` or `Submitted` when the player acts on one."""

    BINDINGS: ClassVar = [
        Binding("left", "turn(-1)"),
        Binding("right,space", "turn(1)"),
        Binding("enter", "submit"),
    ]

    @dataclass
    class Changed(Message):
        field: Field

    class Submitted(Message):
        pass

    def __init__(self, *fields: Field) -> None:
        super().__init__(*_rows(fields))
        self.fields = fields
        self._clicked_column = 0

    @property
    def current(self) -> Field:
        return self.fields[self.highlighted or 0]

    def set_fields(self, *fields: Field) -> None:
        highlighted, self.fields = self.highlighted or 0, fields
        self.set_options(_rows(fields))
        self.highlighted = min(highlighted, len(fields) - 1) if fields else None

    def action_turn(self, step: int) -> None:
        self.current.turn(step)
        self.set_fields(*self.fields)
        self.post_message(self.Changed(self.current))

    def action_submit(self) -> None:
        self.post_message(self.Submitted())

    def on_click(self, event: events.Click) -> None:
        self._clicked_column = event.x

    def action_select(self) -> None:
        """OptionList calls this for a click. One on the left arrow, or beside it, turns back."""
        if len(self.current.values) > 1:
            arrow = _rows(self.fields)[self.highlighted or 0].plain.index("‹")
            self.action_turn(-1 if abs(self._clicked_column - arrow) <= 1 else 1)
        else:
            self.action_submit()


def _rows(fields: Sequence[Field]) -> list[Text]:
    indent = max((cell_len(field.label) for field in fields), default=0) + 2
    return [Text(f" {field.label.ljust(indent)}{field.text}") for field in fields]
