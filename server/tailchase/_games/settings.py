"""A game's settings, from the keywords that mirror the commands' flags."""

import os

from tailchase._api.values import size_of, whole_number
from tailchase._games.errors import as_value_error
from tailchase_shared.formats.map_file import with_map
from tailchase_shared.game.rules import check_playable, rule_set
from tailchase_shared.game.settings import GameSettings

DEFAULTS = GameSettings()


def game_settings(
    snakes: int,
    *,
    rules: str = DEFAULTS.rules,
    size: tuple[int, int] | None = None,
    wrap: bool = False,
    map: str | os.PathLike[str] | None = None,
    start_length: int = DEFAULTS.start_length,
    food: int = DEFAULTS.food,
    max_ticks: int = DEFAULTS.max_ticks,
) -> GameSettings:
    """Raises ValueError unless that many snakes can play such a game."""
    with as_value_error():
        chosen = rule_set(rules)
        width, height = chosen.default_size if size is None else size_of(size)
        numbers = (
            whole_number("The start length", start_length),
            whole_number("The amount of food", food),
            whole_number("The tick limit", max_ticks),
        )
        settings = GameSettings(rules, width, height, *numbers, bool(wrap) or chosen.wraps)
        settings.check()
        if map is not None:
            settings = with_map(settings, os.fspath(map))
            if size is not None and (settings.width, settings.height) != (width, height):
                raise ValueError(f"The map is {settings.size}. Leave out the size.")
        check_playable(settings, snakes)
    return settings
