"""A page of text."""

from typing import ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from tailchase_client.tui.screens.page import Page, card


class TextScreen(Page[None]):
    """Shows text that scrolls, such as the help or a traceback."""

    BINDINGS: ClassVar = [Binding("question_mark", "back")]
    OFFERS_HELP = False
    HINTS = (("↑↓", "scroll"),)

    def __init__(self, title: str, text: RenderableType) -> None:
        super().__init__()
        self._heading, self._text = title, text

    def content(self) -> ComposeResult:
        yield card(self._heading, VerticalScroll(Static(self._text)), wide=True)
