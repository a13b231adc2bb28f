"""The board."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from rich.segment import Segment
from rich.text import Text
from textual.strip import Strip

from tailchase_client.drawing.looks import Look
from tailchase_client.drawing.picture import paint
from tailchase_client.drawing.scene import Scene
from tailchase_client.fitting import FRAME, Scale
from tailchase_client.widgets.base import RowsWidget

_STYLE = attrgetter("style")


class Tiles(RowsWidget[list[Look]]):
    def strip_for(self, row: list[Look], width: int) -> Strip:
        runs = groupby(row, _STYLE)
        return Strip([Segment("".join([look.text for look in run]), style) for style, run in runs])


class BoardView(Tiles):
    def same_at_end(self, before: list[Look], after: list[Look]) -> int:
        same = 0
        for old, new in zip(reversed(before), reversed(after), strict=False):
            if old != new:
                break
            same += len(new.text)
        return same

    def show(
        self, scene: Scene, scale: Scale, legend: Sequence[Text] = (), top: Text | None = None
    ) -> None:
        """As much of the legend as fits goes into the bottom of the frame. `top` takes the place
        of the frame's upper side."""
        looks, grid = self.looks, scene.board.grid
        style = looks.style(looks.palette.bad if scene.crash else looks.palette.muted)
        # An edge that can be crossed is drawn broken.
        across, upright = "╌╎" if grid.wrap else "─│"
        inner = scale.span(grid.width, grid.height)[0] - FRAME
        side = Look(upright, style)
        caption = self._caption(legend, inner)
        rest = across * (inner - sum(Segment(look.text).cell_length for look in caption))
        upper = [Look(across * inner, style)] if top is None else self._tiles(top)
        self.set_rows(
            [
                [Look("╭", style), *upper, Look("╮", style)],
                *([side, *row, side] for row in paint(scene, looks, scale)),
                [Look("╰", style), *caption, Look(f"{rest}╯", style)],
            ]
        )

    def _caption(self, legend: Sequence[Text], width: int) -> list[Look]:
        line = Text()
        for entry in legend:
            if line.cell_len + entry.cell_len + 2 <= width:
                line.append(" ").append(entry).append(" ")
        return self._tiles(line)

    def _tiles(self, line: Text) -> list[Look]:
        segments = line.render(self.app.console) if line else ()
        return [Look(text, self.looks.text + style) for text, style, _ in segments]
