"""What each feature is worth, on an empty board and on a crowded one. bench/tune.py tunes them."""

from collections.abc import Mapping

from tailchase_server.bots.hunter.state import Feature
from tailchase_shared.board import Board
from tailchase_shared.rules import rule_set
from tailchase_shared.rules.battlesnake import Battlesnake, Constrictor

Weights = Mapping[Feature, tuple[float, float]]

# The share of the board under snakes from which the second weight alone counts.
CROWDED = 0.4
# The longest snake wins at the tick limit, so over these last ticks length counts for ever more.
_CLOSING_TICKS = 200
_CLOSING_WEIGHTS = {Feature.LONGER: 200, Feature.LEAD: 600}

BATTLESNAKE: Weights = {
    Feature.TERRITORY: (44, 37),
    Feature.SQUEEZE: (50, 50),
    Feature.NEARBY: (0, 42),
    Feature.TAILS: (0, 9),
    Feature.ROOM: (0, 60),
    Feature.TRAPPED: (117, 175),
    Feature.LEAD: (220, 180),
    Feature.LENGTH: (15, 2),
    Feature.FOOD: (5, 30),
    Feature.FOOD_NEAR: (20, 12),
    Feature.HUNGER: (30, 100),
    Feature.HAZARD: (100, 100),
    Feature.CENTRE: (2, 15),
    Feature.EDGE: (10, 0),
    Feature.PRESSURE: (20, 0),
    Feature.HASTE: (0.3, 0.1),
    Feature.RIVALS: (150, 150),
}

# With one food and no hunger, a longer snake hunts far better, so meals count for more.
# FOOD_NEAR must outweigh the ground given up on a long walk, and LENGTH must outweigh FOOD_NEAR.
SURVIVAL: Weights = {
    Feature.TERRITORY: (18, 30),
    Feature.SQUEEZE: (20, 40),
    Feature.NEARBY: (0, 35),
    Feature.TAILS: (0, 8),
    Feature.ROOM: (10, 60),
    Feature.TRAPPED: (200, 200),
    Feature.LONGER: (10, 10),
    Feature.LEAD: (90, 150),
    Feature.LENGTH: (60, 25),
    Feature.FOOD: (5, 10),
    Feature.FOOD_NEAR: (55, 20),
    Feature.CENTRE: (1, 12),
    Feature.EDGE: (4, 0),
    Feature.PRESSURE: (8, 0),
    Feature.HASTE: (0.4, 0.3),
    Feature.RIVALS: (150, 150),
}

CONSTRICTOR: Weights = {
    Feature.TERRITORY: (600, 600),
    Feature.NEARBY: (50, 0),
    Feature.RIVALS: (150, 150),
}


def weights_for(rules: str) -> Weights:
    chosen = rule_set(rules)
    if isinstance(chosen, Constrictor):
        return CONSTRICTOR
    return BATTLESNAKE if isinstance(chosen, Battlesnake) else SURVIVAL


def crowding(board: Board) -> float:
    """From 0 on an empty board to 1 on a crowded one."""
    return min(sum(map(len, board.covered)) / board.grid.playable / CROWDED, 1)


def blend(weights: Weights, board: Board) -> list[float]:
    """One weight for each feature, to hold throughout the search of this board."""
    late, blended = crowding(board), [0.0] * len(Feature)
    for feature, (empty, crowded) in weights.items():
        blended[feature] = empty + (crowded - empty) * late
    limit = rule_set(board.settings.rules).tick_limit(board)
    if limit is not None and limit - board.tick < _CLOSING_TICKS:
        for feature, extra in _CLOSING_WEIGHTS.items():
            blended[feature] += extra * (1 - (limit - board.tick) / _CLOSING_TICKS)
    return blended
