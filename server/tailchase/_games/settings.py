"""A game's settings, from the keywords that mirror the commands' flags."""

import os
from operator import index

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
        width, height = chosen.default_size if size is None else _pair(size)
        numbers = index(start_length), index(food), index(max_ticks)
        settings = GameSettings(rules, width, height, *numbers, bool(wrap) or chosen.wraps)
        settings.check()
        if map is not None:
            settings = with_map(settings, os.fspath(map))
            if size is not None and (settings.width, settings.height) != (width, height):
                raise ValueError(f"The map is {settings.size}. Leave out the size.")
        check_playable(settings, snakes)
    return settings


def _pair(size: tuple[int, int]) -> tuple[int, int]:
    try:
        width, height = size
        return index(width), index(height)
    except (TypeError, ValueError):
        raise TypeError(f"{size!r:.60} is not a size. Give one like (11, 11).") from None
