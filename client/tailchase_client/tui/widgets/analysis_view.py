"""An analysis on screen: the board, the graph beneath it, and what there is to say."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.geometry import Offset

from tailchase_client.drawing.captions import Fitted
from tailchase_client.drawing.chances_graph import ChancesGraph
from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.scoreboard import scoreboard
from tailchase_client.model.terminal import FRAME, TEXT_ROWS, Scale, TerminalSize, choose_scale
from tailchase_client.tui.widgets.board import BoardView
from tailchase_client.tui.widgets.lines import Lines
from tailchase_client.tui.widgets.rows import Blank
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.settings import GameSettings

# The hints, and one row for the sentence.
_FIXED_ROWS = 2
# The status line, a second row for the sentence, the scoreboard and the graph's axis.
_OPTIONAL_ROWS = 4
_MAX_STRIP_ROWS = 4


class Caption(NamedTuple):
    """A sentence with a banner, which may be empty."""

    banner: Text
    sentence: Text


class AnalysisView(Blank):
    """Lays out an analysis for the terminal's size. With no rows to spare, the status and banner
    go in the board's frame. If the board cannot fit, it shows the size that is needed."""

    def __init__(self) -> None:
        super().__init__()
        self._scoreboard, self._board = Lines(centred=True), BoardView()
        self._graph, self._text = Lines(centred=True), Lines(centred=True)
        self._shown: ChancesGraph | None = None

    def compose(self) -> ComposeResult:
        yield self._scoreboard
        yield Blank(self._board)
        yield self._graph
        yield self._text

    def position_at(self, point: Offset) -> int | None:
        """The replay's position at a point of the screen, if that lies on the graph."""
        region, graph = self._graph.region, self._shown
        if graph is None or not region.contains_point(point):
            return None
        return graph.position_at(
            point.x - region.x - (region.width - graph.width) // 2 - graph.margin
        )

    def show(
        self,
        scene: Scene,
        graph: ChancesGraph,
        seats: Sequence[int],
        caption: Caption,
        status: Fitted,
    ) -> None:
        """If there is not a row for each of `seats`, the first of them are shown."""
        terminal, grid, console = self.app.terminal, scene.board.grid, self.app.console
        try:
            scale = _choose_scale(scene.board.settings, terminal, len(seats))
        except SettingsError as error:
            self._shown, self._board.display = None, False
            self._fill([], [], list(Text(str(error)).wrap(console, max(1, terminal.columns))))
            return
        columns, rows = scale.span(grid.width, grid.height)
        self._shown, self._board.display = graph, True
        self._board.styles.width, self._board.styles.height = columns, rows
        spare = terminal.rows - rows - _FIXED_ROWS - len(seats)
        lines = self._caption_lines(caption, with_banner=spare >= 2)
        top = Text.assemble(" ", status(columns - FRAME - 2), " ") if spare < 1 else None
        self._board.show(scene, scale, [caption.banner] * bool(spare < 2 and caption.banner), top)
        lines += [status(terminal.columns)] * (spare >= 1)
        scores = scoreboard(scene, self.app.tileset, [terminal.columns]) if spare >= 3 else []
        axis = [graph.axis()] if spare >= _OPTIONAL_ROWS else []
        left = terminal.rows - rows - 1 - len(lines) - len(scores) - len(axis)
        each = max(1, min(left // len(seats), _MAX_STRIP_ROWS))
        strips = [line for seat in sorted(seats[:left]) for line in graph.strip(seat, each)]
        self._fill(scores, [*strips, *axis], lines)

    def _caption_lines(self, caption: Caption, *, with_banner: bool) -> list[Text]:
        """Two rows with the banner, and without it as few as can be."""
        columns = self.app.terminal.columns
        if caption.sentence.cell_len <= columns:
            return list(caption) if with_banner else [caption.sentence]
        said = Text(" ").join(filter(None, caption)) if with_banner else caption.sentence
        return list(said.wrap(self.app.console, columns))[:2]

    def _fill(self, scores: list[Text], graph: list[Text], text: list[Text]) -> None:
        for widget, lines in ((self._scoreboard, scores), (self._graph, graph), (self._text, text)):
            widget.styles.height = len(lines)
            widget.show(*lines)


def _choose_scale(settings: GameSettings, terminal: TerminalSize, snakes: int) -> Scale:
    """A board is enlarged only if everything else fits, and is halved to give each snake a row."""

    def leaving(rows: int) -> Scale:
        return choose_scale(settings, terminal._replace(rows=terminal.rows + TEXT_ROWS - rows))

    with suppress(SettingsError):
        if (scale := leaving(_FIXED_ROWS + _OPTIONAL_ROWS + 2 * snakes)) is not Scale.HALF:
            return scale
    with suppress(SettingsError):
        return Scale.HALF if leaving(_FIXED_ROWS + snakes) is Scale.HALF else Scale.FULL
    return choose_scale(settings, terminal)
