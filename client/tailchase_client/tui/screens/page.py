"""What every screen has: key hints, short messages, a way back, and help."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import events, getters
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import Screen
from textual.widget import Widget
from textual.worker import Worker

from tailchase_client.drawing.hints import Hint, Hints, hint_line
from tailchase_client.drawing.palettes import Palette
from tailchase_client.model.keys import steering_keys
from tailchase_client.tui.base_app import BaseApp, Unsaved
from tailchase_client.tui.widgets.lines import Lines
from tailchase_client.tui.widgets.rows import Blank
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.names import printable

Result = TypeVar("Result")
Answer = TypeVar("Answer")

FRAME_SECONDS = 1 / 60
_NEWS_SECONDS = 6.0


def card(title: str, *children: Widget, wide: bool = False) -> Vertical:
    box = Vertical(*children, classes="card wide" if wide else "card")
    box.border_title = Text(title)
    return box


class Page(Screen[Result], Blank):
    """The base of every screen. A subclass fills its widgets in `draw`, and calls `redraw` whenever
    they may be out of date. A covered screen is not drawn until it is shown again."""

    BINDINGS: ClassVar = [Binding("escape", "back"), Binding("question_mark", "app.help")]
    HINTS: ClassVar[tuple[Hint, ...]] = ()
    OFFERS_HELP = True
    # What the hints say that Esc does.
    BACK = "back"
    app = getters.app(BaseApp)

    def __init__(self) -> None:
        super().__init__()
        self._hints = Lines(id="hints", centred=True)
        self._news: tuple[Text, float] = (Text(), 0.0)
        self._next_draw: asyncio.TimerHandle | None = None
        self._drawn_at = 0.0
        self._attempt: Worker[None] | None = None
        # What the attempt is waiting for, if Esc may give up on it.
        self.awaited: str | None = None

    @property
    def palette(self) -> Palette:
        return self.app.tileset.palette

    @property
    def is_first(self) -> bool:
        """Whether the program started on this screen. Textual has one of its own below."""
        return self.app.screen_stack[1:2] == [self]

    @property
    def way_out(self) -> str:
        """What Esc does just now."""
        return "cancel" if self.awaited else "quit" if self.is_first else self.BACK

    @property
    def news(self) -> Text | None:
        text, until = self._news
        if not text or time.monotonic() >= until:
            return None
        self.redraw(until - time.monotonic())
        return text

    def content(self) -> ComposeResult:
        raise NotImplementedError

    def hints(self) -> Hints:
        """The keys to offer, most important first. Those that do not fit are left out."""
        return self.HINTS

    def draw(self) -> None:
        pass

    def compose(self) -> ComposeResult:
        yield from self.content()
        yield self._hints

    def on_screen_resume(self) -> None:
        self.draw_now()

    on_resize = on_screen_resume

    def on_screen_suspend(self) -> None:
        self.awaited = None
        # Textual keeps the drawn lines of its last thousand widgets, even those of closed screens.
        for widget in self.walk_children(Widget):
            widget.refresh()

    def on_lines_resized(self) -> None:
        self.redraw()

    def on_unsaved(self, event: Unsaved) -> None:
        self.say(event.problem)

    def on_unmount(self) -> None:
        self._cancel_draw()

    def redraw(self, after: float = 0.0) -> None:
        """Draw within `after` seconds, but never more than 60 times a second."""
        loop = asyncio.get_running_loop()
        when = max(loop.time() + after, self._drawn_at + FRAME_SECONDS)
        if self._next_draw is None or when < self._next_draw.when():
            self._cancel_draw()
            self._next_draw = loop.call_at(when, self.call_later, self.draw_now)

    def draw_now(self) -> None:
        self._cancel_draw()
        if self.is_attached and self.is_active and self._hints.is_attached:
            self._drawn_at = asyncio.get_running_loop().time()
            self.draw()
            leave = "Esc", self.way_out
            last = (("?", "help"), leave) if self.OFFERS_HELP else (leave,)
            self._hints.show(hint_line(tuple(self.hints()), last, self.size.width, self.palette))

    def steering(self, event: events.Key, players: int = 1) -> tuple[int, Direction] | None:
        """The player and the direction that a key steers for. While there is something to steer,
        a screen stops such a key, so that it has no other job."""
        pressed = event.character.lower() if event.is_printable and event.character else event.key
        return steering_keys(self.app.preferences.keys, players).get(pressed)

    def say(self, news: str, *, good: bool = False) -> None:
        """Show a message for a few seconds. An empty one removes the last."""
        colour = self.palette.good if good else self.palette.bad
        self._news = (Text(printable(news), f"bold {colour}"), time.monotonic() + _NEWS_SECONDS)
        self.redraw()

    def show_note(self, note: Lines, text: str, *, bad: bool = False) -> None:
        """Show the latest message if there is one, and otherwise the text."""
        shown = self.news or Text(text, f"bold {self.palette.bad}" if bad else self.palette.muted)
        lines = shown.wrap(self.app.console, max(2, note.size.width or self.size.width) - 1)
        note.show(*(Text(" ") + line for line in lines))

    def attempt(self, task: Callable[[], Awaitable[None]]) -> None:
        """Run one task at a time, and show what goes wrong with it."""

        async def run() -> None:
            try:
                await task()
            except TailchaseError as error:
                self.say(str(error))
            finally:
                self.wait_for(None)

        if self._attempt is None or self._attempt.is_finished:
            self._news = (Text(), 0.0)
            self._attempt = self.run_worker(run)

    async def open(self, screen: Screen[Answer]) -> Answer:
        """From an attempt: show a screen right on top of this one, and return its result.

        Textual's `push_screen_wait` first runs the app's pending work. If that is closing this very
        page, it cancels the attempt and the whole app with it.
        """
        if self not in self.app.screen_stack:
            raise asyncio.CancelledError
        self.come_to_front()
        return await asyncio.shield(self.app.push_screen(screen, wait_for_dismiss=True))

    def close(self, result: Result | None = None) -> None:
        """A second key press can arrive after the screen has closed, and then does nothing."""
        if self.is_active:
            self.dismiss(result)

    def come_to_front(self) -> None:
        """Close the screens above this one now. Textual's `pop_until_active` acts later, on
        whatever is on top by then."""
        while self in self.app.screen_stack[:-1]:
            self.app.screen.dismiss()

    def wait_for(self, what: str | None) -> None:
        """Until the attempt ends or opens another screen, Esc cancels it."""
        self.awaited = what
        self.redraw()

    def action_back(self) -> None:
        if self.awaited and self._attempt is not None:
            self._attempt.cancel()
        elif self.is_first:
            self.app.exit()
        else:
            self.close()

    def _cancel_draw(self) -> None:
        if self._next_draw is not None:
            self._next_draw.cancel()
            self._next_draw = None
