"""High scores, records, ratings and recent matches."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static, Tabs

from tailchase_client.drawing.score_text import SECTIONS, Styles
from tailchase_client.tui.screens.page import Page, card
from tailchase_shared.protocol.messages import Scores


class ScoresScreen(Page[None]):
    """Shows each section of the scores under its own tab."""

    BINDINGS: ClassVar = [
        Binding("left,shift+tab", "turn('previous')", priority=True),
        Binding("right,tab", "turn('next')", priority=True),
    ]
    HINTS = (("←→", "turn the page"), ("↑↓", "scroll"))

    def __init__(self, title: str, scores: Scores) -> None:
        super().__init__()
        self._heading, self._scores = title, scores
        self._tabs, self._body = Tabs(*SECTIONS), Static()
        # The up and down keys must always scroll the text.
        self._tabs.can_focus = False
        self._scroll = VerticalScroll(self._body)

    def content(self) -> ComposeResult:
        yield card(self._heading, self._tabs, self._scroll, wide=True)

    def draw(self) -> None:
        if (tab := self._tabs.active_tab) is not None:
            palette = self.palette
            styles = Styles(f"bold {palette.accent}", palette.muted, f"bold {palette.good}")
            # The scroll bar takes a column.
            lines = SECTIONS[tab.label_text](self._scores, styles, self._tabs.size.width - 1)
            self._body.update(Text("\n").join(lines))

    async def action_turn(self, way: str) -> None:
        await self._tabs.run_action(f"{way}_tab")

    def on_tabs_tab_activated(self) -> None:
        self._scroll.scroll_home(animate=False)
        self.redraw()
