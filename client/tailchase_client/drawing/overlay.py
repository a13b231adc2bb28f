"""A bot's reasoning, drawn from the data it sent and nothing else."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from rich.style import Style
from rich.text import Text

from tailchase_client.drawing.looks import THIN, Look, Looks, line_glyphs, side_towards, sides_along
from tailchase_client.drawing.scene import Scene
from tailchase_client.fitting import Scale
from tailchase_shared.game.geometry import Cell, Direction, Grid
from tailchase_shared.protocol.reasoning import Explanation, Layer, LayerKind

ARROWS = "↑→↓←"
_ARROW_OF_SIDE = {1 << way: ARROWS[way] for way in Direction}
_AREAS = ("▪ ", "╱ ", "╲ ", "- ", "| ", "~ ", "' ", ", ")
_THIN_LINES = line_glyphs(THIN)
_PATH_LABEL = "path"
_MAX_LAYERS = 32


class Overlay:
    def __init__(self, scene: Scene, explanation: Explanation, looks: Looks) -> None:
        self._scene, self._looks, self._grid = scene, looks, scene.board.grid
        # The plan lies on top, in a colour of its own.
        self._plan = Layer(LayerKind.TRAIL, _PATH_LABEL, explanation.path)
        self._layers = [*explanation.insight.layers[:_MAX_LAYERS], self._plan]

    def paint(self, cells: list[Look]) -> None:
        area, walls = self._grid.area, self._grid.walls
        for layer in self._layers:
            for cell, look in self._drawn(layer):
                if 0 <= cell < area and cell not in walls:
                    is_trail = layer.kind is LayerKind.TRAIL
                    cells[cell] = _over(look, cells[cell]) if is_trail else look

    def legend(self, scale: Scale) -> list[Text]:
        samples: dict[str, Text] = {}
        for layer in reversed(self._layers):
            look = self._look(layer) if scale is Scale.FULL else self._swatch(layer)
            if layer.cells and look is not None:
                samples[layer.label] = Text(look.text, look.style) + samples.get(
                    layer.label, Text()
                )
        return [
            Text.assemble(sample, " " * (sample.plain[-1] != " "), label)
            for label, sample in samples.items()
        ]

    def _drawn(self, layer: Layer) -> Iterator[tuple[Cell, Look]]:
        look, cells = self._look(layer), layer.cells
        if layer.kind is LayerKind.FIELD:
            looks = [_digit(self._looks, value) for value in layer.values]
        elif layer.kind is LayerKind.CYCLE:
            lines = _variants(look, tuple(_THIN_LINES))
            sides = sides_along(self._grid, [*cells[-1:], *cells, *cells[:1]])[1:-1]
            looks = [lines[side] for side in sides]
        elif layer.kind is LayerKind.TRAIL:
            looks = [_retext(look, f"{arrow} ") for arrow in _arrows(self._grid, cells)]
        else:
            looks = [look] * len(cells)
        return zip(cells, looks, strict=False)

    def _swatch(self, layer: Layer) -> Look | None:
        """How the layer looks at half scale, if it shows there."""
        look, looks = self._look(layer), self._looks
        if look.pixel is None:
            return None
        return Look(look.mark if looks.marked and look.mark else "█", looks.style(look.pixel))

    def _look(self, layer: Layer) -> Look:
        """The layer's typical cell, which is also its sample in the legend."""
        looks, palette, seats = self._looks, self._looks.palette, self._scene.seats
        seat = layer.seat if layer.seat in range(len(seats)) else None
        colour = seats[(self._scene.explained or 0) if seat is None else seat].colour
        bright, tint = palette.snake(colour), palette.tint(colour)
        pixel = palette.faint if palette.basic else tint
        if layer is self._plan:
            return Look("→ ", looks.style(palette.accent, bold=True), palette.accent, "+")
        match layer.kind:
            case LayerKind.AREA:
                ink = bright if palette.basic else palette.shade(colour)
                return Look(_AREAS[(seat or 0) % len(_AREAS)], looks.style(ink), pixel, "·")
            case LayerKind.FIELD:
                # A single digit would read as a figure: "3 steps to food".
                return _digit(looks, 0)._replace(text="0-9")
            case LayerKind.CYCLE:
                return Look("──", looks.style(palette.heat[-2]))
            case LayerKind.GHOST:
                return Look("▒▒", looks.style(bright, tint), pixel, "░")
        ink = palette.text if seat is None else bright
        return Look("› ", looks.style(ink, bold=True), palette.muted, "·")


def _arrows(grid: Grid, cells: Sequence[Cell]) -> list[str]:
    """Each cell points at the next, and the last is a ring."""
    side = side_towards(grid)
    steps = (after - cell for cell, after in pairwise(cells))
    return [*(_ARROW_OF_SIDE.get(side.get(step, 0), "·") for step in steps), "○"]


@lru_cache(maxsize=256)
def _retext(look: Look, text: str) -> Look:
    if look.text.startswith("›"):
        text = text.translate(_SMALL_ARROWS)
    return look._replace(text=text)


_SMALL_ARROWS = str.maketrans(ARROWS, "^›v‹")


@lru_cache(maxsize=16)
def _variants(look: Look, texts: tuple[str, ...]) -> list[Look]:
    return [look._replace(text=text) for text in texts]


@lru_cache(maxsize=1024)
def _digit(looks: Looks, value: int) -> Look:
    """Two digits would run together, so the colour gives the tens."""
    heat = looks.palette.heat
    colour = heat[min(abs(value) // 10, len(heat) - 1)]
    # At half scale, the distances are bands.
    band = (looks.palette.faint, "-") if value % 10 < 5 else (None, "")
    return Look(f"{value % 10} ", looks.style(colour), *band)


@lru_cache(maxsize=1024)
def _over(trail: Look, under: Look) -> Look:
    """A trail keeps the tint of the layer beneath it, or without tints half of its pattern."""
    shaded = under.text[0] == under.text[1] != "─" and under.style.bgcolor == trail.style.bgcolor
    style = trail.style + Style(bgcolor=under.style.bgcolor)
    return trail._replace(text=trail.text[0] + (under.text[1] if shaded else " "), style=style)
