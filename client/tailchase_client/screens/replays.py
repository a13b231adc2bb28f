"""The list of replays on this machine."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from tailchase_client import library
from tailchase_client.drawing.captions import rules_title
from tailchase_client.drawing.tables import table_row
from tailchase_client.screens.page import Hint, Page, card
from tailchase_client.screens.replay import ReplayScreen
from tailchase_client.widgets.choices import Choices
from tailchase_client.widgets.lines import Lines
from tailchase_shared.names import printable
from tailchase_shared.replay import ReplayError, open_replay

_HEADINGS = ("When", "Mode", "Players", "Rounds", "")
_WIDTHS = (16, 16, 27, -6, 4)


class ReplaysScreen(Page[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f,F", "keep")]

    def __init__(self) -> None:
        super().__init__()
        self._paths = library.all_replays()
        self._heading, self._note = Lines(), Lines(id="note")
        self._list = Choices(*map(_row, self._paths))

    def content(self) -> ComposeResult:
        yield card("Replays", self._heading, self._list, self._note, wide=True)

    def hints(self) -> Iterable[Hint]:
        return [("Enter", "watch"), ("↑↓", "choose"), ("F", "keep for good")] if self._paths else []

    def draw(self) -> None:
        chosen = self._list.highlighted
        heading = table_row(_HEADINGS, _WIDTHS).plain if self._paths else ""
        self._heading.show(Text(heading or " No replays yet.", self.palette.muted))
        note = "Every match you play is recorded." if chosen is None else str(self._paths[chosen])
        self.show_note(self._note, printable(note))

    def on_option_list_option_highlighted(self) -> None:
        self.say("")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        async def watch() -> None:
            replay = open_replay(self._paths[event.option_index])
            await self.app.push_screen_wait(ReplayScreen(replay))

        self.attempt(watch)

    def action_keep(self) -> None:
        async def keep() -> None:
            if (chosen := self._list.highlighted) is not None:
                self._paths[chosen] = library.keep(self._paths[chosen])
                self._list.replace_option_prompt_at_index(chosen, _row(self._paths[chosen]))
                self.redraw()

        self.attempt(keep)


def _row(path: Path) -> Text:
    kept = "kept" if library.is_kept(path) else ""
    try:
        replay = open_replay(path)
        info, settings = replay.game.info, replay.board.settings
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(info.started or path.stat().st_mtime))
    except (ReplayError, OSError, OverflowError, ValueError):
        return table_row((printable(path.stem), "", "cannot be played", "", kept), _WIDTHS)
    mode = f"{rules_title(settings.rules)} {settings.size}"
    players = " v ".join(player.name for player in info.players)
    return table_row((when, mode, players, str(len(replay.games)), kept), _WIDTHS)
