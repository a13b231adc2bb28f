"""High scores, records, ratings and recent matches."""

from collections.abc import Iterable
from itertools import accumulate
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from tailchase_client.drawing.scores import SECTIONS, Styles
from tailchase_client.screens.page import Hint, Page, card
from tailchase_client.widgets.lines import Lines
from tailchase_shared.protocol.messages import Scores

_TABS = [f" {name} " for name in SECTIONS]


class ScoresScreen(Page[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,shift+tab", "turn(-1)", priority=True),
        Binding("right,tab", "turn(1)", priority=True),
    ]

    def __init__(self, title: str, scores: Scores) -> None:
        super().__init__()
        self._heading, self._scores, self._tab = title, scores, 0
        self._tabs, self._body = Lines(id="tabs"), Static()
        self._scroll = VerticalScroll(self._body)

    def content(self) -> ComposeResult:
        yield card(self._heading, self._tabs, self._scroll, wide=True)

    def hints(self) -> Iterable[Hint]:
        return [("←→", "turn the page"), ("↑↓", "scroll")]

    @property
    def _tab_labels(self) -> list[str]:
        """Where they do not all fit, only the chosen one is spelled out."""
        if sum(map(len, _TABS)) <= self._tabs.size.width:
            return _TABS
        return [tab if index == self._tab else " ○ " for index, tab in enumerate(_TABS)]

    def draw(self) -> None:
        palette, tabs = self.palette, Text()
        for index, tab in enumerate(self._tab_labels):
            tabs.append(tab, f"bold reverse {palette.accent}" if index == self._tab else "")
        self._tabs.show(tabs)
        styles = Styles(f"bold {palette.accent}", palette.muted, f"bold {palette.good}")
        section = list(SECTIONS.values())[self._tab]
        # The scroll bar takes a column.
        self._body.update(Text("\n").join(section(self._scores, styles, self._tabs.size.width - 1)))

    def action_turn(self, step: int) -> None:
        self._tab = (self._tab + step) % len(_TABS)
        self._scroll.scroll_home(animate=False)
        self.draw_now()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._tabs:
            column = event.screen_x - self._tabs.region.x
            clicked = sum(column >= end for end in accumulate(map(len, self._tab_labels[:-1])))
            self.action_turn(clicked - self._tab)
