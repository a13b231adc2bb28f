"""The rule sets, by name. Rules read a board and moves and return a diff."""

from random import Random

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.reach import check_reachable
from tailchase_shared.game.rules.base import RuleSet
from tailchase_shared.game.rules.battlesnake import Battlesnake, Constrictor, Royale, Wrapped
from tailchase_shared.game.rules.daily import Daily
from tailchase_shared.game.rules.standard import Race, Survival
from tailchase_shared.game.settings import MAX_SNAKES, GameSettings, check_range

# Those that can be chosen for any board.
RULE_SETS: dict[str, RuleSet] = {
    rules.name: rules
    for rules in (Survival(), Race(), Battlesnake(), Wrapped(), Constrictor(), Royale())
}
DAILY = Daily()


def known_rules() -> tuple[str, ...]:
    """The name of every rule set that this release can play and show."""
    return (*RULE_SETS, DAILY.name)


def rule_set(name: str) -> RuleSet:
    if name == DAILY.name:
        return DAILY
    if name not in RULE_SETS:
        raise SettingsError(f"There are no rules called {name!r}. Try {', '.join(RULE_SETS)}.")
    return RULE_SETS[name]


def check_playable(settings: GameSettings, snakes: int) -> None:
    """Raise SettingsError unless this many snakes can start a game with these settings."""
    settings.check()
    check_range("The number of snakes", snakes, 1, MAX_SNAKES)
    if settings.day and settings.rules != DAILY.name:
        raise SettingsError("Only a daily run has a day.")
    opening = rule_set(settings.rules).start(settings, snakes, Random(0))
    # The rules may wrap the edges, which joins what walls would part.
    check_reachable(opening.settings.grid)
