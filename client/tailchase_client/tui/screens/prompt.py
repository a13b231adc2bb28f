"""Asking for one line of text."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList

from tailchase_client.drawing.hints import Hints
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.widgets.choices import Choices
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.errors import TailchaseError

Answer = TypeVar("Answer")

_NO_CONTROLS = r"[^\x00-\x1f\x7f-\x9f]*"
_MAX_LENGTH = 200


class PromptScreen(Page[Answer | None]):
    """Stays open, saying what is wrong, until `read` accepts the text."""

    BINDINGS: ClassVar = [Binding("down", "app.focus_next")]
    OFFERS_HELP = False

    def __init__(
        self,
        title: str,
        note: str,
        read: Callable[[str], Answer],
        *,
        value: str = "",
        suggestions: Sequence[str] = (),
        secret: bool = False,
        failed: bool = False,
    ) -> None:
        """With `failed`, the note says why the last answer did not work."""
        super().__init__()
        self._heading, self._about, self._read = title, note, read
        self._suggestions, self._failed = suggestions, failed
        self._input = Input(value, password=secret, restrict=_NO_CONTROLS, max_length=_MAX_LENGTH)
        self._input.select_on_focus = not failed
        self._input.cursor_blink = False
        self._note = Lines(id="note")

    def content(self) -> ComposeResult:
        listed = [Choices(*(Text(f" {one}") for one in self._suggestions))]
        yield card(self._heading, self._input, *(listed if self._suggestions else ()), self._note)

    def hints(self) -> Hints:
        return [("Enter", "accept"), *([("Tab", "recent")] if self._suggestions else [])]

    def draw(self) -> None:
        self.show_note(self._note, self._about, bad=self._failed)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._accept(event.value)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._accept(self._suggestions[event.option_index])

    def _accept(self, text: str) -> None:
        try:
            self.close(self._read(text))
        except TailchaseError as error:
            self.say(str(error))
