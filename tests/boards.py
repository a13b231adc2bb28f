"""Boards for tests, written as coordinates."""

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import SnakeState, Snapshot


def make_board(*bodies, food=(), tick=0, size=(10, 10), scores=(), **settings):
    """Bodies are lists of (x, y), head first. A snake of length 1 heads right."""
    chosen = GameSettings(width=size[0], height=size[1], **settings)
    grid = chosen.grid
    snakes = []
    for seat, points in enumerate(bodies):
        body = tuple(grid.cell(*point) for point in points)
        heading = grid.direction(body[1], body[0]) if len(body) > 1 else None
        score = scores[seat] if scores else 0
        snakes.append(SnakeState(body, Direction.RIGHT if heading is None else heading, score))
    placed = tuple((grid.cell(*point), tick) for point in food)
    return Board(Snapshot(chosen, tuple(snakes), placed, tick))
