"""Small pictures in Braille dots: map previews and the length chart."""

from itertools import pairwise

from rich.text import Text

from tailchase_client.drawing.palettes import Palette
from tailchase_client.model.history import LengthHistory
from tailchase_shared.game.settings import GameSettings

_BRAILLE = 0x2800
# The bit for each dot of a character, by row and column.
_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


class BrailleCanvas:
    """A grid of dots, two by four to a character. A character has the colour of its latest dot."""

    def __init__(self, columns: int, rows: int) -> None:
        self.width, self.height = 2 * columns, 4 * rows
        self._characters = [[(0, "")] * columns for _ in range(rows)]

    def set(self, x: int, y: int, colour: str) -> None:
        row = self._characters[y // 4]
        row[x // 2] = (row[x // 2][0] | _BITS[y % 4][x % 2], colour)

    def lines(self) -> list[Text]:
        return [
            Text.assemble(
                *((chr(_BRAILLE + bits) if bits else " ", colour) for bits, colour in row)
            )
            for row in self._characters
        ]


def map_preview(settings: GameSettings, columns: int, rows: int, palette: Palette) -> list[Text]:
    """The walls inside the edge, shrunk to fit. An edge that wraps is dotted."""
    dots = BrailleCanvas(columns, rows)
    zoom = min((dots.width - 2) / settings.width, (dots.height - 2) / settings.height, 1)
    right, bottom = round(settings.width * zoom) + 1, round(settings.height * zoom) + 1
    for x in range(right + 1):
        for y in range(bottom + 1):
            if (x in (0, right) or y in (0, bottom)) and not (settings.wrap and (x + y) % 3):
                dots.set(x, y, palette.muted)
    for x, y in map(settings.grid.xy, settings.walls):
        dots.set(1 + int(x * zoom), 1 + int(y * zoom), palette.text)
    return dots.lines()


def length_chart(
    history: LengthHistory, now: int, colours: list[str], columns: int, rows: int, muted: str
) -> list[Text]:
    """Each snake's length up to tick `now`, with its axes."""
    samples = [sample for sample in history.samples if sample[0] <= now] or history.samples[:1]
    top = max((length for _, lengths in samples for length in lengths), default=0) or 1
    start, end = (samples[0][0], samples[-1][0]) if samples else (now, now)
    margin = len(str(top)) + 1
    dots = BrailleCanvas(columns - margin, rows - 1)
    for seat, colour in enumerate(colours):
        points = [
            (
                (tick - start) * (dots.width - 1) // max(1, end - start),
                (top - lengths[seat]) * (dots.height - 1) // top,
            )
            for tick, lengths in samples
            if lengths[seat]
        ]
        for (x, y), (next_x, next_y) in pairwise(points):
            for step in range(x, next_x + 1):
                dots.set(step, y + (next_y - y) * (step - x) // max(1, next_x - x), colour)
    labels = [str(top), *[""] * (rows - 3), "0"]
    lines = [
        Text.assemble((f"{label:>{margin - 1}}│", muted), line)
        for label, line in zip(labels, dots.lines(), strict=True)
    ]
    first = f"{'':{margin}}{start:,}"
    return [*lines, Text(first + f"tick {end:,}".rjust(columns - len(first)), muted)]
