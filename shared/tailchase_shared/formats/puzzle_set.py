"""The file of puzzles that ships with the client: a line of JSON for each. It is internal."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import msgspec

from tailchase_shared.game.geometry import DIRECTIONS, Cell, Direction, Grid
from tailchase_shared.game.puzzle import Goal, Grade, Puzzle, position_id
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import SnakeState, Snapshot

_LETTERS = "urdl"
# A segment that lies on the one before it.
_STACKED = "."


class SolvedPuzzle(NamedTuple):
    puzzle: Puzzle
    # The player's moves against the best defence.
    solution: tuple[Direction, ...]

    @property
    def id(self) -> str:
        return position_id(self.puzzle.goal, self.puzzle.start)


class _Snake(msgspec.Struct, array_like=True):
    head: Cell
    # The steps from the head to the tail.
    body: str
    health: int | None


class _Line(msgspec.Struct, array_like=True):
    goal: Goal
    grade: Grade
    solution: str
    ticks: int
    rules: str
    width: int
    height: int
    wrap: bool
    snakes: list[_Snake]
    food: list[Cell]
    walls: tuple[Cell, ...]


def encode_puzzles(puzzles: Iterable[SolvedPuzzle]) -> bytes:
    """Scores, ticks, hazards and the settings that a puzzle does not use are left out."""
    return msgspec.json.Encoder().encode_lines([_line(*solved) for solved in puzzles])


def decode_puzzles(data: bytes) -> list[SolvedPuzzle]:
    return [_solved(line) for line in msgspec.json.Decoder(_Line).decode_lines(data)]


def _line(puzzle: Puzzle, solution: tuple[Direction, ...]) -> _Line:
    start, settings = puzzle.start, puzzle.start.settings
    snakes = [
        _Snake(one.body[0], _steps(settings.grid, one.body), one.health) for one in start.snakes
    ]
    return _Line(
        puzzle.goal,
        puzzle.grade,
        "".join(_LETTERS[move] for move in solution),
        puzzle.ticks,
        settings.rules,
        settings.width,
        settings.height,
        settings.wrap,
        snakes,
        [cell for cell, _ in start.food],
        settings.walls,
    )


def _steps(grid: Grid, body: tuple[Cell, ...]) -> str:
    ways = (grid.direction(cell, behind) for cell, behind in pairwise(body))
    return "".join(_STACKED if way is None else _LETTERS[way] for way in ways)


def _solved(line: _Line) -> SolvedPuzzle:
    settings = GameSettings(line.rules, line.width, line.height, wrap=line.wrap, walls=line.walls)
    snakes = tuple(_snake(settings.grid, snake) for snake in line.snakes)
    start = Snapshot(settings, snakes, tuple((cell, 0) for cell in line.food))
    solution = tuple(map(_direction, line.solution))
    return SolvedPuzzle(Puzzle(line.goal, start, len(solution), line.ticks, line.grade), solution)


def _snake(grid: Grid, snake: _Snake) -> SnakeState:
    body = [snake.head]
    for letter in snake.body:
        behind = body[-1] if letter == _STACKED else grid.step(body[-1], _direction(letter))
        assert behind is not None
        body.append(behind)
    return SnakeState(tuple(body), _direction(snake.body[0]).opposite, health=snake.health)


def _direction(letter: str) -> Direction:
    return DIRECTIONS[_LETTERS.index(letter)]
