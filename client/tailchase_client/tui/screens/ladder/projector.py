"""The ladder for a whole room to watch."""

import asyncio
import math
import time
from collections.abc import Iterable
from contextlib import suppress

from rich.text import Text
from textual.app import ComposeResult
from textual.worker import Worker

from tailchase_client.drawing.captions import banner, fitting
from tailchase_client.drawing.ladder_text import about_season, ending, legend, standing_rows, when
from tailchase_client.drawing.scene import replay_scene
from tailchase_client.model.playback import Playback
from tailchase_client.model.showing import PAGE_SECONDS, RESULT_SECONDS, showing_speed
from tailchase_client.model.terminal import choose_scale
from tailchase_client.net.connection import Status
from tailchase_client.net.ladder import RETRY_SECONDS, Ladder
from tailchase_client.tui.screens.session_page import SessionPage
from tailchase_client.tui.widgets.game_view import GameView
from tailchase_client.tui.widgets.lines import Lines
from tailchase_client.tui.widgets.rows import Blank
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.protocol.ladder import GameRecord, Standings

# The standings always get enough for names and ratings, and the board enough for its captions.
_LEAST_TABLE_WIDTH = 36
_MOST_TABLE_WIDTH = 76
_LEAST_GAME_WIDTH = 44
# The season, the heading, the line below the table, and the hints.
_OTHER_ROWS = 4


class ProjectorScreen(SessionPage):
    """Plays one featured game after another beside the standings, which turn their own pages. It
    needs no key. The standings' screen below it keeps the connection open."""

    OFFERS_HELP = False
    BACK = "standings"
    WAITS_FOR_SERVER = True

    def __init__(self, ladder: Ladder) -> None:
        super().__init__(ladder.session)
        self._ladder, self._opened_at = ladder, time.monotonic()
        self._showing: tuple[GameRecord, Playback] | None = None
        # Why no game is shown.
        self._no_game = ""
        self._view, self._table = GameView(), Lines()
        self._game_side = Blank(self._view, id="game")
        self._table_side = Blank(self._table, id="standings")
        self._table_for: tuple[object, ...] = ()

    def content(self) -> ComposeResult:
        yield Blank(self._game_side, self._table_side, id="sides")

    def on_mount(self) -> None:
        self._player: Worker[None] = self.run_worker(self._show_games)

    def draw(self) -> None:
        columns, game_width = self.app.terminal.columns, self._game_width()
        table_width = min(columns - game_width, _MOST_TABLE_WIDTH)
        self._view.beside = table_width
        self._table_side.styles.width = table_width
        self._game_side.display = bool(game_width)
        if game_width and self._showing is not None:
            self._draw_game(*self._showing)
        self._draw_table(table_width, has_board=bool(game_width))

    async def _show_games(self) -> None:
        while True:
            try:
                record, replay = await self._ladder.game()
            except TailchaseError as error:
                self._no_game, seconds = str(error), 2 * RETRY_SECONDS
                if self.session.connection.status is Status.CONNECTED:
                    # The host may have removed one of its bots, for its name.
                    self._showing = None
            else:
                playback = Playback(replay, time.monotonic)
                playback.speed = showing_speed(replay.last)
                self._showing = record, playback
                seconds = replay.last / playback.speed + RESULT_SECONDS
            self.redraw()
            await asyncio.sleep(seconds)

    def _game_width(self) -> int:
        """What the largest board that leaves room for the standings needs, or 0 for no board."""
        if self._showing is not None:
            settings, terminal = self._showing[1].replay.board.settings, self.app.terminal
            space = terminal._replace(columns=terminal.columns - _LEAST_TABLE_WIDTH)
            with suppress(SettingsError):
                columns, _ = choose_scale(settings, space).span(settings.width, settings.height)
                return min(max(columns + 2, _LEAST_GAME_WIDTH), space.columns)
        return 0

    def _draw_game(self, record: GameRecord, playback: Playback) -> None:
        if (wait := playback.advance()) is not None:
            self.redraw(wait)
        scene = replay_scene(playback)
        parts = f"tick {scene.board.tick:,}", f"played {when(record.ended_at)}"

        def status(width: int) -> Text:
            return fitting((Text(part, self.palette.muted) for part in parts), width)

        self._view.show(scene, self._caption(record, playback), status)

    def _caption(self, record: GameRecord, playback: Playback) -> Text:
        if playback.playing:
            return Text("rated " + " v ".join(str(player.rating) for player in record.players))
        headline = "Draw" if record.winner is None else f"{record.players[record.winner].name} wins"
        return banner(headline, self.palette.accent, ending(record))

    def _draw_table(self, width: int, *, has_board: bool) -> None:
        standings = self.session.standings or Standings()
        per_page = max(1, self.app.terminal.rows - _OTHER_ROWS)
        pages = max(1, math.ceil(len(standings.rows) / per_page))
        # Pages of one length read better than a full one and a nearly empty one.
        per_page = math.ceil(len(standings.rows) / pages)
        turned, since = divmod(time.monotonic() - self._opened_at, PAGE_SECONDS)
        page = int(turned) % pages
        self.redraw(PAGE_SECONDS - since)
        parts = [*[f"page {page + 1}/{pages}"] * (pages > 1), *legend(standings)]
        note = self._note(has_board=has_board) or _line(parts, self.palette.muted, width)
        if (wanted := (standings, self._showing, width, per_page, page, note)) != self._table_for:
            self._table_for = wanted
            heading, lines = standing_rows(standings, width - 1, self.palette, self._styles())
            lines = [*lines[page * per_page :], *[Text()] * per_page][:per_page]
            self._table.styles.height = per_page + _OTHER_ROWS - 1
            self._table.show(self._title(width), heading, *lines, note)

    def _title(self, width: int) -> Text:
        standings, style = self.session.standings, f"bold {self.palette.accent}"
        parts = ["Reading the standings…"] if standings is None else about_season(standings)
        return _line(parts, style, width)

    def _styles(self) -> dict[str, str]:
        """The bots on the board have their snakes' colours."""
        players = () if self._showing is None else self._showing[1].replay.game.info.players
        return {one.name: f"bold reverse {self.palette.snake(one.colour)}" for one in players}

    def _note(self, *, has_board: bool) -> Text | None:
        connection, palette = self.session.connection, self.palette
        if connection.is_refused:
            return banner(connection.problem, palette.bad)
        if self.trouble:
            return self.trouble
        if self._ladder.problem:
            return banner(self._ladder.problem, palette.bad)
        if has_board:
            return None
        why = "A larger window would show games." if self._showing else self._no_game
        return Text(f" {why}", palette.muted)


def _line(parts: Iterable[str], style: str, width: int) -> Text:
    return Text(" ") + fitting((Text(part, style) for part in parts), width - 2)
