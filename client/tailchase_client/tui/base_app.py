"""The part of the application that screens and widgets may use."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rich.color import Color
from rich.console import RenderableType
from textual import events
from textual._time import get_time
from textual.app import App
from textual.driver import Driver
from textual.filter import LineFilter
from textual.geometry import Size
from textual.message import Message
from textual.theme import BUILTIN_THEMES, Theme
from textual.widget import Widget

from tailchase_client.drawing.palettes import COLOURLESS, TERMINAL, THEMES, Palette
from tailchase_client.drawing.tiles import Tileset
from tailchase_client.model.keys import twin_key
from tailchase_client.model.terminal import TerminalSize
from tailchase_client.storage.preferences import Preferences, PreferenceStore
from tailchase_client.tui.ascii_filter import AsciiFilter
from tailchase_shared.protocol.ssh import LARGEST_WINDOW

if TYPE_CHECKING:
    from tailchase_shared.formats.replay import Replay


@dataclass
class AnalysisWanted(Message):
    """Asks the app for an analysis, which can lead to a room, and so no screen can import."""

    screen: Widget
    replay: "Replay"
    # The round to open on, if not the last.
    round: int | None = None


@dataclass
class Unsaved(Message):
    """Tells a screen why some of the player's progress is not on disk."""

    problem: str


class BaseApp(App[None]):
    """Keeps the theme and the tileset in line with the player's settings and with what the terminal
    can show. It knows no screen, so that every screen and widget can import it."""

    def __init__(self, store: PreferenceStore) -> None:
        # Without ansi_color, Textual would turn every short colour code into a long one.
        super().__init__(ansi_color=True)
        self.store, self.animation_level = store, "none"
        # Each class in app.tcss applies from that many columns or rows.
        self.HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (58, "-broad")]
        self.VERTICAL_BREAKPOINTS = [(0, "-short"), (21, "-tall")]
        # These are printed once the terminal is restored. The traceback is that of a failed bot.
        self.error: str | None = None
        self.traceback: Sequence[str] = ()
        self.parting_words: str | None = None
        # When the terminal was last written to, on the clock that dates key events.
        self.last_write = 0.0
        # While this is set, the keys that quit call it, and it may ask first. Signals never ask.
        self.instead_of_quitting: Callable[[], None] | None = None
        # Whether it may start processes for the engine. An ssh session may not.
        self.has_coach = True
        self._ascii = AsciiFilter()
        for palette in THEMES.values():
            self.register_theme(_theme(palette))
        self.apply_preferences()

    @property
    def preferences(self) -> Preferences:
        return self.store.current

    @property
    def terminal(self) -> TerminalSize:
        return TerminalSize(*self.size)

    @property
    def crash(self) -> Exception | None:
        """The unhandled exception that ended the app."""
        return self._exception

    def apply_preferences(self) -> None:
        palette = THEMES[self.preferences.theme]
        if self.no_color:
            palette = COLOURLESS
        elif self.console.color_system not in ("256", "truecolor"):
            palette = TERMINAL
        unicode = "utf" in (getattr(sys.__stdout__, "encoding", None) or "utf-8").lower()
        self.tileset = Tileset(palette, plain=self.preferences.ascii or not unicode)
        self.theme = palette.name
        for screen in self.screen_stack:
            for widget in screen.walk_children(Widget, with_self=True):
                widget.refresh()

    def report_unsaved(self, problem: str) -> None:
        """Where every store of progress reports its faults. The screen in view shows them, as the
        one that made the change may be covered or closed by then."""
        for screen in self.screen_stack[-1:]:
            screen.post_message(Unsaved(problem))

    def post_display_hook(self) -> None:
        self.last_write = get_time()

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, self._ascii] if self.tileset.plain else filters

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from tailchase_client.tui.posix_driver import PosixDriver

        return PosixDriver

    async def on_event(self, event: events.Event) -> None:
        """Bindings name only a key's usual twin. What the key types is left as it is."""
        if isinstance(event, events.Key):
            event.key = twin_key(event.key)
        elif isinstance(event, events.Resize):
            event.size = event.virtual_size = Size(*map(min, event.size, LARGEST_WINDOW))
        await super().on_event(event)

    async def action_quit(self) -> None:
        (self.instead_of_quitting or self.exit)()

    def panic(self, *renderables: RenderableType) -> None:
        """Textual sets no exit status for a crash in one of its threads."""
        self.exit(return_code=1)
        super().panic(*renderables)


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
