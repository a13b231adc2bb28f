"""How a board fits a terminal."""

from enum import Enum
from typing import NamedTuple

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.settings import MAX_SIDE, MIN_SIDE, GameSettings

# The board size that stands for the largest that the terminal can show.
FIT = "fit"
FRAME = 2
# The scoreboard above the board, and the three lines below it.
TEXT_ROWS = 4


class TerminalSize(NamedTuple):
    columns: int
    rows: int


class Scale(Enum):
    """How large a cell is drawn. Both are square, since a character is twice as tall as wide."""

    # Two characters a cell.
    FULL = "full"
    # Two cells a character.
    HALF = "half"

    def span(self, width: int, height: int) -> tuple[int, int]:
        """The columns and rows of a framed board."""
        if self is Scale.FULL:
            return 2 * width + FRAME, height + FRAME
        return width + FRAME, (height + 1) // 2 + FRAME


def choose_scale(settings: GameSettings, terminal: TerminalSize) -> Scale:
    """Raises SettingsError, stating the size needed, if neither scale fits."""
    for scale in Scale:
        columns, rows = scale.span(settings.width, settings.height)
        if columns <= terminal.columns and rows + TEXT_ROWS <= terminal.rows:
            return scale
    raise SettingsError(
        f"A {settings.size} board needs a terminal of at least {columns}x{rows + TEXT_ROWS}. "
        f"This one is {terminal.columns}x{terminal.rows}."
    )


def resolve_size(size: str, terminal: TerminalSize) -> str:
    """The size as it is, or for "fit" the largest that the terminal shows at full scale."""
    if size.strip().lower() != FIT:
        return size
    sides = (terminal.columns - FRAME) // 2, terminal.rows - FRAME - TEXT_ROWS
    return "x".join(str(max(MIN_SIDE, min(MAX_SIDE, side))) for side in sides)
