"""Where to go when alone. This only ranks the moves: the search takes the first that is safe."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from tailchase_server.search.bitboard import Bits, bit_grid, to_bits
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Grid

# Under Battlesnake's rules a snake alone only has to last, so it eats as late as it safely can.
_SPARE_HEALTH = 8
# Once food has lain for as many ticks as there are cells, the chance of a move at random.
_WANDER = 0.3


class Plan(NamedTuple):
    """A ranking of the moves, for the search to check."""

    # The cells its head can enter, best first.
    steps: list[Cell]
    # The way it means to go if the first of them is safe.
    path: list[Cell]
    reason: str


def plan_alone(board: Board, seat: int, steps: Sequence[Cell]) -> Plan:
    grid, snake = board.grid, board.snakes[seat]
    free = bit_grid(grid).playable & ~to_bits(board.covered[seat]) | to_bits(steps)
    waited, rng = board.tick - max(board.food.values(), default=board.tick), Random(board.tick)
    if snake.health is None and waited > grid.playable and rng.random() < _WANDER:
        return Plan(rng.sample(steps, len(steps)), [], "Going in circles: trying another way")
    ranked, path = _head_for(grid, to_bits(board.food), free, steps)
    if snake.health is not None and (not path or snake.health > len(path) + _SPARE_HEALTH):
        return _circle(board, 1 << snake.tail, free, steps)
    if not path:
        return Plan(ranked, path, "No way to food: keeping room to move")
    return Plan(ranked, path, f"Food is {len(path)} away: going for it")


def _circle(board: Board, tail: Bits, free: Bits, steps: Sequence[Cell]) -> Plan:
    """Circling after the tail takes the least room, and leaves new food little to land on."""
    harmless = free & ~to_bits(board.food) & ~to_bits(board.hazards)
    ranked, path = _head_for(board.grid, tail, harmless, steps)
    if not path:
        ranked, path = _head_for(board.grid, tail, free, steps)
    return Plan(ranked, path, "Not hungry yet: circling, to stay short and last longer")


def _head_for(
    grid: Grid, goals: Bits, free: Bits, steps: Sequence[Cell]
) -> tuple[list[Cell], list[Cell]]:
    """The steps, nearest the goals first and then those that waste least space; and the way."""
    bits = bit_grid(grid)
    rings = bits.rings(goals, free, to_bits(steps))
    nearest = rings[-1] if rings else 0
    ranked = sorted(
        steps, key=lambda cell: (not nearest >> cell & 1, (bits.around(cell) & free).bit_count())
    )
    return ranked, bits.descend(rings, ranked[0]) if nearest >> ranked[0] & 1 else []
