"""Keeping a set of puzzles varied."""

from collections import Counter
from collections.abc import Hashable
from itertools import product

from tailchase_shared.formats.puzzle_set import SolvedPuzzle
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import DIRECTIONS, OFFSETS, Direction
from tailchase_shared.game.puzzle import PLAYER, Goal, Grade

# Two puzzles look alike if the cells within this distance of the player's head do.
_SIGHT = 3
# The most of each goal and grade that may be on one board, or be of one length.
_BOARD_SHARE = 0.2
_LENGTH_SHARE = 0.5


class Selection:
    """Collects as many puzzles of each goal and grade, and none that resembles another."""

    def __init__(self, each: int) -> None:
        self.puzzles: list[SolvedPuzzle] = []
        self._each = each
        self._counts: Counter[Hashable] = Counter()

    def count(self, goal: Goal, grade: Grade) -> int:
        return self._counts[goal, grade]

    def lacks(self, goal: Goal) -> bool:
        return any(self.count(goal, grade) < self._each for grade in Grade)

    def admits(self, solved: SolvedPuzzle) -> bool:
        return all(self._counts[key] < most for key, most in self._limits(solved).items())

    def add(self, solved: SolvedPuzzle) -> None:
        self.puzzles.append(solved)
        self._counts.update(self._limits(solved).keys())

    def _limits(self, solved: SolvedPuzzle) -> dict[Hashable, float]:
        """Each group that the puzzle belongs to, and the size that the group may reach."""
        puzzle, settings = solved.puzzle, solved.puzzle.start.settings
        group = puzzle.goal, puzzle.grade
        return {
            group: self._each,
            (group, settings.rules, settings.size): self._each * _BOARD_SHARE,
            (group, puzzle.moves): self._each * _LENGTH_SHARE,
            **dict.fromkeys(likenesses(solved), 1),
        }


def likenesses(solved: SolvedPuzzle) -> tuple[Hashable, Hashable]:
    """What surrounds the player's head, and how the solution runs from where the two heads are.

    Neither changes if the board is turned or mirrored.
    """
    board, goal = Board(solved.puzzle.start), solved.puzzle.goal
    heading = board.snakes[PLAYER].heading
    sides = DIRECTIONS[heading - 1], DIRECTIONS[heading - 1].opposite
    return (
        (goal, min(_surroundings(board, heading, side) for side in sides)),
        (goal, min(_manoeuvre(board, solved.solution, heading, side) for side in sides)),
    )


def _surroundings(board: Board, ahead: Direction, side: Direction) -> str:
    grid, rival = board.grid, board.snakes[-1]
    (x, y), (ax, ay), (sx, sy) = grid.xy(board.snakes[PLAYER].head), OFFSETS[ahead], OFFSETS[side]
    marks = ""
    for forward, across in product(range(-_SIGHT, _SIGHT + 1), repeat=2):
        if abs(forward) + abs(across) <= _SIGHT:
            column, row = x + forward * ax + across * sx, y + forward * ay + across * sy
            cell = grid.cell(column % grid.width, row % grid.height)
            inside = grid.wrap or (0 <= column < grid.width and 0 <= row < grid.height)
            free = inside and grid.holds(cell) and not board.occupied(cell)
            marks += "H" if inside and cell == rival.head else "." if free else "#"
    return marks


def _manoeuvre(
    board: Board, solution: tuple[Direction, ...], ahead: Direction, side: Direction
) -> tuple[int, ...]:
    (x, y), (rival_x, rival_y) = (board.grid.xy(snake.head) for snake in board.snakes)
    offset = ((rival_x - x) * dx + (rival_y - y) * dy for dx, dy in (OFFSETS[ahead], OFFSETS[side]))
    ways = ahead, side, ahead.opposite, side.opposite
    return *offset, *map(ways.index, (board.snakes[-1].heading, *solution))
