"""What each feature is worth, on an empty board and on a crowded one. bench/tune.py tunes them."""

from collections.abc import Mapping

from tailchase_server.search.hunter.state import Feature
from tailchase_shared.game.board import Board
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Battlesnake, Constrictor, Royale

Weights = Mapping[Feature, tuple[float, float]]

# The share of the board under snakes from which the second weight alone counts.
CROWDED = 0.4
# The longest snake wins at the tick limit, so over these last ticks length counts for ever more.
_CLOSING_TICKS = 200
_CLOSING_WEIGHTS = {Feature.LONGER: 200, Feature.LEAD: 600}

# With one food and no hunger, a longer snake hunts far better, so meals count for more.
# FOOD_NEAR must outweigh the ground given up on a long walk, and LENGTH must outweigh FOOD_NEAR.
SURVIVAL: Weights = {
    Feature.TERRITORY: (18, 30),
    Feature.TERRITORY_CUBED: (20, 40),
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
    Feature.EARLY_FOOD: (0.4, 0.3),
    Feature.RIVALS: (150, 150),
}

BATTLESNAKE: Weights = {
    Feature.TERRITORY_CUBED: (0, 14),
    Feature.INTERIOR: (16, 23),
    Feature.NEARBY: (0, 14),
    Feature.ROOM: (0, 70),
    Feature.TRAPPED: (0, 127),
    Feature.LEAD: (231, 140),
    Feature.LENGTH: (9, 2),
    Feature.FOOD_SHARE: (36, 38),
    Feature.FOOD_NEAR: (8, 6),
    Feature.HUNGER: (0, 133),
    Feature.HAZARD: (100, 100),
    Feature.CENTRE: (1, 0),
    Feature.EDGE: (2, 0),
    Feature.EARLY_FOOD: (0.3, 0.1),
    Feature.RIVALS: (150, 150),
}

ROYALE: Weights = {
    Feature.INTERIOR: (0, 96),
    Feature.NEARBY: (0, 46),
    Feature.ROOM: (0, 187),
    Feature.TRAPPED: (0, 72),
    Feature.LEAD: (165, 238),
    Feature.LENGTH: (11, 0),
    Feature.FOOD_SHARE: (54, 46),
    Feature.HUNGER: (0, 91),
    Feature.HAZARD: (47, 253),
    Feature.EARLY_FOOD: (0.3, 0.1),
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
    if isinstance(chosen, Royale):
        return ROYALE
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
