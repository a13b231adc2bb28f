"""The list of replays on this machine."""

import time
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList

from tailchase_client.drawing.captions import rules_title
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.tables import Column, Table
from tailchase_client.storage import replay_library
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_client.tui.widgets.choices import Choices
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.formats.replay import ReplayError, open_replay
from tailchase_shared.protocol.names import printable

_COLUMNS = (
    Column("When", elastic=True),
    Column("Mode", elastic=True, optional=True),
    Column("Players", elastic=True),
    Column("Rounds", right=True, optional=True),
    Column(),
)


class ReplayListScreen(Page[None]):
    """Lists the stored replays, newest first. A file that cannot be played is listed as such."""

    BINDINGS: ClassVar = [Binding("f,F", "keep")]

    def __init__(self, *, explain: bool = False) -> None:
        super().__init__()
        self._explain, self._paths = explain, replay_library.all_replays()
        self._rows = [_cells(path) for path in self._paths]
        self._filled_for: int | None = None
        self._heading, self._note = Lines(), Lines(id="note")
        self._list = Choices()

    def content(self) -> ComposeResult:
        yield card("Replays", self._heading, self._list, self._note, wide=True)

    def hints(self) -> Hints:
        return [("Enter", "watch"), ("↑↓", "choose"), ("F", "keep for good")] if self._paths else []

    def draw(self) -> None:
        if self._filled_for != self._list.row_width:
            self._fill()
        chosen = self._list.highlighted
        note = "Every match you play is recorded." if chosen is None else str(self._paths[chosen])
        self.show_note(self._note, printable(note))

    def _fill(self) -> None:
        self._filled_for = self._list.row_width
        table = Table(_COLUMNS, self._rows, self._filled_for)
        heading = table.heading().plain if self._rows else " No replays yet."
        self._heading.show(Text(heading, self.palette.muted))
        chosen = (self._list.highlighted or 0) if self._rows else None
        self._list.refill(map(table.row, self._rows), chosen)

    def on_option_list_option_highlighted(self) -> None:
        self.say("")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        async def watch() -> None:
            replay = open_replay(self._paths[event.option_index])
            await self.open(ReplayScreen(replay, explain=self._explain))

        self.attempt(watch)

    def action_keep(self) -> None:
        async def keep() -> None:
            if (chosen := self._list.highlighted) is not None:
                self._paths[chosen] = replay_library.keep(self._paths[chosen])
                self._rows[chosen] = _cells(self._paths[chosen])
                self._fill()
                self.redraw()

        self.attempt(keep)


def _cells(path: Path) -> tuple[str, ...]:
    kept = "kept" if replay_library.is_kept(path) else ""
    try:
        replay = open_replay(path)
        info, settings = replay.game.info, replay.board.settings
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(info.started or path.stat().st_mtime))
    except (ReplayError, OSError, OverflowError, ValueError):
        return printable(path.stem), "", "cannot be played", "", kept
    mode = f"{rules_title(settings.rules)} {settings.size}"
    players = " v ".join(player.name for player in info.players)
    return when, mode, players, str(len(replay.games)), kept
