"""A* search."""

from collections.abc import Iterator
from functools import cache

from tailchase_server.bots.base import Limits
from tailchase_server.coach.lessons.playing import create, food_cell, frame, wave_to_food
from tailchase_server.coach.lessons.positions import Placed, Position
from tailchase_server.coach.lessons.search import spreading
from tailchase_server.search.bitboard import to_cells
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell
from tailchase_shared.protocol.coach.lessons import LessonFrame, Step
from tailchase_shared.protocol.reasoning import Layer, LayerKind
from tailchase_shared.words import counted

OPEN = Position(
    "open",
    """
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    . > > H . . # . . .
    . . . . . . # . . *
    . . . . . . # . . .
    . . . . . . . . . .
    . . . . . . . . . .
    """,
)
CUP = Position(
    "cup",
    """
    . . . . . . . . . .
    . . . # # # # # . .
    . . . . . . * # . .
    . . . . . . . # . .
    > > H . . . . # . .
    . . . . . . . # . .
    . . . # # # # # . .
    . . . . . . . . . .
    """,
)
# The share of the most work that there can be which counts as fooling A*.
_FOOLED = 0.75


def wasted_work(placed: Placed) -> Step:
    board = OPEN.board(placed)
    rings = wave_to_food(board)
    ending = (
        f"The wave looked at {counted(_wave_size(board), 'cell')}, "
        f"to find a way of {counted(len(rings) - 1, 'step')}."
    )
    return Step(
        "A bot searches on every tick, so a search must be quick.\n\n"
        "Breadth-first search does not know where the food is. It spreads every way at once, "
        "even away from it.",
        spreading(board, "steps from the head", rings, ending),
        frames_per_second=3,
        position=OPEN.name,
    )


def the_estimate(placed: Placed) -> Step:
    return Step(
        "`A*`, pronounced 'A star', gives each cell a score: the steps to get there, plus the "
        "steps left if nothing were in the way. It always tries the lowest score next.\n\n"
        "That guess is never too high, so A* still finds a shortest way.",
        tuple(_search(OPEN.board(placed))),
        frames_per_second=2,
        players=("greedy",),
        position=OPEN.name,
    )


def fool_it(placed: Placed) -> Step:
    board, goal = CUP.board(placed), int(_FOOLED * _most_work(CUP))
    return Step(
        "The guess knows nothing of walls, so a wall can lead A* astray.\n\n"
        "And A* saves only work. It is the search that `greedy` uses, and you have seen how "
        "`greedy` ends.",
        tuple(_search(board)),
        frames_per_second=10,
        players=("greedy",),
        position=CUP.name,
        task=f"Put the food where A* looks at {goal} cells or more.",
        solved=len(_a_star(board)[0]) >= goal,
    )


def _a_star(board: Board) -> tuple[tuple[Cell, ...], tuple[Cell, ...]]:
    """The cells that greedy looks at, in order, and the path that it finds."""
    bot = create("greedy", board)
    path = bot.decide(board, Limits()).path
    (explored,) = bot.explain(board).layers
    return explored.cells, tuple(path)


def _wave_size(board: Board) -> int:
    return sum(wave_to_food(board)[1:]).bit_count()


@cache
def _most_work(position: Position) -> int:
    boards = (position.board({position.name: cell}) for cell in position.free_cells())
    return max(len(_a_star(board)[0]) for board in boards)


def _search(board: Board) -> Iterator[LessonFrame]:
    explored, path = _a_star(board)
    # A* reaches each cell that it looks at by a shortest way, as the wave does.
    so_far = {cell: n for n, ring in enumerate(wave_to_food(board)) for cell in to_cells(ring)}
    left = {cell: board.grid.distance(cell, food_cell(board)) for cell in explored}
    scores = tuple(so_far[cell] + left[cell] for cell in explored)
    yield frame(board, "")
    for tried, cell in enumerate(explored, 1):
        caption = f"Cell {tried}: {so_far[cell]} so far + {left[cell]} left = {scores[tried - 1]}."
        yield frame(
            board, caption, Layer(LayerKind.FIELD, "score", explored[:tried], scores[:tried])
        )
    yield frame(
        board,
        f"A* looked at {counted(len(explored), 'cell')}, and the wave at {_wave_size(board)}. "
        f"Both find a way of {counted(len(path), 'step')}.",
        Layer(LayerKind.FIELD, "score", explored, scores),
        path=path,
    )


STEPS = (wasted_work, the_estimate, fool_it)
