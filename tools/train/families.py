"""The games that each family of rules is trained on."""

from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from tailchase_server.search.hunter.weights import Goal
from tailchase_shared.formats.map_file import with_map
from tailchase_shared.game.settings import GameSettings


class Setup(NamedTuple):
    settings: GameSettings
    snakes: int


class Series(NamedTuple):
    """Games that the chances are fitted to."""

    games: int
    nodes: int
    # Without one, they are drawn from the family's mix.
    setup: Setup | None = None


class Family(NamedTuple):
    # Each setup, and how often it is played. The first has the family's own rules.
    setups: dict[Setup, int]
    # The games and the nodes a move in the last generation. Earlier ones have fewer.
    games: int
    nodes: int
    goal: Goal
    # A label is a mean of the later searches' chances, each counting this much of the one before.
    # Early networks know little, so it moves from `early_fade` to `fade` as the generations grow.
    fade: float
    early_fade: float = 1.0
    # The family whose networks it starts from. It then needs only the last few generations.
    parent: str | None = None
    # Without any, it plays as many games as the last generation, with twice its nodes.
    calibration: tuple[Series, ...] = ()

    def setup(self, seed: int) -> Setup:
        return Random(seed).choices(list(self.setups), list(self.setups.values()))[0]

    def scaled(self, scale: float) -> "Family":
        """The same, with that many times the games."""
        calibration = tuple(s._replace(games=round(s.games * scale)) for s in self.calibration)
        return self._replace(games=round(self.games * scale), calibration=calibration)


_STANDARD = GameSettings("battlesnake", 11, 11)
_CONSTRICTOR = replace(_STANDARD, rules="battlesnake-constrictor")
_DEFAULT = GameSettings()
_SMALL = replace(_DEFAULT, width=11, height=11)

_BATTLESNAKE_GOAL = Goal(impatience=0.002, appetite=0.07)
# With no walls to trap against, games turn on a long race for food.
_WRAPPED_GOAL = Goal(impatience=0.002, appetite=0.5, food_pull=0.2, ambition=0.3)


def _variant(rules: str, games: int, goal: Goal) -> Family:
    settings = replace(_STANDARD, rules=rules)
    setups = {Setup(settings, 2): 7, Setup(settings, 4): 3}
    return Family(setups, games, 150, goal, fade=0.95, parent="battlesnake")


FAMILIES = {
    "battlesnake": Family(
        {
            Setup(_STANDARD, 2): 40,
            Setup(_STANDARD, 4): 36,
            Setup(_STANDARD, 8): 1,
            Setup(replace(_STANDARD, rules="battlesnake-royale"), 2): 5,
            Setup(replace(_STANDARD, rules="battlesnake-royale"), 4): 5,
            Setup(replace(_STANDARD, rules="battlesnake-wrapped"), 2): 3,
            Setup(replace(_STANDARD, rules="battlesnake-wrapped"), 4): 3,
            Setup(replace(_STANDARD, width=7, height=7), 3): 6,
            Setup(replace(_STANDARD, width=19, height=19), 4): 1,
            Setup(replace(_STANDARD, width=38, height=18), 2): 1,
        },
        games=700,
        nodes=300,
        goal=_BATTLESNAKE_GOAL,
        fade=0.95,
    ),
    "wrapped": _variant("battlesnake-wrapped", 170, _WRAPPED_GOAL),
    "royale": _variant("battlesnake-royale", 300, _BATTLESNAKE_GOAL),
    "survival": Family(
        {
            Setup(_DEFAULT, 2): 50,
            Setup(replace(_DEFAULT, start_length=30, max_ticks=600), 2): 15,
            Setup(replace(_DEFAULT, max_ticks=200), 2): 15,
            Setup(replace(_DEFAULT, max_ticks=600), 4): 8,
            Setup(replace(_DEFAULT, max_ticks=300), 8): 2,
            Setup(replace(_DEFAULT, food=5, max_ticks=400), 3): 5,
            Setup(replace(_DEFAULT, wrap=True, max_ticks=600), 2): 4,
            Setup(with_map(_DEFAULT, "rooms"), 2): 4,
            Setup(_SMALL, 2): 20,
            Setup(_SMALL, 4): 15,
            Setup(replace(_DEFAULT, width=20, height=20, max_ticks=600), 3): 5,
        },
        games=200,
        nodes=70,
        goal=Goal(
            impatience=0.006,
            meal_stake=0.15,
            appetite=0.3,
            food_pull=0.18,
            ambition=0.04,
            after_meal=0.25,
        ),
        fade=0.8,
        early_fade=0.85,
        # A game gives one result however long it is, so a fit to a few hundred is far off. On a
        # small board a shallow search traps its own long snake, which hides what a lead is worth.
        calibration=(Series(1200, 140), Series(500, 600, Setup(_SMALL, 2))),
    ),
    "constrictor": Family(
        {
            Setup(_CONSTRICTOR, 2): 10,
            Setup(_CONSTRICTOR, 4): 8,
            Setup(replace(_CONSTRICTOR, width=7, height=7), 2): 1,
            Setup(replace(_CONSTRICTOR, width=19, height=19), 3): 1,
        },
        games=400,
        nodes=300,
        goal=Goal(),
        fade=0.8,
    ),
}
