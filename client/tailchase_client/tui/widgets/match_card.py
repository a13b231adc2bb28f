"""The card of figures that closes a match."""

from rich.text import Text
from textual import getters
from textual.app import ComposeResult
from textual.geometry import Region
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

    def _place(self, card: MatchCard, scene: Scene, frame: Region) -> tuple[int, int] | None:
        scale = choose_scale(scene.board.settings, self.app.terminal)
        place = place_card(card.span, scene, scale, margin=frame.x)
        return place and (frame.x + 1 + place[0], frame.y + 1 + place[1])
