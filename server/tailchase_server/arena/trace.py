"""`--trace`: games as JSON Lines, for analysis."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

from msgspec import json

from tailchase_shared.board import Board
from tailchase_shared.diff import Diff
from tailchase_shared.geometry import Cell
from tailchase_shared.reasoning import Explanation


class Tracer:
    """Writes one game: a line for its start, then a line a tick."""

    def __init__(self, file: BinaryIO, game: int) -> None:
        self._file = file
        self._game = game

    def start(self, board: Board) -> None:
        grid = board.grid
        line: dict[str, object] = {
            "game": self._game,
            "width": grid.width,
            "height": grid.height,
            "snakes": [_points(board, snake.body) for snake in board.snakes],
            "food": _points(board, board.food),
        }
        if grid.wrap:
            line["wrap"] = True
        if grid.walls:
            line["walls"] = _points(board, sorted(grid.walls))
        self._write(line)

    def tick(self, board: Board, diff: Diff, explanations: Sequence[Explanation]) -> None:
        heads = [board.grid.xy(snake.head) if snake.alive else None for snake in board.snakes]
        self._write({"heads": heads, "food": _points(board, board.food)})

    def _write(self, line: dict[str, object]) -> None:
        self._file.write(json.encode(line) + b"\n")


def _points(board: Board, cells: Iterable[Cell]) -> list[tuple[int, int]]:
    return [board.grid.xy(cell) for cell in cells]
