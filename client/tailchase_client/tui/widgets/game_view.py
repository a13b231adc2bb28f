"""A game on screen: scoreboard, board, side panel and two lines of text."""

from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.geometry import Region

from tailchase_client.drawing.captions import Fitted, figures
from tailchase_client.drawing.overlay import Overlay
from tailchase_client.drawing.panel import MAX_PANEL_WIDTH, MIN_PANEL_WIDTH, panel
from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.scoreboard import scoreboard
from tailchase_client.model.terminal import FRAME, TEXT_ROWS, Scale, TerminalSize, choose_scale
from tailchase_client.tui.widgets.board import BoardView
from tailchase_client.tui.widgets.lines import Lines
from tailchase_client.tui.widgets.rows import Blank
from tailchase_shared.errors import SettingsError

_PANEL_GAP = 2
_PANEL_ROWS = 20
# What the status line keeps when it shares its row with a bot's figures.
_SHORT_STATUS = 14


class Extras(NamedTuple):
    """Two more lines, for a room that people share. Each may be empty."""

    # What comes next.
    coming: Fitted
    emotes: Fitted
    # Takes the place of the emotes while there are none.
    legend: Fitted


class GameView(Blank):
    """Lays out a live or replayed game for the terminal's size. If the board cannot fit, it shows
    the size that is needed, and `fits` is false."""

    def __init__(self) -> None:
        super().__init__()
        self._scoreboard, self._text = Lines(centred=True), Lines(centred=True)
        self._board, self._panel = BoardView(), Lines(id="panel")
        self._layout_for: tuple[int, ...] = ()
        self.fits = True
        # The columns of the terminal that something else takes.
        self.beside = 0

    def compose(self) -> ComposeResult:
        yield self._scoreboard
        yield Blank(self._board, self._panel)
        yield self._text

    @property
    def frame(self) -> Region:
        return self._board.region

    @property
    def _space(self) -> TerminalSize:
        columns, rows = self.app.terminal
        return TerminalSize(columns - self.beside, rows)

    def show(
        self,
        scene: Scene,
        message: Text,
        status: Fitted,
        top: Fitted | None = None,
        extras: Extras | None = None,
    ) -> None:
        """A long message takes room from `status`. When a bot's figures crowd the status line,
        `top` is drawn along the top of the frame. The extras take spare rows, or else the frame,
        so they never cover the board or move it."""
        grid, terminal, tileset = scene.board.grid, self._space, self.app.tileset
        try:
            scale = choose_scale(scene.board.settings, terminal)
        except SettingsError as error:
            self._show_too_small(str(error))
            return
        self.fits = True
        columns, rows = scale.span(grid.width, grid.height)
        spare = min(terminal.columns - columns - _PANEL_GAP, MAX_PANEL_WIDTH)
        panel_width = spare if scene.explained is not None and spare >= MIN_PANEL_WIDTH else 0
        crowded = scene.explanation is not None and not panel_width
        upper = top(columns - FRAME) if crowded and top is not None else None
        # The scoreboard may take every spare row, and then the top of the frame.
        free_rows = terminal.rows - rows - TEXT_ROWS + 1
        widths = [terminal.columns] * free_rows + [columns - FRAME - 2] * (upper is None)
        scores = scoreboard(scene, tileset, widths)
        if len(scores) > free_rows:
            upper = Text.assemble(" ", scores.pop(), " ")
        spare_rows, lower = free_rows - len(scores), None
        below: list[Text] = []
        if extras is not None and not crowded:
            upper, lower, below = _place(
                extras, upper, columns - FRAME, terminal.columns, spare_rows
            )
        panel_rows = max(rows, min(_PANEL_ROWS, rows + spare_rows - len(below)))
        self._arrange(columns, rows, panel_width, panel_rows, len(scores), text_rows=2 + len(below))
        self._scoreboard.show(*scores)
        if scene.explained is not None and panel_width:
            self._panel.show(
                *panel(scene, scene.explained, tileset, scale, panel_width, panel_rows)
            )
        if crowded:
            self._show_crowded(scene, scale, message, status, upper)
        else:
            self._board.show(scene, scale, [lower] if lower else [], upper)
            self._show_text(message, status, *below)

    def _show_crowded(
        self, scene: Scene, scale: Scale, message: Text, status: Fitted, top: Text | None
    ) -> None:
        """Without a panel, the legend goes in the frame and the figures on the status line."""
        assert scene.explanation is not None
        tileset, columns = self.app.tileset, self._space.columns
        legend = Overlay(scene, scene.explanation, tileset).legend(scale)
        self._board.show(scene, scale, legend, top)
        left = figures(scene.explanation, tileset.palette, columns - _SHORT_STATUS - 2)
        right = status(_SHORT_STATUS)
        gap = " " * (min(columns, 80) - left.cell_len - right.cell_len - 2)
        self._show_text(message, lambda width: Text.assemble(left, gap or "  ", right))

    def _show_text(self, message: Text, status: Fitted, *below: Text) -> None:
        columns = self._space.columns
        if message.cell_len <= columns:
            self._text.show(message, status(columns), *below)
            return
        first, second, *_ = *message.wrap(self.app.console, columns), Text()
        if (left := columns - second.cell_len - 2) >= _SHORT_STATUS:
            second = Text.assemble(second, "  ", status(left))
        self._text.show(first, second, *below)

    def _show_too_small(self, problem: str) -> None:
        self.fits = False
        lines = Text(problem).wrap(self.app.console, max(1, self._space.columns))
        self._arrange(0, 0, 0, 0, 1, text_rows=len(lines))
        self._scoreboard.show()
        self._text.show(*lines)

    def _arrange(
        self,
        columns: int,
        rows: int,
        panel_width: int,
        panel_rows: int,
        score_rows: int,
        *,
        text_rows: int,
    ) -> None:
        wanted = (columns, rows, panel_width, panel_rows, score_rows, text_rows)
        if wanted != self._layout_for:
            self._layout_for = wanted
            self._board.styles.width, self._board.styles.height = columns, rows
            self._panel.styles.width, self._panel.styles.height = panel_width, panel_rows
            self._board.display, self._panel.display = bool(columns), bool(panel_width)
            self._scoreboard.styles.height, self._text.styles.height = score_rows, text_rows


def _place(
    extras: Extras, upper: Text | None, frame_width: int, width: int, spare_rows: int
) -> tuple[Text | None, Text | None, list[Text]]:
    """What goes in the top of the frame, in its bottom, and in rows below the status line. The top
    may hold `upper` already."""

    def emotes(width: int) -> Text:
        return extras.emotes(width) or extras.legend(width)

    if spare_rows >= 2:
        return upper, None, [extras.coming(width), emotes(width)]
    inside = frame_width - 2
    if spare_rows == 1:
        return upper, emotes(inside), [extras.coming(width)]
    coming = extras.coming(inside)
    if upper is None:
        return Text.assemble(" ", coming, " ") if coming else None, emotes(inside), []
    return upper, extras.emotes(inside) or coming or extras.legend(inside), []
