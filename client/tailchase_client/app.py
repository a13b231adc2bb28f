"""The Textual application: its theme, and the keys that work everywhere."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from rich.color import Color
from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES, Theme
from textual.widget import Widget

from tailchase_client.drawing.ascii import AsciiFilter
from tailchase_client.drawing.looks import Looks
from tailchase_client.drawing.palettes import COLOURLESS, TERMINAL, THEMES, Palette
from tailchase_client.fitting import Terminal
from tailchase_client.launcher import Launcher


class TailchaseApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "Tailchase"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self, launcher: Launcher, first_screen: Callable[[], Screen[Any]]) -> None:
        # Without ansi_color, Textual would turn every short colour code into a long one.
        super().__init__(ansi_color=True)
        self.launcher, self._first_screen = launcher, first_screen
        self.animation_level = "none"
        # Classes for app.tcss, each from that many columns or rows.
        self.HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (58, "-broad")]
        self.VERTICAL_BREAKPOINTS = [(0, "-short"), (21, "-tall")]
        # Printed once the terminal is restored: an error if there is one, after a bot's traceback.
        self.error: str | None = None
        self.traceback: Sequence[str] = ()
        self._ascii = AsciiFilter()
        for palette in THEMES.values():
            self.register_theme(_theme(palette))
        self.apply_preferences()

    @property
    def terminal(self) -> Terminal:
        return Terminal(*self.size)

    def apply_preferences(self) -> None:
        preferences = self.launcher.preferences
        palette = THEMES[preferences.theme]
        if self.no_color:
            palette = COLOURLESS
        elif self.console.color_system not in ("256", "truecolor"):
            palette = TERMINAL
        unicode = "utf" in (getattr(sys.__stdout__, "encoding", None) or "utf-8").lower()
        self.looks = Looks(palette, plain=preferences.ascii or not unicode)
        self.theme = palette.name
        for screen in self.screen_stack:
            for widget in screen.walk_children(Widget, with_self=True):
                widget.refresh()

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, self._ascii] if self.looks.plain else filters

    def on_mount(self) -> None:
        self.push_screen(self._first_screen())


def _theme(palette: Palette) -> Theme:
    """The palette for Textual's own widgets: $primary is muted, and $secondary faint."""
    if palette.basic:
        ansi, plain = BUILTIN_THEMES["ansi-dark"], "ansi_default"
        return replace(
            ansi, name=palette.name, primary=plain, secondary=plain, accent="ansi_yellow"
        )

    def rgb(colour: str) -> str:
        return Color.parse(colour).get_truecolor().hex

    return Theme(
        palette.name,
        primary=rgb(palette.muted),
        secondary=rgb(palette.faint),
        accent=rgb(palette.accent),
        foreground=rgb(palette.text),
        background=rgb(palette.background),
        dark=palette.dark,
        variables={"block-cursor-foreground": rgb(palette.background)},
    )
