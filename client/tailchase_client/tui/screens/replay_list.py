"""The list of replays on this machine."""

import asyncio
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList
from textual.worker import Worker

from tailchase_client.drawing.captions import DOT
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.replay_text import COLUMNS, ORDERS, ReplayRow, replay_row
from tailchase_client.drawing.tables import Table
from tailchase_client.storage import replay_library
from tailchase_client.tui.base_app import AnalysisWanted
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_client.tui.widgets.choices import Choices
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.formats.replay import ReplayError, open_replay
from tailchase_shared.protocol.names import printable

_READ_AT_ONCE = 25


class ReplayListScreen(Page[None]):
    """Lists the stored replays as it reads them, since finding a winner means playing each round
    through. A file that cannot be played is listed as such."""

    BINDINGS: ClassVar = [Binding("a,A", "analyse"), Binding("f,F", "keep"), Binding("s,S", "sort")]

    def __init__(self, *, explain: bool = False) -> None:
        super().__init__()
        self._explain, self._order, self._reading = explain, next(iter(ORDERS)), True
        # Newest first.
        self._rows: dict[Path, ReplayRow] = {}
        self._listed: list[Path] = []
        self._filled_for: int | None = None
        self._heading, self._note = Lines(), Lines(id="note")
        self._list = Choices()

    def content(self) -> ComposeResult:
        yield card("Replays", self._heading, self._list, self._note, wide=True)

    def hints(self) -> Hints:
        if self._rows:
            yield from (("Enter", "watch"), ("A", "analyse"))
            yield "S", f"sort (by {self._order})"
            yield from (("F", "keep for good"), ("↑↓", "choose"))

    def draw(self) -> None:
        if self._filled_for != self._list.row_width:
            self._fill(self._chosen)
        if (path := self._chosen) is None:
            self.show_note(self._note, "Every match that you play is recorded here.")
        else:
            about = filter(None, (printable(str(path)), self._rows[path].rules))
            self.show_note(self._note, DOT.join(about))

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
            if (path := self._chosen) is not None:
                kept = replay_library.keep(path)
                self._rows = {kept if one == path else one: row for one, row in self._rows.items()}
                self._fill(kept)

        self.attempt(keep)

    def action_sort(self) -> None:
        orders = list(ORDERS)
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]
        self._fill(None)

    @property
    def _chosen(self) -> Path | None:
        return None if self._list.highlighted is None else self._listed[self._list.highlighted]

    async def _read_all(self) -> None:
        paths = replay_library.all_replays()
        for start in range(0, len(paths), _READ_AT_ONCE):
            rows = await asyncio.to_thread(_read, paths[start : start + _READ_AT_ONCE])
            self._rows |= rows
            self._fill(self._chosen)
        self._reading = False
        self._fill(self._chosen)

    def _fill(self, chosen: Path | None) -> None:
        key, rows = ORDERS[self._order], self._rows
        summaries = {path: row.summary for path, row in rows.items() if row.summary is not None}
        self._listed = sorted(summaries, key=lambda path: key(summaries[path]))
        self._listed += [path for path in rows if path not in summaries]
        self._filled_for = self._list.row_width
        cells = [rows[path].cells(kept=replay_library.is_kept(path)) for path in self._listed]
        table = Table(COLUMNS, cells, self._filled_for)
        empty = " Reading the replays…" if self._reading else " No replays yet."
        self._heading.show(Text(table.heading().plain if rows else empty, self.palette.muted))
        highlighted = 0 if chosen is None else self._listed.index(chosen)
        self._list.refill(map(table.row, cells), highlighted if rows else None)
        self.redraw()


def _read(paths: list[Path]) -> dict[Path, ReplayRow]:
    rows = {}
    for path in paths:
        try:
            rows[path] = replay_row(open_replay(path), path.stat().st_mtime)
        except (ReplayError, OSError):
            rows[path] = ReplayRow(printable(path.stem), "cannot be read")
    return rows
