"""`--trace`: games as JSON Lines, for analysis."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from msgspec import json

from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Cell
from tailchase_shared.protocol.reasoning import Explanation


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


class TraceParts:
    """Workers write a file a game. These are joined in order, so any --jobs gives one trace."""

    def __init__(self, folder: Path, whole: BinaryIO) -> None:
        self._folder = folder
        self._whole = whole
        self._finished: set[int] = set()
        self._next = 0

    def path(self, number: int) -> Path:
        return self._folder / str(number)

    def add(self, number: int) -> None:
        self._finished.add(number)
        while self._next in self._finished:
            self._append(self._next)
            self._next += 1

    def add_stragglers(self) -> None:
        for number in sorted(self._finished):
            self._append(number)

    def _append(self, number: int) -> None:
        with self.path(number).open("rb") as part:
            shutil.copyfileobj(part, self._whole)
        self.path(number).unlink()
        self._finished.remove(number)


@contextmanager
def joined_trace(path: Path) -> Iterator[TraceParts]:
    try:
        with path.open("wb") as whole, tempfile.TemporaryDirectory(prefix="tailchase-") as folder:
            parts = TraceParts(Path(folder), whole)
            yield parts
            parts.add_stragglers()
    except OSError as error:
        raise TailchaseError(f"Cannot write the trace to {path}: {error.strerror}.") from None
