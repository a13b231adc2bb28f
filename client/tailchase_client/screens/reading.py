"""A page of text."""

from collections.abc import Iterable

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from tailchase_client.screens.page import Hint, Page, card


class ReadingScreen(Page[None]):
    OFFERS_HELP = False

    def __init__(self, title: str, text: Text) -> None:
        super().__init__()
        self._heading, self._text = title, text

    def content(self) -> ComposeResult:
        yield card(self._heading, VerticalScroll(Static(self._text)), wide=True)

    def hints(self) -> Iterable[Hint]:
        return [("↑↓", "scroll")]

    def action_help(self) -> None:
        self.action_back()
