"""What each feature is worth, on an empty board and on a crowded one. Fitted by bench/tune.py."""

from collections.abc import Mapping

from tailchase_server.bots.hunter.state import Feature
from tailchase_shared.board import Board
from tailchase_shared.rules import rule_set
from tailchase_shared.rules.battlesnake import Battlesnake, Constrictor

Weights = Mapping[Feature, tuple[float, float]]

# The share of the board under snakes from which the second weight alone counts.
CROWDED = 0.5
# The longest snake wins at the tick limit, so over these last ticks length counts for ever more.
_CLOSING_TICKS = 200
_CLOSING_WEIGHTS = {Feature.LONGER: 200, Feature.LEAD: 600}

SURVIVAL: Weights = {
    Feature.TERRITORY: (200, 300),
    Feature.NEARBY: (100, 100),
    Feature.TAILS: (0, 30),
    Feature.ROOM: (100, 100),
    Feature.TRAPPED: (400, 400),
    Feature.LONGER: (40, 20),
    Feature.LEAD: (200, 100),
    Feature.LENGTH: (15, 5),
    Feature.FOOD: (15, 10),
    Feature.FOOD_NEAR: (15, 5),
    Feature.HUNGER: (100, 100),
    Feature.HAZARD: (100, 100),
    Feature.CENTRE: (20, 10),
    Feature.EDGE: (10, 10),
    Feature.PRESSURE: (40, 20),
    Feature.HASTE: (0.3, 0.1),
    Feature.RIVALS: (150, 150),
}

BATTLESNAKE: Weights = SURVIVAL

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
