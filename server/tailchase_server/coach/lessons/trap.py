"""How a shortest path traps a snake."""

from collections.abc import Iterator
from functools import cache

from tailchase_server.coach.cells import clearing_times, free_cells
from tailchase_server.coach.lessons.playing import (
    create,
    food_cell,
    frame,
    step_to,
    tail_label,
    until_fed,
)
from tailchase_server.coach.lessons.positions import Placed, Position
from tailchase_server.search.bitboard import bit_grid, to_cells
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell
from tailchase_shared.protocol.coach.lessons import LessonFrame, Step, Tone
from tailchase_shared.protocol.reasoning import Layer, LayerKind
from tailchase_shared.words import counted

POCKET = Position(
    "pocket",
    """
    . . . . . . . . . .
    . . . . . v < < < .
    . . H < < < . . ^ .
    . . . . . . * . ^ .
    . > > > > > > > ^ .
    . ^ . . . . . . . .
    . ^ < < < < < < . .
    . . . . . . . . . .
    """,
)
COILS = Position(
    "coils",
    """
    . . . v < < < < . .
    . . . v . . . ^ . .
    . . . > > H . ^ . .
    . . . . . . . ^ . .
    . * . . > > > ^ . .
    . . . . ^ . . . . .
    . . . . ^ < < < < .
    . . . . . . . . . .
    """,
)


def the_meal(placed: Placed) -> Step:
    return Step(
        "The bot `greedy` always takes a shortest way to the food. It never asks what comes "
        "after the meal.\n\n"
        "That works while it is short. But a long snake is its own maze.",
        tuple(_meal_and_after(POCKET.board(placed))),
        frames_per_second=2.5,
        players=("greedy",),
        position=POCKET.name,
    )


def counting_room(placed: Placed) -> Step:
    board = after_greedy_eats(POCKET.board(placed))
    bits, head, clears = bit_grid(board.grid), 1 << board.snakes[0].head, clearing_times(board, [0])
    reached = bits.flood(head, free_cells(board))
    room = tuple(to_cells(reached ^ head))
    opens = min(clears[cell] for cell in to_cells(bits.beside(reached)) if cell in clears)
    if last_moves(board) is None:
        verdict, tone = "That is enough to live on.", Tone.GOOD
    else:
        verdict, tone = f"The first way out opens on move {opens}. That is too late.", Tone.BAD
    shown = frame(
        board,
        f"The head has {counted(len(room), 'cell')} of room. {verdict}",
        Layer(LayerKind.AREA, "room", room),
        labels={cell: str(moves) for cell, moves in clears.items() if 1 << cell != head},
        tone=tone,
    )
    return Step(
        "Stop just after the meal.\n\n"
        "The body is a wall, but it clears from the tail. Each number says on which move that "
        "cell opens.\n\n"
        "A snake cannot stand still, so it needs room to wait in.",
        (shown,),
        players=("greedy",),
    )


def set_a_trap(placed: Placed) -> Step:
    deadly, cells = len(traps(COILS)), len(COILS.free_cells())
    return Step(
        f"Your turn. Of the {cells} free cells here, {deadly} are deadly for `greedy`.\n\n"
        "Look for a place where it would shut the door behind itself.",
        tuple(_meal_and_after(COILS.board(placed))),
        players=("greedy",),
        position=COILS.name,
        task="Put the food where it traps `greedy`.",
        solved=food_cell(COILS.board(placed)) in traps(COILS),
    )


@cache
def traps(position: Position) -> list[Cell]:
    """The cells where food leads greedy to certain death."""
    boards = {cell: position.board({position.name: cell}) for cell in position.free_cells()}
    return [cell for cell in boards if last_moves(after_greedy_eats(boards[cell])) is not None]


def after_greedy_eats(board: Board) -> Board:
    for _ in until_fed(create("greedy", board), board):
        pass
    return board


def last_moves(board: Board) -> list[Cell] | None:
    """The longest that a doomed snake can go on, on a board without food. None if it can get onto
    a cell that its body has left, since it can then go round that way for ever."""
    clears, neighbours = clearing_times(board, [0]), board.grid.neighbours
    longest: list[Cell] = []
    routes = [[board.snakes[0].head]]
    while routes:
        route = routes.pop()
        longest = max(longest, route[1:], key=len)
        for cell in neighbours[route[-1]]:
            if cell not in clears and cell not in route:
                routes.append([*route, cell])
            elif cell in clears and clears[cell] <= len(route):
                return None
    return longest


def _meal_and_after(board: Board) -> Iterator[LessonFrame]:
    for decision in until_fed(create("greedy", board), board):
        caption = f"The food is {counted(len(decision.path), 'step')} away."
        yield frame(board, caption, path=decision.path, labels=tail_label(board))
    if (route := last_moves(board)) is None:
        caption = "It ate, and still has a way out. Food here is no trap."
        yield frame(board, caption, labels=tail_label(board))
        return
    for cell in route:
        yield frame(board, "It ate, and now looks for a way out.", labels=tail_label(board))
        step_to(board, cell)
    crash = f"Whatever it does, it crashes within {counted(len(route) + 1, 'move')} of the meal."
    yield frame(board, f"Trapped! {crash}", labels=tail_label(board), tone=Tone.BAD)


STEPS = (the_meal, counting_room, set_a_trap)
