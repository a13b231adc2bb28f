"""The learned evaluation's data files. `python -m tools.train` writes them."""

import math
from functools import cache
from pathlib import Path

import msgspec

from tailchase_server.search.hunter.inputs import INPUT_NAMES
from tailchase_server.search.hunter.state import CROWD, DUEL, SearchState, fields
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Battlesnake, Constrictor, Royale, Wrapped

_FAMILIES = (
    (Constrictor, "constrictor"),
    (Royale, "royale"),
    (Wrapped, "wrapped"),
    (Battlesnake, "battlesnake"),
)


class Goal(msgspec.Struct, frozen=True):
    """What the evaluation was trained to want, beyond winning. These are chosen, not learned."""

    # Each tick draws a chance this much toward even, so a quick win is worth more than a slow one.
    impatience: float = 0.0
    # It plays as if each meal won the game with this chance. Where games are decided by length
    # after a thousand ticks, results alone say too little about any one move.
    meal_stake: float = 0.0
    # Log-odds added for each of its own meals, less the later it comes. Without that it would
    # guard a food, or always plan to eat it on the last ply.
    appetite: float = 0.0
    # Log-odds added for being next to a food that it reaches first, and less further away. It must
    # outweigh the ground given up on the way, and be well below `appetite`.
    food_pull: float = 0.0
    # Log-odds added for holding the whole board. On a large one, a step gains so little that the
    # network's own unevenness would hide it.
    ambition: float = 0.0
    # How much a line counts beyond the meal that empties the board. The race for the next food
    # starts at that meal, so ground that is gained afterwards comes too late for it.
    after_meal: float = 1.0


class Model(msgspec.Struct, frozen=True):
    """What was learned about duels, or about crowds."""

    # The fields of state.Network.
    layers: dict[str, list[object]]
    # One for each of `chances.terms`.
    calibration: list[float]


class Weights(msgspec.Struct, frozen=True):
    """The evaluation for one family of rules."""

    inputs: tuple[str, ...]
    goal: Goal
    duel: Model
    crowd: Model

    def __post_init__(self) -> None:
        if self.inputs != INPUT_NAMES:
            raise ValueError("These weights were trained on other inputs: train them again.")

    def model(self, rivals: int) -> Model:
        return self.duel if rivals == 1 else self.crowd

    def install(self, state: SearchState) -> None:
        record = fields(state)
        for name, value in msgspec.structs.asdict(self.goal).items():
            record[name] = value
        for index, model in ((DUEL, self.duel), (CROWD, self.crowd)):
            for name, values in model.layers.items():
                record["networks"][name][index] = values


def family_of(rules: str) -> str:
    """The data file for a rule set. One without its own uses that of the rules it extends."""
    chosen = rule_set(rules)
    return next((name for kind, name in _FAMILIES if isinstance(chosen, kind)), "survival")


def path_of(family: str) -> Path:
    return Path(__file__).with_name("trained") / f"{family}.json"


@cache
def load_weights(family: str) -> Weights:
    return msgspec.json.decode(path_of(family).read_bytes(), type=Weights)


def logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
