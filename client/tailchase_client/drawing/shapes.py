"""How a tile's two characters become a block, where a cell is drawn double or triple size."""

from collections.abc import Callable
from dataclasses import dataclass

from tailchase_shared.game.geometry import Direction

# From a tile's text and a zoom: that many lines, each twice as many characters wide.
Shape = Callable[[str, int], list[str]]
# A line through a cell is named by the sides it touches, a bit for each direction.
Sides = int
UP, RIGHT, DOWN, LEFT = (1 << way for way in Direction)
# The order in which a string of strokes gives its characters.
_STROKE_SIDES = (LEFT | RIGHT, UP | DOWN, RIGHT | DOWN, DOWN | LEFT, UP | RIGHT, UP | LEFT)
_DISCS = {2: ["▄██▄", "▀██▀"], 3: [" ▄██▄ ", "██████", " ▀██▀ "]}


def stroke(strokes: str, sides: Sides) -> str:
    """The character that joins those sides. An end runs straight through its cell."""
    if sides in _STROKE_SIDES:
        return strokes[_STROKE_SIDES.index(sides)]
    return strokes[1 if sides & (UP | DOWN) else 0]


def centred(text: str, zoom: int) -> list[str]:
    return [(text if row == (zoom - 1) // 2 else "").center(2 * zoom) for row in range(zoom)]


def filled(text: str, zoom: int) -> list[str]:
    return [text * zoom] * zoom


def disc(text: str, zoom: int) -> list[str]:
    return _DISCS[zoom]


@dataclass(frozen=True)
class Label:
    """A word or a number, in place of the short form that fits a cell at full scale."""

    words: str

    def __call__(self, text: str, zoom: int) -> list[str]:
        return centred(self.words[: 2 * zoom], zoom)


@dataclass(frozen=True)
class Line:
    """A line from the middle of the cell to each of its `sides`."""

    strokes: str
    sides: Sides

    def __call__(self, text: str, zoom: int) -> list[str]:
        across, upright = self.strokes[0], self.strokes[1]
        left, right = (across if self.sides & side else " " for side in (LEFT, RIGHT))
        above, below = (
            " " * (zoom - 1) + (upright if self.sides & side else " ") + " " * zoom
            for side in (UP, DOWN)
        )
        middle = left * (zoom - 1) + stroke(self.strokes, self.sides) + right * zoom
        return [*[above] * ((zoom - 1) // 2), middle, *[below] * (zoom // 2)]


@dataclass(frozen=True)
class Outline:
    """The edges of a body, which is open on its `sides`."""

    strokes: str
    sides: Sides

    def __call__(self, text: str, zoom: int) -> list[str]:
        inner = 2 * zoom - 2
        left, right = (" " if self.sides & side else self.strokes[1] for side in (LEFT, RIGHT))
        top, bottom = (
            self._corner(edge, LEFT)
            + (" " if self.sides & edge else self.strokes[0]) * inner
            + self._corner(edge, RIGHT)
            for edge in (UP, DOWN)
        )
        return [top, *[left + " " * inner + right] * (zoom - 2), bottom]

    def _corner(self, edge: Sides, flank: Sides) -> str:
        """The outline leaves the cell through an open side, and runs along a closed one."""
        upright = edge if self.sides & edge else 0 if self.sides & flank else (UP | DOWN) ^ edge
        across = flank if self.sides & flank else 0 if self.sides & edge else (LEFT | RIGHT) ^ flank
        return stroke(self.strokes, upright | across)
