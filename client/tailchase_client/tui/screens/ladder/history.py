"""One bot's games and versions."""

from typing import ClassVar

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Tabs

from tailchase_client.drawing.captions import DOT
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.ladder_text import about_game, ending, game_rows, version_rows
from tailchase_client.net.ladder import Ladder
from tailchase_client.storage import replay_library
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_client.tui.widgets.choices import Choices
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.protocol.ladder import GameRecord, History

_GAMES, _VERSIONS = "Games", "Versions"
# The id of the row that reads the next page of games.
_OLDER = "older"


class HistoryScreen(Page[None]):
    """Shows a bot's season as it was when last read, so that rows hold still to be chosen."""

    BINDINGS: ClassVar = [
        Binding("left,right,tab,shift+tab", "turn", priority=True),
        Binding("r,R", "read_again"),
        Binding("f,F", "keep"),
    ]

    def __init__(self, ladder: Ladder, history: History) -> None:
        super().__init__()
        self._ladder, self._history = ladder, history
        # Over ssh, the file would be the host's.
        self._can_keep = ladder.session.connection.login.relay is None
        self._filled_for: tuple[History, bool, int] | None = None
        self._tabs, self._heading = Tabs(_GAMES, _VERSIONS), Lines()
        self._tabs.can_focus = False
        self._list, self._note = Choices(), Lines(id="note")

    def content(self) -> ComposeResult:
        self._card = card("", self._tabs, self._heading, self._list, self._note, wide=True)
        yield self._card

    def hints(self) -> Hints:
        if self._chosen_game is not None:
            yield "Enter", "watch"
        yield "←→", "versions" if self._shows_games else "games"
        yield "R", "refresh"
        if self._chosen_game is not None and self._can_keep:
            yield "F", "keep replay"

    def draw(self) -> None:
        if self._filled_for != (self._history, self._shows_games, self._list.row_width):
            self._fill()
        if (game := self._chosen_game) is not None:
            about = about_game(game)
        elif self._shows_games:
            about = "A game is listed for as long as the server stores its replay."
        else:
            labels = {f"version {one.number}": one.label for one in self._history.versions}
            label = labels.get(self._list.chosen)
            about = f"Its author's name for it: {label}" if label else ""
        self.show_note(self._note, about)

    def on_tabs_tab_activated(self) -> None:
        self.redraw()

    on_option_list_option_highlighted = on_tabs_tab_activated

    def on_option_list_option_selected(self) -> None:
        self.attempt(self._read_older if self._list.chosen == _OLDER else self._watch)

    def action_turn(self) -> None:
        self._tabs.action_next_tab()

    def action_read_again(self) -> None:
        async def read() -> None:
            self._history = await self._ladder.history(self._history.name, self._history.season)
            self._list.highlighted = None
            self._fill()

        self.attempt(read)

    def action_keep(self) -> None:
        async def keep() -> None:
            if (game := self._chosen_game) is not None and self._can_keep:
                path = replay_library.keep((await self._ladder.game(game.id)).replay.data)
                self.say(f"Kept as {path}", good=True)

        self.attempt(keep)

    @property
    def _shows_games(self) -> bool:
        return self._tabs.active_tab is None or self._tabs.active_tab.label_text == _GAMES

    @property
    def _chosen_game(self) -> GameRecord | None:
        return next((one for one in self._history.games if str(one.id) == self._list.chosen), None)

    async def _watch(self) -> None:
        if (game := self._chosen_game) is not None:
            self.wait_for("replay")
            record, replay = await self._ladder.game(game.id)
            await self.open(ReplayScreen(replay, ending=ending(record)))

    async def _read_older(self) -> None:
        name, season, games = self._history.name, self._history.season, self._history.games
        older = await self._ladder.history(name, season, games[-1].id)
        self._history = replace(self._history, games=games + older.games, more=older.more)
        self._fill()
        self._list.highlighted = len(games) if older.games else len(games) - 1

    def _fill(self) -> None:
        history, palette, width = self._history, self.palette, self._list.row_width
        self._filled_for = history, self._shows_games, width
        self._card.border_title = Text(f"{history.name}{DOT}season {history.season}")
        if self._shows_games:
            heading, lines = game_rows(history.name, history.games, width, palette)
            ids, empty = [str(game.id) for game in history.games], " No stored games."
            if history.more and lines:
                ids, lines = [*ids, _OLDER], [*lines, Text(" Older games…")]
        else:
            heading, lines = version_rows(history.versions, width, palette)
            ids, empty = [f"version {one.number}" for one in history.versions], " No versions."
        self._heading.show(heading if lines else Text(empty, palette.muted))
        self._list.update(dict(zip(ids, lines, strict=True)))
