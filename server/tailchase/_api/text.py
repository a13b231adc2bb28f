"""Positions as drawings in text, written and read."""

import re
import unicodedata
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from tailchase._api.building import settings_of
from tailchase._api.position import Position
from tailchase._api.tracing import Tracer
from tailchase._api.values import XY
from tailchase_shared.game.geometry import DIRECTIONS, Cell, Direction, Grid
from tailchase_shared.game.settings import MAX_SNAKES

_EMPTY, _FOOD, _WALL, _HAZARD = ".", "*", "#", "~"
_YOU = "Y"
# The first stands for any rival. V is left out, since its lower case is an arrow.
_RIVALS = "RSTUWXZ"
# Clockwise from up.
_ARROWS = "^>v<"
# Marks that stand for others, and those that are dropped: a frame's sides and invisible ones.
_TYPED = str.maketrans("↑→↓←·", _ARROWS + _EMPTY, "|│┃║\N{BYTE ORDER MARK}\N{ZERO WIDTH SPACE}")
_FRAME_LINE = re.compile(r"[-+=\u2500-\u257f]+")
_UNKNOWN = re.compile(f"[^a-zA-UW-Z{re.escape(_ARROWS + _EMPTY + _FOOD + _WALL + _HAZARD)}]")
_LEGEND = (
    "Use . for an empty point, * for food, # for a wall, ~ for a hazard, a capital other than V "
    "for a head, and the same letter in lower case or an arrow (^ > v <) for its body."
)


class Drawing(NamedTuple):
    """What a drawing shows, as `Board.build` takes it."""

    size: XY
    snakes: list[list[XY] | None]
    food: list[XY]
    walls: list[XY]
    hazards: list[XY]


def write(position: Position, seat: int, *, arrows: bool) -> str:
    """With `arrows`, each rival has its own letter and every body can be read in only one way."""
    grid = position.setup.layout.grid
    marks = dict.fromkeys(position.setup.hazards, _HAZARD) | dict.fromkeys(position.food, _FOOD)
    marks |= dict.fromkeys(grid.walls, _WALL)
    rivals = iter(_RIVALS)
    for snake in position.snakes:
        letter = _YOU if snake.seat == seat else next(rivals) if arrows else _RIVALS[0]
        for ahead, cell in pairwise(snake.body):
            way = grid.direction(cell, ahead) if arrows else None
            if cell != ahead:
                marks[cell] = letter.lower() if way is None else _ARROWS[way]
        marks[snake.body[0]] = letter
    return "\n".join(
        " ".join(marks.get(grid.cell(x, y), _EMPTY) for x in range(grid.width))
        for y in range(grid.height)
    )


def read(text: str, rules: str, wrap: bool) -> Drawing:
    """Raises ValueError, naming the place, unless the drawing shows exactly one position."""
    rows = _rows(text)
    size = len(rows[0]), len(rows)
    grid = settings_of(size, rules, wrap).grid
    cells: dict[str, list[Cell]] = defaultdict(list)
    for cell, mark in enumerate("".join(rows)):
        cells[mark].append(cell)
    food, walls, hazards = (list(map(grid.xy, cells[mark])) for mark in (_FOOD, _WALL, _HAZARD))
    return Drawing(size, _snakes(grid, cells), food, walls, hazards)


def _rows(text: str) -> list[str]:
    """The marks alone, without spaces, blank lines or a frame."""
    if not isinstance(text, str):
        raise TypeError(f"Give the drawing as one string, not as {type(text).__name__}.")
    lines = unicodedata.normalize("NFKC", text.translate(_TYPED)).splitlines()
    rows = ["".join(line.split()) for line in lines]
    rows = [row for row in rows if row and not _FRAME_LINE.fullmatch(row)]
    if not rows:
        raise ValueError("The drawing is empty.")
    for y, row in enumerate(rows):
        if unknown := _UNKNOWN.search(row):
            raise ValueError(f"{unknown[0]!r} at ({unknown.start()}, {y}) means nothing. {_LEGEND}")
        if len(row) != len(rows[0]):
            raise ValueError(
                f"Row {y} is {len(row)} wide, but row 0 is {len(rows[0])}. "
                "Spaces do not count: draw an empty point as a dot."
            )
    return rows


def _snakes(grid: Grid, cells: dict[str, list[Cell]]) -> list[list[XY] | None]:
    """By seat: Y, then the other heads by letter, and those of one letter from the top left."""
    capitals = sorted(filter(str.isupper, cells), key=lambda mark: (mark != _YOU, mark))
    heads = {cell: mark.lower() for mark in capitals for cell in cells[mark]}
    if not heads:
        raise ValueError(f"The drawing has no head. {_LEGEND}")
    if len(yours := cells.get(_YOU, [])) > 1:
        raise ValueError(f"There is a second Y at {grid.xy(yours[1])}. Draw a rival's head as R.")
    if len(heads) > MAX_SNAKES:
        raise ValueError(f"The drawing has {len(heads)} heads, and the most is {MAX_SNAKES}.")
    arrows: dict[Cell, Direction] = {
        cell: way for mark, way in zip(_ARROWS, DIRECTIONS, strict=True) for cell in cells[mark]
    }
    bodies = [mark for mark in cells if mark.islower() and mark not in _ARROWS]
    letters = {cell: mark for mark in bodies for cell in cells[mark]}
    traced = Tracer(grid, heads, letters, arrows).bodies()
    # A board is printed with rivals alone once your snake has died.
    dead: list[list[XY] | None] = [None] if capitals[0] == _RIVALS[0] else []
    return dead + [list(map(grid.xy, body)) for body in traced]
