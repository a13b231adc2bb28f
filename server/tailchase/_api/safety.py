"""What a snake can run into: the answers of the built-in bots' `safety`, for a position."""

from tailchase._api.position import LiveSnake, Position
from tailchase._api.stepping import is_reversal
from tailchase._api.values import Direction, Point
from tailchase_shared.game.geometry import Cell


def safe_moves(position: Position, snake: LiveSnake) -> dict[Direction, Point]:
    """The moves onto cells where no body will certainly or possibly lie."""
    layout, blocked = position.setup.layout, snake.trunk
    for rival in position.snakes if position.setup.solid else ():
        if rival.seat != snake.seat:
            blocked |= rival.trunk
            # A rival that eats keeps its tail where it is.
            if not position.food.isdisjoint(layout.exits[rival.body[0]].values()):
                blocked |= 1 << rival.body[-1]
    moves = {}
    for move, cell in layout.exits[snake.body[0]].items():
        if not 1 << cell & blocked and not is_reversal(snake, move, cell):
            moves[move] = layout.points[cell]
    return moves


def contested(position: Position, snake: LiveSnake) -> list[Cell]:
    """The cells where a rival's head could meet this snake's next, and not lose."""
    return [
        cell
        for rival in (position.snakes if position.setup.solid else ())
        if rival.seat != snake.seat and len(rival.body) >= len(snake.body)
        for cell in position.setup.layout.exits[rival.body[0]].values()
    ]


def obstacles(position: Position, seat: int) -> list[LiveSnake]:
    """The snakes that this seat's cannot pass through, itself among them."""
    return [snake for snake in position.snakes if position.setup.solid or snake.seat == seat]
