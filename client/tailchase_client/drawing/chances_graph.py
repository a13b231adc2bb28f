"""The graph of an analysis: a strip of bars for each snake, with marks on it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text

from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.tiles import Tileset
from tailchase_shared.protocol.coach.analysis import DeathVerdict, Graph
from tailchase_shared.protocol.rooms import SeatView

TURNING_POINT, WAY_OUT, DEATH = "▼", "!", "×"
_CURSOR = "│"
# From empty to full. ASCII has no bars, so it goes by how dark a character is.
_BARS, _PLAIN_BARS = " ▁▂▃▄▅▆▇█", " _.:-=+*#"
_MAX_NAME_WIDTH = 9
_PERCENT_WIDTH = len(" 100% ")


def legend(palette: Palette) -> Text:
    key = Text(
        f"{TURNING_POINT} turning point  {WAY_OUT} last way out  {DEATH} death", palette.muted
    )
    key.highlight_words([TURNING_POINT, WAY_OUT], palette.accent)
    key.highlight_words([DEATH], palette.bad)
    return key


@dataclass
class ChancesGraph:
    """One round, from position `first` to `last`, in `width` columns. Without a `graph` it has only
    its labels and marks."""

    graph: Graph | None
    verdicts: Sequence[DeathVerdict]
    seats: Sequence[SeatView]
    first: int
    last: int
    position: int
    width: int
    tileset: Tileset

    @property
    def margin(self) -> int:
        """The columns that the labels take."""
        return self._name_width + _PERCENT_WIDTH

    def position_at(self, column: int) -> int:
        """The last position that falls in a column of the bars."""
        after = -(-(column + 1) * (self.last - self.first + 1) // self._columns)
        return max(self.first, min(self.first + after - 1, self.last))

    def strip(self, seat: int, rows: int) -> list[Text]:
        palette, bars = self.tileset.palette, _PLAIN_BARS if self.tileset.plain else _BARS
        colour, steps = palette.snake(self.seats[seat].colour), len(bars) - 1
        percents = [self._percent(seat, self._shown_in(at)) or 0 for at in range(self._columns)]
        # Any chance at all shows.
        heights = [max(percent > 0, round(percent * rows * steps / 100)) for percent in percents]
        marks, cursor, lines = self._marks(seat), self._column(self.position), []
        for row in range(rows - 1, -1, -1):
            line = self._label(seat, colour) if row == 0 else Text(" " * self.margin)
            for column, height in enumerate([*heights, 0]):
                if row == rows - 1 and column in marks:
                    ink = palette.bad if marks[column] == DEATH else palette.accent
                    line.append(marks[column], f"bold {ink}{' reverse' * (column == cursor)}")
                elif column == cursor:
                    line.append(_CURSOR, f"bold {palette.text}")
                else:
                    line.append(bars[max(0, min(height - row * steps, steps))], colour)
            lines.append(line)
        return lines

    def axis(self) -> Text:
        """The first and last ticks, and what the marks mean."""
        palette, graph = self.tileset.palette, self.graph
        start, end = (f"{graph.ticks[0]:,}", f"{graph.ticks[-1]:,}") if graph else ("", "")
        room, key = self._columns + 1 - len(start) - len(end), legend(palette)
        middle = key if len(key) + 4 <= room else Text()
        middle.align("center", max(0, room))
        heading = graph.measure if graph and len(self.seats) > 1 else ""
        return Text.assemble(f"{heading:<{self.margin}}{start}", middle, end, style=palette.muted)

    @property
    def _names(self) -> list[str]:
        return [seat.name for seat in self.seats] if len(self.seats) > 1 else ["room"]

    @property
    def _name_width(self) -> int:
        return min(max(map(cell_len, self._names)), _MAX_NAME_WIDTH)

    @property
    def _columns(self) -> int:
        """One more is kept for a death at the end."""
        return max(1, self.width - self.margin - 1)

    def _column(self, position: int) -> int:
        """In a short round, a position takes several columns, and this is the last of them."""
        return ((position - self.first + 1) * self._columns - 1) // (self.last - self.first + 1)

    def _shown_in(self, column: int) -> int:
        """The position whose height a column has: its first, so that a fall follows its mark."""
        return self.first + column * (self.last - self.first + 1) // self._columns

    def _percent(self, seat: int, position: int) -> int | None:
        if self.graph is None:
            return None
        return self.graph.percents[seat][max(0, bisect_right(self.graph.positions, position) - 1)]

    def _label(self, seat: int, colour: str) -> Text:
        name, percent = Text(self._names[seat], colour), self._percent(seat, self.position)
        name.truncate(self._name_width, overflow="ellipsis", pad=True)
        figure = "…" if percent is None else f"{percent}%"
        return Text.assemble(name, (f"{figure} ".rjust(_PERCENT_WIDTH), "bold"))

    def _marks(self, seat: int) -> dict[int, str]:
        points = self.graph.turning_points if self.graph else ()
        marks = {self._column(one.position): TURNING_POINT for one in points if one.seat == seat}
        for verdict in self.verdicts:
            if verdict.seat == seat:
                way_out, death = self._column(verdict.position), self._column(verdict.died_at)
                if verdict.escape is not None:
                    marks[way_out], death = WAY_OUT, max(death, way_out + 1)
                marks[death] = DEATH
        return marks
