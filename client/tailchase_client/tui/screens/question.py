"""Asking for a yes or a no."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import OptionList, Static

from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.widgets.choices import Choices


class QuestionScreen(Page[bool | None]):
    """Its result is true only for a yes. It opens on the no, so a stray Enter agrees to nothing."""

    BINDINGS: ClassVar = [Binding("y,Y", "answer(True)"), Binding("n,N", "answer(False)")]
    HINTS = (("Y", "yes"), ("N", "no"), ("↑↓", "choose"), ("Enter", "confirm"))
    OFFERS_HELP = False
    AUTO_FOCUS = "Choices"

    def __init__(self, question: str, about: str, *, yes: str, no: str) -> None:
        super().__init__()
        self._question, self._about = question, about
        self._answers = Choices(Text(f" No, {no}"), Text(f" Yes, {yes}"))

    def content(self) -> ComposeResult:
        yield card(self._question, VerticalScroll(Static(Text(self._about))), self._answers)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close(bool(event.option_index))

    def action_answer(self, yes: bool) -> None:
        self.close(yes)
