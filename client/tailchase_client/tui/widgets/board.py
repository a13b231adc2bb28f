"""The board."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text
from textual.strip import Strip

from tailchase_client.drawing.painter import paint
from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.tiles import Tile
from tailchase_client.model.terminal import FRAME, Scale
from tailchase_client.tui.widgets.rows import RowsWidget

_STYLE = attrgetter("style")


class TileRows(RowsWidget[list[Tile]]):
    """Shows rows of tiles, joining neighbours of one style to keep the output short."""

    def strip_for(self, row: list[Tile], width: int) -> Strip:
        runs = groupby(row, _STYLE)
        return Strip([Segment("".join([tile.text for tile in run]), style) for style, run in runs])


class BoardView(TileRows):
    """Shows a scene's board inside a frame."""

    def same_at_end(self, before: list[Tile], after: list[Tile]) -> int:
        same = 0
        for old, new in zip(reversed(before), reversed(after), strict=False):
            if old != new:
                break
            same += cell_len(new.text)
        return same

    def show(
        self, scene: Scene, scale: Scale, legend: Sequence[Text] = (), top: Text | None = None
    ) -> None:
        """As much of the legend as fits goes into the bottom of the frame. `top` goes in the
        middle of its upper side."""
        tileset, grid = self.app.tileset, scene.board.grid
        style = tileset.style(tileset.palette.bad if scene.crash else tileset.palette.muted)
        # An edge that can be crossed is drawn broken.
        across, upright = "╌╎" if grid.wrap else "─│"
        inner = scale.span(grid.width, grid.height)[0] - FRAME
        side = Tile(upright, style)
        caption = self._caption(legend, inner)
        rest = across * (inner - sum(cell_len(tile.text) for tile in caption))
        upper = [Tile(across * inner, style)]
        if top is not None:
            top.truncate(inner)
            half, odd = divmod(inner - top.cell_len, 2)
            left, right = Tile(across * half, style), Tile(across * (half + odd), style)
            upper = [left, *self._tiles(top), right]
        self.set_rows(
            [
                [Tile("╭", style), *upper, Tile("╮", style)],
                *([side, *row, side] for row in paint(scene, tileset, scale)),
                [Tile("╰", style), *caption, Tile(f"{rest}╯", style)],
            ]
        )

    def _caption(self, legend: Sequence[Text], width: int) -> list[Tile]:
        line = Text()
        for entry in legend:
            if line.cell_len + entry.cell_len + 2 <= width:
                line.append(" ").append(entry).append(" ")
        return self._tiles(line)

    def _tiles(self, line: Text) -> list[Tile]:
        segments = line.render(self.app.console) if line else ()
        return [Tile(text, self.app.tileset.text + style) for text, style, _ in segments]
