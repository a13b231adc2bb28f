"""The boards that lessons start from, written as pictures."""

from collections.abc import Mapping
from typing import NamedTuple

from tailchase_shared.errors import BoardError
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction, Grid
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import SnakeState, Snapshot
from tailchase_shared.protocol.coach.lessons import HEIGHT, WIDTH

# Where the learner has put the food, by the name of a position.
Placed = Mapping[str, Cell]

_ARROWS = "^>v<"


class Position(NamedTuple):
    """In a picture, H is the bot's head, R a rival's, * the food and # a wall. Each other part of
    a body is an arrow that points the way it moves."""

    name: str
    picture: str

    def board(self, placed: Placed | None = None) -> Board:
        """Raises BoardError if the food was put on a cell that is not free."""
        marks = self.picture.split()
        walls = tuple(cell for cell, mark in enumerate(marks) if mark == "#")
        settings = GameSettings(width=WIDTH, height=HEIGHT, walls=walls)
        heads = [marks.index(head) for head in "HR" if head in marks]
        snakes = tuple(_snake(settings.grid, marks, head) for head in heads)
        food = (placed or {}).get(self.name, marks.index("*"))
        if food not in self.free_cells():
            raise BoardError("Food needs a free cell.")
        return Board(Snapshot(settings, snakes, ((food, 0),)))

    def free_cells(self) -> list[Cell]:
        return [cell for cell, mark in enumerate(self.picture.split()) if mark in ".*"]


def _snake(grid: Grid, marks: list[str], head: Cell) -> SnakeState:
    body = [head]
    for cell in body:
        body += [to for way, to in grid.exits(cell) if marks[to] == _ARROWS[way.opposite]]
    return SnakeState(tuple(body), Direction(_ARROWS.index(marks[body[1]])))
