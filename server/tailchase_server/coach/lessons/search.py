"""Breadth-first search."""

from collections.abc import Iterator, Sequence
from typing import cast

from tailchase_server.bots.base import Limits
from tailchase_server.bots.classic import Classic
from tailchase_server.bots.overlay import distance_field
from tailchase_server.coach.cells import free_cells
from tailchase_server.coach.lessons.playing import (
    create,
    food_cell,
    frame,
    guess_replies,
    until_fed,
    wave_to_food,
)
from tailchase_server.coach.lessons.positions import Placed, Position
from tailchase_server.search.bitboard import Bits, bit_grid, to_bits
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.coach.lessons import GuessReply, LessonFrame, Step, Tone
from tailchase_shared.words import counted

# The snakes are too short for classic's test to turn down any meal.
WALL = Position(
    "wall",
    """
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . # . . . .
    . > H . . # . . * .
    . . . . . # . . . .
    . . . . . # # # . .
    . . . . . . . . . .
    . . . . . . . . . .
    """,
)
DETOUR = Position(
    "detour",
    """
    . . . . . . . . . .
    . . . # # # # . . .
    . . . . . . # . . .
    . . . . . . # . * .
    . > H . . . # . . .
    . . . . # # # . . .
    . . . . . . # . . .
    . . . . . . # # # .
    """,
)


def the_job(placed: Placed) -> Step:
    board = WALL.board(placed)
    away = board.grid.distance(board.snakes[0].head, food_cell(board))
    return Step(
        "A snake bot has one job. On each `tick` of the clock, it sees the board "
        "and picks a move.\n\n"
        "This tour shows how. Every board is live, and the bots are the real ones.\n\n"
        "First, a bot must find the food.",
        (frame(board, f"With nothing in the way, the food would be {counted(away, 'step')} off."),),
        position=WALL.name,
        task="Move the food, with the arrows or a click.",
    )


def the_wave(placed: Placed) -> Step:
    board = WALL.board(placed)
    rings = wave_to_food(board)
    steps = counted(len(rings) - 1, "step")
    return Step(
        "Write 1 on each free cell beside the head. Write 2 on each free cell beside a 1, "
        "and so on.\n\n"
        "The numbers spread like a wave, and flow round walls. This is `breadth-first search`.",
        spreading(board, "steps from the head", rings, f"The wave reaches the food in {steps}."),
        frames_per_second=3,
        position=WALL.name,
    )


def from_the_food(placed: Placed) -> Step:
    board = WALL.board(placed)
    bot = cast(Classic, create("classic", board))
    bot.decide(board, Limits())
    rings = bot.analysis.food_rings
    arrival = f"The wave touches the head, which is {counted(len(rings), 'step')} from the food."
    return Step(
        "That tells how far the food is, but not which way to go.\n\n"
        "So the bot `classic` starts its wave at the food. Now each number says how many steps "
        "are left from that cell.",
        spreading(board, "steps to food", rings, arrival),
        frames_per_second=3,
        position=WALL.name,
    )


def counting_down(placed: Placed) -> Step:
    return Step(
        "The rest is easy. Always step to a smaller number.\n\n"
        "The wave reached each cell as early as it could, so no way to the food is shorter.",
        tuple(_walk(WALL.board(placed))),
        frames_per_second=3,
        players=("classic",),
        position=WALL.name,
    )


def guess(placed: Placed) -> Step:
    board = DETOUR.board()
    rings = bit_grid(board.grid).rings(to_bits(board.food), free_cells(board))
    shortest = len(wave_to_food(board)) - 1

    def judge(move: Direction, cell: Cell) -> GuessReply:
        steps = next(steps for steps, ring in enumerate(rings, 1) if ring >> cell & 1)
        rest = "and no way is shorter" if steps == shortest else f"and the best takes {shortest}"
        return GuessReply(steps == shortest, f"That way takes {steps} steps, {rest}.")

    return Step(
        "Here is a new board, without the numbers. Picture the wave.",
        (frame(board, "Which way will `classic` go?"), *_walk(DETOUR.board())),
        frames_per_second=3,
        players=("classic",),
        guess_replies=guess_replies(board, judge),
    )


def spreading(
    board: Board, label: str, rings: Sequence[Bits], ending: str
) -> tuple[LessonFrame, ...]:
    """A frame for each ring of a search, of which the last has `ending` for its caption."""
    frames = []
    for reached in range(1, len(rings)):
        cells = sum(rings[1:reached]).bit_count()
        caption = f"The wave has numbered {counted(cells, 'cell')}." if cells else ""
        frames.append(frame(board, caption, distance_field(label, rings[:reached])))
    return (*frames, frame(board, ending, distance_field(label, rings)))


def _walk(board: Board) -> Iterator[LessonFrame]:
    bot = cast(Classic, create("classic", board))
    for decision in until_fed(bot, board):
        field = distance_field("steps to food", bot.analysis.food_rings)
        yield frame(board, f"{counted(len(decision.path), 'step')} to go.", field)
    yield frame(board, f"It ate after {counted(board.tick, 'step')}.", tone=Tone.GOOD)


STEPS = (the_job, the_wave, from_the_food, counting_down, guess)
