"""What a snake can run into: the answers of the built-in bots' `safety`, for a position."""

from tailchase._api.position import LiveSnake, Position
from tailchase._api.values import OPPOSITES, Direction, Point
from tailchase_shared.game.geometry import Cell


def safe_moves(position: Position, snake: LiveSnake) -> dict[Direction, Point]:
    """The moves onto cells where no body will certainly or possibly lie."""
    layout, blocked = position.setup.layout, snake.trunk
    bits = layout.bits
    for rival in position.snakes if position.setup.solid else ():
        if rival.seat != snake.seat:
            blocked |= rival.trunk
            # A rival that eats keeps its tail where it is.
            if not position.food.isdisjoint(layout.grid.neighbours[rival.body[0]]):
                blocked |= bits[rival.body[-1]]
    body, backwards, moves = snake.body, None, {}
    if len(body) > 1 and body[0] != body[1]:
        blocked, backwards = blocked | bits[body[1]], OPPOSITES[snake.heading]
    for move, steps in layout.steps.items():
        cell = steps[body[0]]
        if cell is not None and move is not backwards and not bits[cell] & blocked:
            moves[move] = layout.points[cell]
    return moves


def contested(position: Position, snake: LiveSnake) -> set[Cell]:
    """The cells where a rival's head could meet this snake's next, and not lose."""
    return {
        cell
        for rival in (position.snakes if position.setup.solid else ())
        if rival.seat != snake.seat and len(rival.body) >= len(snake.body)
        for cell in position.setup.layout.grid.neighbours[rival.body[0]]
    }


def obstacles(position: Position, seat: int) -> list[LiveSnake]:
    """The snakes that this seat's cannot pass through, itself among them."""
    return [snake for snake in position.snakes if position.setup.solid or snake.seat == seat]
