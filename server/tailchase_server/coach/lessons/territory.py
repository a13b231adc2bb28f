"""Territory: the cells that each snake reaches first."""

from msgspec.structs import replace

from tailchase_server.bots.base import Bot
from tailchase_server.coach.cells import free_cells
from tailchase_server.coach.lessons.playing import create, food_cell, frame
from tailchase_server.coach.lessons.positions import Placed, Position
from tailchase_server.search.bitboard import bit_grid
from tailchase_shared.game.board import Board
from tailchase_shared.protocol.coach.lessons import Step
from tailchase_shared.protocol.reasoning import Layer, LayerKind
from tailchase_shared.words import counted

PLAYERS = ("hunter", "rival")
FENCE = Position(
    "fence",
    """
    . . . . . . . . . .
    . . . . . H . . . .
    . . . . . ^ . . * .
    . . . . . ^ . . . .
    . . . R . ^ . . . .
    . . . ^ . ^ . . . .
    . . . ^ . ^ < < < <
    > > > ^ . . . . . .
    """,
)


def two_waves(placed: Placed) -> Step:
    board = FENCE.board(placed)
    whole, bits = territories(create("hunter", board), board), bit_grid(board.grid)
    waves = [bits.rings(1 << snake.head, free_cells(board)) for snake in board.snakes]
    frames = []
    for steps in range(1, max(map(len, waves))):
        shown = [
            replace(
                layer, cells=tuple(cell for cell in layer.cells if sum(rings[:steps]) >> cell & 1)
            )
            for layer, rings in zip(whole, waves, strict=True)
        ]
        if shown == whole:
            break
        frames.append(frame(board, shares(shown) if steps > 1 else "", *shown))
    return Step(
        "With a rival, the last snake alive wins. Room matters more than food.\n\n"
        "So the bot `hunter` sends a wave from both heads at once. A cell goes to the snake that "
        "gets there first. Those cells are its `territory`.",
        (*frames, frame(board, shares(whole), *whole)),
        frames_per_second=2,
        players=PLAYERS,
        position=FENCE.name,
    )


def a_body_is_a_fence(placed: Placed) -> Step:
    board = FENCE.board(placed)
    layers, food = territories(create("hunter", board), board), food_cell(board)
    mine, theirs = (board.grid.distance(snake.head, food) for snake in board.snakes)
    owners = [
        name
        for name, layer in zip(("`hunter`", "The rival"), layers, strict=True)
        if food in layer.cells
    ]
    caption = (
        f"With nothing in the way, `hunter` would need {counted(mine, 'step')} and the rival "
        f"{theirs}. {owners[0] if owners else 'Neither'} gets there first."
    )
    return Step(
        "Food belongs to whoever holds its cell. In a tie, the longer snake wins.\n\n"
        "A body is a fence, so the nearer snake is not always the first.",
        (frame(board, caption, *layers),),
        players=PLAYERS,
        position=FENCE.name,
        task="Put the food nearer the rival, where `hunter` still gets it.",
        solved=theirs < mine and food in layers[0].cells,
    )


def territories(hunter: Bot, board: Board) -> list[Layer]:
    """A layer for each snake, while both are alive."""
    return [layer for layer in hunter.explain(board).layers if layer.kind is LayerKind.AREA]


def shares(layers: list[Layer]) -> str:
    mine, theirs = (len(layer.cells) for layer in layers)
    return f"`hunter` holds {counted(mine, 'cell')}, and the rival {theirs}."


STEPS = (two_waves, a_body_is_a_fence)
