"""A list of replays: those that this machine has stored, or those in a folder."""

import asyncio
import time
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList
from textual.worker import Worker

from tailchase_client.drawing.captions import DOT
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.replay_text import GAMES, MATCHES, ReplayRow, replay_row
from tailchase_client.drawing.tables import Column, Table
from tailchase_client.storage import replay_library
from tailchase_client.storage.replay_library import ReplayFolder
from tailchase_client.tui.base_app import AnalysisWanted
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.screens.prompt import PromptScreen
from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_client.tui.widgets.choices import Choices
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.formats.replay import ReplayError, open_replay
from tailchase_shared.protocol.names import printable

# The list is filled again after each spell of reading. They grow, since a long list fills slowly.
_FIRST_SPELL_SECONDS = 0.1
_LONGEST_SPELL_SECONDS = 2.0


class ReplayListScreen(Page[None]):
    """Lists the replays as it reads them, since finding a winner means playing each round through.
    A file that cannot be played is listed as such. It never changes a `folder` that it is given."""

    BINDINGS: ClassVar = [
        Binding("a,A", "analyse"),
        Binding("f,F", "keep"),
        Binding("s,S", "sort"),
        Binding("slash", "find"),
    ]

    def __init__(self, folder: ReplayFolder | None = None, *, explain: bool = False) -> None:
        super().__init__()
        self._folder, self._listing = folder, MATCHES if folder is None else GAMES
        self._order, self._wanted = next(iter(self._listing.orders)), ""
        self._explain, self._reading = explain, True
        # None stands for a file that cannot be played.
        self._rows: dict[Path, ReplayRow | None] = {}
        self._listed: list[Path] = []
        self._filled_for: int | None = None
        self._heading, self._note = Lines(), Lines(id="note")
        self._list = Choices()

    def content(self) -> ComposeResult:
        where = "" if self._folder is None else f"{DOT}{printable(str(self._folder.path))}"
        self._card = card(f"Replays{where}", self._heading, self._list, self._note, wide=True)
        yield self._card

    def hints(self) -> Hints:
        if self._rows:
            yield from (("Enter", "watch"), ("A", "analyse"))
            yield "S", f"sort (by {self._order})"
            if self._folder is None:
                yield "F", "keep for good"
            yield from (("/", "find"), ("↑↓", "choose"))

    def draw(self) -> None:
        if self._filled_for != self._list.row_width:
            self._fill(self._chosen)
        if (path := self._chosen) is not None:
            rules = [row.rules] if (row := self._rows[path]) else []
            self.show_note(self._note, DOT.join([printable(str(path)), *rules]))
        elif self._wanted:
            self.show_note(self._note, "Esc shows every replay again.")
        elif self._folder is None:
            self.show_note(self._note, "Every match that you play is recorded here.")

    def on_mount(self) -> None:
        self._reader: Worker[None] = self.run_worker(self._read_all)

    def on_option_list_option_highlighted(self) -> None:
        self.say("")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        path = self._listed[event.option_index]

        async def watch() -> None:
            await self.open(ReplayScreen(open_replay(path), explain=self._explain))

        self.attempt(watch)

    def action_analyse(self) -> None:
        async def analyse() -> None:
            if (path := self._chosen) is not None:
                self.post_message(AnalysisWanted(self, open_replay(path)))

        self.attempt(analyse)

    def action_keep(self) -> None:
        async def keep() -> None:
            if (path := self._chosen) is not None and self._folder is None:
                kept = replay_library.keep(path)
                self._rows = {kept if one == path else one: row for one, row in self._rows.items()}
                self._fill(kept)

        self.attempt(keep)

    def action_sort(self) -> None:
        orders = list(self._listing.orders)
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]
        self._fill(None)

    def action_find(self) -> None:
        async def ask() -> None:
            note = "Type part of a name. With two names, you get the games between them."
            prompt = PromptScreen("Find a player", note, str.strip, value=self._wanted)
            if (wanted := await self.open(prompt)) is not None:
                self._wanted = wanted
                self._fill(None)

        self.attempt(ask)

    def action_back(self) -> None:
        if self._wanted:
            self._wanted = ""
            self._fill(self._chosen)
        else:
            super().action_back()

    @property
    def way_out(self) -> str:
        return "show all" if self._wanted else super().way_out

    @property
    def _chosen(self) -> Path | None:
        return None if self._list.highlighted is None else self._listed[self._list.highlighted]

    async def _read_all(self) -> None:
        paths = replay_library.all_replays() if self._folder is None else self._folder.replays
        unread, seconds = iter(paths), _FIRST_SPELL_SECONDS
        while self._reading:
            self._rows |= await asyncio.to_thread(_read, unread, seconds)
            self._reading = len(self._rows) < len(paths)
            seconds = min(2 * seconds, _LONGEST_SPELL_SECONDS)
            # Whoever has not moved yet stays at the top, as rows arrive above theirs.
            self._fill(self._chosen if self._list.highlighted else None)

    def _fill(self, chosen: Path | None) -> None:
        key, wanted = self._listing.orders[self._order], self._wanted
        found = {path: row for path, row in self._rows.items() if row and row.has_players(wanted)}
        self._listed = sorted(found, key=lambda path: key(found[path]))
        self._listed += [path for path, row in self._rows.items() if not row and not wanted]
        self._filled_for = self._list.row_width
        cells = list(map(self._cells, self._listed))
        table = Table((*self._listing.columns, Column()), cells, self._filled_for)
        heading = table.heading().plain if cells else f" {self._why_empty()}"
        self._heading.show(Text(heading, self.palette.muted))
        highlighted = self._listed.index(chosen) if chosen in self._listed else 0
        self._list.refill(map(table.row, cells), highlighted if cells else None)
        self._card.border_subtitle = Text(self._count())
        self.redraw()

    def _cells(self, path: Path) -> tuple[str, ...]:
        row, listing = self._rows[path], self._listing
        cells = listing.cells(row) if row else listing.unreadable(printable(path.stem))
        return *cells, "kept" * (self._folder is None and replay_library.is_kept(path))

    def _why_empty(self) -> str:
        if self._reading:
            return "Reading the replays…"
        return f"No replay has {self._wanted} in it." if self._wanted else "No replays yet."

    def _count(self) -> str:
        parts = [f"{len(self._listed):,} with {self._wanted}"] if self._wanted else []
        if self._folder is not None:
            total = f"{len(self._folder.replays):,}"
            parts += [
                f"read {len(self._rows):,} of {total}" if self._reading else f"{total} in all"
            ]
        return DOT.join(parts)


def _read(paths: Iterator[Path], seconds: float) -> dict[Path, ReplayRow | None]:
    """As many as can be read in that time, and at least one."""
    rows: dict[Path, ReplayRow | None] = {}
    deadline = time.monotonic() + seconds
    for path in paths:
        try:
            rows[path] = replay_row(open_replay(path), path.stat().st_mtime)
        except (ReplayError, OSError):
            rows[path] = None
        if time.monotonic() > deadline:
            break
    return rows
