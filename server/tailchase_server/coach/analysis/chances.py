"""Each snake's chances on one board, under any rules."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tailchase_server.coach.analysis.engine import Engine
from tailchase_server.coach.cells import free_cells
from tailchase_server.search.bitboard import bit_grid
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import rule_set

_RACE_STEPS = 200


class Chances(NamedTuple):
    # From 0 to 1, for each seat.
    shares: Sequence[float]
    # The engine's move for each seat that it found one for.
    best: dict[int, Direction]


def chances(board: Board, engine: Engine | None, effort: float) -> Chances:
    """`engine` is for games with solid rivals."""
    living, seats = board.living(), range(len(board.snakes))
    best: dict[int, Direction] = {}
    if len(seats) == 1:
        return Chances([_room(board) if living else 0], best)
    if board.outcome is not None and board.outcome.winner is not None:
        weights = {board.outcome.winner: 1.0}
    elif board.outcome is not None or len(living) < 2:
        weights = dict.fromkeys(living, 1.0)
    elif engine is None:
        weights = dict(zip(living, _race(_meals_needed(board)), strict=True))
    else:
        weights = {}
        for seat in living:
            weights[seat], move = engine.chance(board, seat, effort)
            best |= {} if move is None else {seat: move}
    # Each search takes its rivals to see its moves, so the chances do not add up by themselves.
    total = sum(weights.values()) or 1
    return Chances([weights.get(seat, 0) / total for seat in seats], best)


def _room(board: Board) -> float:
    """The share of the free cells that a snake alone can reach, also by way of its tail."""
    bits, snake = bit_grid(board.grid), board.snakes[0]
    free = free_cells(board)
    reached = bits.flood(1 << snake.head, free | 1 << snake.tail) & free
    return reached.bit_count() / free.bit_count() if free else 1


def _meals_needed(board: Board) -> tuple[int, ...]:
    """For each living snake in a race. A food is counted as eaten by whoever alone is nearest."""
    target = rule_set(board.settings.rules).food_target(board) or 0
    snakes = [board.snakes[seat] for seat in board.living()]
    needed = [target - snake.score for snake in snakes]
    for food in board.food:
        distances = [board.grid.distance(snake.head, food) for snake in snakes]
        if distances.count(min(distances)) == 1:
            needed[distances.index(min(distances))] -= 1
    return tuple(max(1, meals) for meals in needed)


@lru_cache(maxsize=1024)
def _race(needed: tuple[int, ...]) -> list[float]:
    """Weights in proportion to each snake's chance of being first, if all eat at the same random
    rate: the time of its last meal has a gamma distribution."""
    weights, span = [0.0] * len(needed), 2 * min(needed) + 10
    for step in range(_RACE_STEPS):
        time = (step + 0.5) * span / _RACE_STEPS
        eaten = [math.exp(-time)]
        for meals in range(1, max(needed)):
            eaten.append(eaten[-1] * time / meals)
        unfinished = [sum(eaten[:meals]) for meals in needed]
        for index, meals in enumerate(needed):
            weights[index] += eaten[meals - 1] * math.prod(unfinished) / unfinished[index]
    return weights
