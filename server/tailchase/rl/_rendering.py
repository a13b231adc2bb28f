"""A board as text or as pixels, for `render`."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tailchase import _api
from tailchase.rl._encoding import Tile
from tailchase.rl._observations import tiles
from tailchase_shared.game.board import Board

Frame = str | NDArray[np.uint8] | None

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 10}
# A frame's sides are then multiples of 16, as video encoders want.
CELL_PIXELS = 16

_BACKGROUND = (18, 18, 18)
_HEADS = (Tile.HEAD_UP, Tile.HEAD_RIGHT, Tile.HEAD_DOWN, Tile.HEAD_LEFT)
_COLOURS = {
    Tile.EMPTY: (34, 34, 34),
    Tile.FOOD: (255, 95, 95),
    Tile.HAZARD: (88, 66, 20),
    Tile.WALL: (148, 148, 148),
    Tile.BODY: (0, 175, 70),
    Tile.TAIL: (0, 120, 50),
    **dict.fromkeys(_HEADS, (150, 255, 150)),
    Tile.RIVAL_BODY: (60, 120, 215),
    Tile.RIVAL_TAIL: (40, 85, 155),
    Tile.RIVAL_HEAD: (160, 205, 255),
    Tile.SHORTER_RIVAL_HEAD: (160, 205, 255),
}
_PALETTE = np.array([_COLOURS[tile] for tile in Tile], np.uint8)


def check_render_mode(mode: str | None) -> None:
    modes = METADATA["render_modes"]
    if mode is not None and mode not in modes:
        raise ValueError(f"render_mode must be {' or '.join(map(repr, modes))}, not {mode!r:.60}.")


def render(board: Board, seat: int, mode: str | None) -> Frame:
    """The board from this seat. The mode "human" prints it."""
    if mode is None:
        return None
    if mode == "rgb_array":
        return _pixels(board, seat)
    text = str(_api.Board(board, seat, 0))
    if mode == "human":
        print(text, end="\n\n")
        return None
    return text


def _pixels(board: Board, seat: int) -> NDArray[np.uint8]:
    """Cells are set apart by lines, except along a body, so a coiled snake can be followed."""
    grid = board.grid
    colours = _PALETTE[tiles(board, seat)]
    pixels = np.full((grid.height, CELL_PIXELS, grid.width, CELL_PIXELS, 3), _BACKGROUND, np.uint8)
    inside = slice(1, -1)
    pixels[:, inside, :, inside] = colours[:, np.newaxis, :, np.newaxis]
    # A cell's edges by direction, as rows and columns of its pixels.
    edges = ((0, inside), (inside, -1), (-1, inside), (inside, 0))
    for other in board.living():
        body = board.snakes[other].body
        for link in pairwise(body):
            for cell, neighbour in (link, reversed(link)):
                way = grid.direction(cell, neighbour)
                if way is not None:
                    (x, y), (rows, columns) = grid.xy(cell), edges[way]
                    pixels[y, rows, x, columns] = colours[y, x]
    return pixels.reshape(grid.height * CELL_PIXELS, grid.width * CELL_PIXELS, 3)
