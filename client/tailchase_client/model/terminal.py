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
    """How large a cell is drawn, largest first. A value is the columns that a cell takes. It takes
    half as many rows, and so is square, since a character is twice as tall as wide."""

    TRIPLE = 6
    DOUBLE = 4
    FULL = 2
    HALF = 1

    @property
    def zoom(self) -> int:
        """The rows that a cell lies on."""
        return max(1, self.value // 2)

    def span(self, width: int, height: int) -> tuple[int, int]:
        """The columns and rows of a framed board."""
        return width * self.value + FRAME, (height * self.value + 1) // 2 + FRAME


def choose_scale(settings: GameSettings, terminal: TerminalSize) -> Scale:
    """The largest that fits. Raises SettingsError, stating the size needed, if none does."""
    for scale in Scale:
        columns, rows = scale.span(settings.width, settings.height)
        if columns <= terminal.columns and rows + TEXT_ROWS <= terminal.rows:
            return scale
    raise SettingsError(
        f"The {settings.size} board needs a terminal of at least {columns}x{rows + TEXT_ROWS}. "
        f"This one is {terminal.columns}x{terminal.rows}."
    )


def resolve_size(size: str, terminal: TerminalSize) -> str:
    """The size as it is, or for "fit" the largest that the terminal shows at full scale."""
    if size.strip().lower() != FIT:
        return size
    sides = (terminal.columns - FRAME) // 2, terminal.rows - FRAME - TEXT_ROWS
    return "x".join(str(max(MIN_SIDE, min(MAX_SIDE, side))) for side in sides)
