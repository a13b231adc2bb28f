"""How each kind of cell looks. Shapes alone tell them apart; colour only helps."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.style import Style
from rich.text import Text

from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.shapes import (
    RIGHT,
    Line,
    Outline,
    Shape,
    Sides,
    centred,
    disc,
    filled,
    stroke,
)
from tailchase_shared.game.geometry import Cell, Direction, Grid


class Tile(NamedTuple):
    # At full scale: two characters.
    text: str
    style: Style
    # At half scale: the cell's colour, None for the background's.
    pixel: str | None = None
    # At half scale without colour: one character, which hides the cell it shares it with.
    mark: str = ""
    # At larger scales: how the text grows.
    shape: Shape = centred


HEAVY, DOUBLE, THIN = "━┃┏┓┗┛", "═║╔╗╚╝", "─│╭╮╰╯"
_HEADS = ("▲▲", "►►", "▼▼", "◄◄")
_GHOST_HEADS = ("^ ", "› ", "v ", "‹─")
_GHOST_COLOUR = 2
# Rivals have different spines too, for when there is no colour.
_RIVAL_LINES = (DOUBLE, THIN, HEAVY, "oooooo", "######", "~~~~~~", "xxxxxx")


def line_glyphs(strokes: str) -> list[str]:
    """The two characters for each combination of sides."""
    return [stroke(strokes, sides) + (strokes[0] if sides & RIGHT else " ") for sides in range(16)]


THIN_LINES = line_glyphs(THIN)


@lru_cache(maxsize=8)
def side_towards(grid: Grid) -> dict[int, Sides]:
    """The side on which a neighbour lies, by the difference of the two cells."""
    width, column = grid.width, grid.area - grid.width
    steps = (-width, 1, width, -1), (column, 1 - width, -column, width - 1)
    return {step: 1 << way for ways in steps for way, step in enumerate(ways)}


def sides_along(grid: Grid, cells: Sequence[Cell]) -> list[Sides]:
    """For each cell of a line, the sides on which the line enters and leaves it."""
    side = side_towards(grid).get
    before, after = [*cells[:1], *cells[:-1]], [*cells[1:], *cells[-1:]]
    return [
        side(a - cell, 0) | side(b - cell, 0)
        for a, cell, b in zip(before, cells, after, strict=True)
    ]


class SnakeTiles(NamedTuple):
    # The body is indexed by sides, and the heads by direction.
    body: list[Tile]
    # The body at larger scales. It is apart because there a tail's end has a shape of its own, and
    # at full scale that difference would redraw rows that look the same.
    large_body: list[Tile]
    heads: list[Tile]
    fed_heads: list[Tile]
    # At half scale in colour: every other cell of a rival's body.
    stripe: Tile


class Tileset:
    """The tile for each kind of cell, in one palette. Tiles are made once and reused."""

    def __init__(self, palette: Palette, *, plain: bool) -> None:
        """With `plain`, the screen is ASCII."""
        self.palette, self.plain = palette, plain
        # Whether half scale needs each tile's `mark`, since half blocks cannot be told apart.
        self.marked = palette.colourless or plain
        self.text = self.style(palette.text)
        self.empty = Tile("  " if palette.basic else "· ", self.style(palette.faint))
        # At half scale in colour: the cell ahead of a head.
        self.beam = self.empty._replace(pixel=palette.faint)
        self.wall = Tile("▓▓", self.style(palette.muted), palette.muted, shape=filled)
        self.hazard = Tile("░░", self.style(palette.bad, dim=True), palette.faint, "░", filled)
        food = self.style(palette.food, bold=True)
        self.food = Tile(
            "()" if plain else "● ", food, palette.food, "●", filled if plain else disc
        )
        fatal = self.style(palette.bad, reverse=True, bold=True)
        self.fatal = Tile("><", fatal, palette.bad, "X", filled)
        # The ghost is a thin line, so that even without colour it looks like no obstacle.
        pixel = palette.snake(_GHOST_COLOUR) if palette.basic else palette.shade(_GHOST_COLOUR)
        ghost = self.style(palette.snake(_GHOST_COLOUR))
        self.ghost_body = [
            Tile(text, ghost, pixel, "·", Line(THIN, sides))
            for sides, text in enumerate(THIN_LINES)
        ]
        # By the side on which the neck lies.
        self.ghost_heads = {
            1 << way.opposite: Tile(text, ghost + Style(bold=True), pixel, "·")
            for way, text in zip(Direction, _GHOST_HEADS, strict=True)
        }
        self.snake = lru_cache(maxsize=64)(self._snake)
        self.fallen = lru_cache(maxsize=16)(self._fallen)

    def style(self, colour: str, background: str | None = None, **attributes: bool) -> Style:
        on = background or self.palette.background
        return Style(color=colour, bgcolor=on) + Style.parse(" ".join(attributes) or "none")

    def sample(self, colour: int, rival: int | None) -> Text:
        """A short snake, to show in a line of text."""
        skin = self.snake(colour, rival)
        body, head = skin.body[RIGHT], skin.heads[Direction.RIGHT]
        return Text.assemble((body.text * 2, body.style), (head.text, head.style))

    def _snake(self, colour: int, rival: int | None) -> SnakeTiles:
        """Your snake is solid, and rivals are hollow. `rival` numbers them from 0."""
        palette = self.palette
        bright, shade = palette.snake(colour), palette.shade(colour)
        head = self.style(bright, reverse=True, bold=True)
        if rival is None:
            strokes, mark = ("@" * 6 if self.plain else HEAVY), ""
            body = self.style(bright, reverse=True) if palette.basic else self.style(shade, bright)
            head = self.style(palette.text, reverse=True, bold=True)
        else:
            strokes, mark = _RIVAL_LINES[rival % len(_RIVAL_LINES)], "▒"
            body = self.style(bright, shade)
            head = self.style(bright, bold=True) if palette.colourless else head
        flash = self.style(palette.accent, reverse=True, bold=True)
        tiles = [Tile(text, body, bright, mark) for text in line_glyphs(strokes)]
        return SnakeTiles(
            tiles,
            [tile._replace(shape=Outline(strokes, sides)) for sides, tile in enumerate(tiles)],
            [Tile(text, head, palette.text, text[0], filled) for text in _HEADS],
            [Tile(text, flash, palette.accent, text[0], filled) for text in _HEADS],
            Tile("", body, palette.faint if palette.basic else shade),
        )

    def _fallen(self, colour: int) -> Tile:
        palette = self.palette
        style = self.style(palette.snake(colour), dim=True)
        pixel = palette.faint if palette.basic else palette.shade(colour)
        return Tile("▒▒", style, pixel, "░", filled)
