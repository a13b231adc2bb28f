"""The card of figures that closes a match."""

from rich.segment import Segment
from rich.text import Text
from textual import getters
from textual.app import ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tailchase_client.drawing.match_card import MatchCard, place_card
from tailchase_client.drawing.scene import Scene
from tailchase_client.model.terminal import choose_scale
from tailchase_client.tui.base_app import BaseApp
from tailchase_client.tui.widgets.lines import Lines


class MatchCardView(Widget):
    """Floats beside the board if there is room, and otherwise over a quiet corner of it. It never
    moves the board or hides the crash, and stays away if it would have to."""

    app = getters.app(BaseApp)

    def __init__(self) -> None:
        super().__init__()
        self._lines = Lines()
        # The card's columns that a side of the board's frame runs behind.
        self._crossings: list[int] = []
        self.display = False

    def compose(self) -> ComposeResult:
        yield self._lines

    def show(self, card: MatchCard | None, scene: Scene, frame: Region) -> None:
        """`frame` is where the board is on the screen."""
        place = None if card is None else self._place(card, scene, frame)
        self.display = place is not None
        if card is not None and place is not None:
            self.border_title = Text(card.title)
            self.styles.width, self.styles.height = card.span
            self.styles.offset = place
            self._lines.show(*card.lines)
            width, sides = card.span[0], (frame.x - place[0], frame.right - 1 - place[0])
            self._crossings = [column for column in sides if 0 < column < width - 1]
            on_left = any(column < width / 2 for column in self._crossings)
            self.styles.border_title_align = "right" if on_left else "left"

    def render_lines(self, crop: Region) -> list[Strip]:
        """The board's frame joins the card's, or it would seem to have a gap."""
        strips = super().render_lines(crop)
        for row, joint in ((0, "┴"), (self.outer_size.height - 1, "┬")):
            for column in self._crossings:
                if crop.contains(column, row):
                    y, mark = row - crop.y, "+" if self.app.tileset.plain else joint
                    strips[y] = _joined(strips[y], column - crop.x, mark)
        return strips

    def _place(self, card: MatchCard, scene: Scene, frame: Region) -> tuple[int, int] | None:
        scale = choose_scale(scene.board.settings, self.app.terminal)
        place = place_card(card.span, scene, scale, margin=frame.x)
        return place and (frame.x + 1 + place[0], frame.y + 1 + place[1])


def _joined(border: Strip, column: int, joint: str) -> Strip:
    """A title is left as it is."""
    line = border.crop(column, column + 1)
    if line.text not in "─-":
        return border
    marked = Strip(Segment(joint, segment.style) for segment in line if segment.text)
    return Strip.join([border.crop(0, column), marked, border.crop(column + 1)])
