"""A bot's reasoning on the board. It is drawn only from the data that the bot sent."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from rich.style import Style
from rich.text import Text

from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.shapes import Label, Line, filled
from tailchase_client.drawing.tiles import (
    THIN,
    THIN_LINES,
    Tile,
    Tileset,
    side_towards,
    sides_along,
)
from tailchase_client.model.terminal import Scale
from tailchase_shared.game.geometry import Cell, Direction, Grid
from tailchase_shared.protocol.reasoning import Explanation, Layer, LayerKind

ARROWS = "↑→↓←"
_ARROW_OF_SIDE = {1 << way: ARROWS[way] for way in Direction}
_AREAS = ("▪ ", "╱ ", "╲ ", "- ", "| ", "~ ", "' ", ", ")
_PATH_LABEL = "path"
_MAX_LAYERS = 32


class Overlay:
    """Paints a scene's marks and an explanation's layers, and gives their legend. Cells off the
    board are ignored."""

    def __init__(self, scene: Scene, explanation: Explanation | None, tileset: Tileset) -> None:
        self._scene, self._tileset, self._grid = scene, tileset, scene.board.grid
        # The plan lies on top, in a colour of its own.
        self._plan = Layer(LayerKind.TRAIL, _PATH_LABEL, explanation.path if explanation else ())
        reasoning = explanation.insight.layers[:_MAX_LAYERS] if explanation else ()
        self._layers = [*scene.marks, *reasoning, self._plan]

    def paint(self, cells: list[Tile]) -> None:
        area, walls = self._grid.area, self._grid.walls
        for layer in self._layers:
            for cell, tile in self._drawn(layer):
                if 0 <= cell < area and cell not in walls:
                    is_trail = layer.kind is LayerKind.TRAIL
                    cells[cell] = _over(tile, cells[cell]) if is_trail else tile

    def legend(self, scale: Scale) -> list[Text]:
        samples: dict[str, Text] = {}
        for layer in reversed(self._layers):
            tile = self._swatch(layer) if scale is Scale.HALF else self._sample(layer)
            if layer.cells and tile is not None:
                if layer.kind is LayerKind.FIELD and scale.zoom > 1:
                    # A large cell shows the whole number.
                    tile = tile._replace(text="1 2 3")
                above = samples.get(layer.label, Text())
                samples[layer.label] = Text(tile.text, tile.style) + above
        return [
            Text.assemble(sample, " " * (sample.plain[-1] != " "), label)
            for label, sample in samples.items()
        ]

    def _drawn(self, layer: Layer) -> Iterator[tuple[Cell, Tile]]:
        tile, cells = self._sample(layer), layer.cells
        if layer.kind is LayerKind.FIELD:
            tiles = [_digit(self._tileset, value) for value in layer.values]
        elif layer.kind is LayerKind.CYCLE:
            lines = _lines(tile)
            sides = sides_along(self._grid, [*cells[-1:], *cells, *cells[:1]])[1:-1]
            tiles = [lines[side] for side in sides]
        elif layer.kind is LayerKind.TRAIL:
            tiles = [_retext(tile, f"{arrow} ") for arrow in _arrows(self._grid, cells)]
        else:
            tiles = [tile] * len(cells)
        return zip(cells, tiles, strict=False)

    def _swatch(self, layer: Layer) -> Tile | None:
        """How the layer looks at half scale, if it shows there."""
        tile, tileset = self._sample(layer), self._tileset
        if tile.pixel is None:
            return None
        return Tile(tile.mark if tileset.marked and tile.mark else "█", tileset.style(tile.pixel))

    def _sample(self, layer: Layer) -> Tile:
        """The layer's typical cell, which is also its sample in the legend."""
        tileset, palette, seats = self._tileset, self._tileset.palette, self._scene.seats
        seat = layer.seat if layer.seat in range(len(seats)) else None
        colour = seats[(self._scene.explained or 0) if seat is None else seat].colour
        bright, tint = palette.snake(colour), palette.tint(colour)
        pixel = palette.faint if palette.basic else tint
        if layer is self._plan:
            return Tile("→ ", tileset.style(palette.accent, bold=True), palette.accent, "+")
        match layer.kind:
            case LayerKind.AREA:
                ink = bright if palette.basic else palette.shade(colour)
                return Tile(_AREAS[(seat or 0) % len(_AREAS)], tileset.style(ink), pixel, "·")
            case LayerKind.FIELD:
                # A single digit would read as a figure: "3 steps to food".
                return _digit(tileset, 0)._replace(text="0-9")
            case LayerKind.CYCLE:
                return Tile("──", tileset.style(palette.heat[-2]))
            case LayerKind.GHOST:
                return Tile("▒▒", tileset.style(bright, tint), pixel, "░", filled)
        ink = palette.text if seat is None else bright
        return Tile("› ", tileset.style(ink, bold=True), palette.muted, "·")


def _arrows(grid: Grid, cells: Sequence[Cell]) -> list[str]:
    """Each cell points at the next, and the last is a ring."""
    side = side_towards(grid)
    steps = (after - cell for cell, after in pairwise(cells))
    return [*(_ARROW_OF_SIDE.get(side.get(step, 0), "·") for step in steps), "○"]


@lru_cache(maxsize=8)
def _lines(tile: Tile) -> list[Tile]:
    """The tile as a thin line, for each combination of sides."""
    return [tile._replace(text=text, shape=Line(THIN, at)) for at, text in enumerate(THIN_LINES)]


@lru_cache(maxsize=256)
def _retext(tile: Tile, text: str) -> Tile:
    if tile.text.startswith("›"):
        text = text.translate(_SMALL_ARROWS)
    return tile._replace(text=text)


_SMALL_ARROWS = str.maketrans(ARROWS, "^›v‹")


@lru_cache(maxsize=1024)
def _digit(tileset: Tileset, value: int) -> Tile:
    """At full scale two digits would run together, so the colour gives the tens."""
    heat = tileset.palette.heat
    colour = heat[min(abs(value) // 10, len(heat) - 1)]
    # At half scale, the distances are bands.
    pixel, mark = (tileset.palette.faint, "-") if value % 10 < 5 else (None, "")
    return Tile(f"{value % 10} ", tileset.style(colour), pixel, mark, Label(str(value)))


@lru_cache(maxsize=1024)
def _over(trail: Tile, under: Tile) -> Tile:
    """A trail keeps the tint of the layer beneath it. Without tints it keeps half its pattern."""
    shaded = under.text[0] == under.text[1] != "─" and under.style.bgcolor == trail.style.bgcolor
    style = trail.style + Style(bgcolor=under.style.bgcolor)
    return trail._replace(text=trail.text[0] + (under.text[1] if shaded else " "), style=style)
