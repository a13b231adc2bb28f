"""Moves that do not kill at once. Cheap enough to run on the server's clock."""

from collections import Counter
from collections.abc import Collection

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import health_after


def is_open(board: Board, seat: int, cell: Cell) -> bool:
    """Whether no body will certainly or possibly lie on the cell after the next move."""
    solid = rule_set(board.settings.rules).solid
    for other, covered in enumerate(board.covered):
        if cell not in covered or (other != seat and not solid):
            continue
        snake = board.snakes[other]
        if cell != snake.tail or covered[cell] > 1:
            return False
        # A rival that eats keeps its tail where it is.
        if other != seat and any(to in board.food for _, to in board.grid.exits(snake.head)):
            return False
    return True


def open_moves(board: Board, seat: int) -> list[tuple[Direction, Cell]]:
    """The moves that hit no wall or body, each with the cell it enters."""
    return [
        (move, cell)
        for move, cell in board.grid.exits(board.snakes[seat].head)
        if is_open(board, seat, cell) and not board.is_reversal(seat, move)
    ]


def drains(board: Board, seat: int, cell: Cell) -> bool:
    """Whether entering the cell would take the last of the snake's health."""
    if board.snakes[seat].health is None:
        return False
    return health_after(board, seat, cell, board.hazards.count(cell)) <= 0


def deadly_hazards(board: Board, seat: int) -> list[Cell]:
    """The hazards that the snake could not enter at its present health."""
    layers = Counter(board.hazards)
    return [cell for cell in layers if health_after(board, seat, cell, layers[cell]) <= 0]


def survivable_moves(board: Board, seat: int) -> list[tuple[Direction, Cell]]:
    """The open moves that leave the snake some health."""
    return [(move, cell) for move, cell in open_moves(board, seat) if not drains(board, seat, cell)]


def safe_move(board: Board, seat: int) -> Direction:
    """The move for a bot that gave none: avoid dead ends, and go straight where that is open."""
    heading = board.snakes[seat].heading

    def appeal(option: tuple[Direction, Cell]) -> tuple[bool, bool]:
        move, cell = option
        leads_on = any(is_open(board, seat, to) for _, to in board.grid.exits(cell))
        return leads_on, move == heading

    options = survivable_moves(board, seat) or open_moves(board, seat)
    return max(options, key=appeal)[0] if options else heading


def obstacles(board: Board, seat: int) -> Collection[Cell]:
    """The cells now covered by bodies that this snake cannot pass through."""
    if len(board.snakes) == 1 or not rule_set(board.settings.rules).solid:
        return board.covered[seat]
    return set().union(*board.covered)


def contested(board: Board, seat: int) -> set[Cell]:
    """The cells where a rival's head could meet this snake's next, and not lose."""
    if len(board.snakes) == 1 or not rule_set(board.settings.rules).solid:
        return set()
    length = board.snakes[seat].length
    return {
        cell
        for other in board.living()
        if other != seat and board.snakes[other].length >= length
        for _, cell in board.grid.exits(board.snakes[other].head)
    }
