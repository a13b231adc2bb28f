"""Why a snake on a Hamiltonian cycle never dies."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from random import Random
from typing import TYPE_CHECKING, cast

import numpy as np
from msgspec.structs import replace

from tailchase_server.coach.lessons.playing import (
    SEED,
    create,
    food_cell,
    frame,
    step_to,
    tail_label,
    wave_to_food,
)
from tailchase_server.coach.lessons.positions import Placed, Position
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell
from tailchase_shared.protocol.coach.lessons import LessonFrame, Step, Tone
from tailchase_shared.protocol.reasoning import Layer, LayerKind
from tailchase_shared.words import counted

# The kernels are imported when the bot is created, which reports any compiling.
if TYPE_CHECKING:
    from tailchase_server.bots.filler import Filler
    from tailchase_server.search.filler.streets import Streets

LOOP = Position(
    "loop",
    """
    . . . . . . . . . .
    . . . . . . . . . .
    > > > H . . . . . .
    ^ . . . . . . . . .
    ^ . . . . . . . . .
    ^ < < < . . . * . .
    . . . . . . . . . .
    . . . . . . . . . .
    """,
)


def the_loop(placed: Placed) -> Step:
    board = LOOP.board(placed)
    cells, frames = streets_and_cycle()[1], [frame(board, "")]
    for drawn in range(1, len(cells) - board.snakes[0].length + 1):
        trail = Layer(LayerKind.TRAIL, "cycle", cells[:drawn])
        frames.append(frame(board, f"{counted(drawn, 'cell')} joined.", trail))
    caption = f"The loop passes through all {len(cells)} cells. The snake lies along it."
    return Step(
        "Here is a plan that needs no search at all.\n\n"
        "Draw one closed loop that passes through every cell exactly once. It is called a "
        "`Hamiltonian cycle`.",
        (*frames, frame(board, caption, cycle_layer(cells))),
        frames_per_second=15,
        position=LOOP.name,
    )


def never_trapped(placed: Placed) -> Step:
    board = LOOP.board(placed)
    cells, frames = streets_and_cycle()[1], []
    shortest = len(wave_to_food(board)) - 1
    for cell in cells[: steps_on_cycle(board)]:
        ahead = counted(len(cells) - board.snakes[0].length, "free cell")
        caption = f"Step {board.tick}. There are {ahead} ahead, and then the tail."
        frames.append(frame(board, caption, cycle_layer(cells), labels=tail_label(board)))
        step_to(board, cell)
    caption = f"It ate after {counted(board.tick, 'step')}. The shortest way was {shortest}."
    return Step(
        "Now follow the loop, and never leave it.\n\n"
        "The whole body lies behind the head. So all the free cells lie ahead, and then comes "
        "the tail. Nothing can be in the way, and any food is on the way.",
        (*frames, frame(board, caption, cycle_layer(cells), labels=tail_label(board))),
        frames_per_second=10,
        position=LOOP.name,
        task="Look for a trap. No cell will do.",
    )


def a_whole_game(placed: Placed) -> Step:
    *frames, last = game_on_cycle()
    caption = f"It filled the board in {last.snapshot.tick:,} steps."
    return Step(
        "So this snake never dies, and it always fills the board. Here is a whole game, with "
        "one picture for each meal.\n\n"
        "The price is time. On average it passes half of the free cells for every meal.",
        (*frames, replace(last, caption=caption, tone=Tone.GOOD)),
        frames_per_second=8,
    )


@cache
def streets_and_cycle() -> tuple["Streets", tuple[Cell, ...]]:
    """Those that filler finds for the lesson's snake. The cycle starts after the head."""
    board = LOOP.board()
    planner = cast("Filler", create("filler", board)).planner
    body = np.array(board.snakes[0].body, np.uint16)[::-1].copy()
    streets = planner.streets_under(body)
    assert streets is not None
    return streets, tuple(planner.loop(streets, body).tolist())


def cycle_layer(cells: tuple[Cell, ...]) -> Layer:
    return Layer(LayerKind.CYCLE, "cycle", cells)


def steps_on_cycle(board: Board) -> int:
    return streets_and_cycle()[1].index(food_cell(board)) + 1


@cache
def game_on_cycle() -> tuple[LessonFrame, ...]:
    cells = streets_and_cycle()[1]
    after = dict(pairwise((*cells, cells[0])))
    return tuple(whole_game(LOOP.board(), lambda board: after[board.snakes[0].head]))


def whole_game(board: Board, next_cell: Callable[[Board], Cell]) -> Iterator[LessonFrame]:
    """A frame for the start, and one for each meal."""
    snake, new_food = board.snakes[0], Random(SEED)
    yield frame(board, "")
    while board.outcome is None:
        length = snake.length
        step_to(board, next_cell(board), new_food)
        if snake.length > length:
            filled = f"{snake.length} of {board.grid.playable} cells"
            yield frame(board, f"{filled}, after {counted(board.tick, 'step')}.")


STEPS = (the_loop, never_trapped, a_whole_game)
