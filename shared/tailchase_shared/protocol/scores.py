"""Scores as clients see them, and which matches share a table of high scores."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.rooms import RoomOptions

_DEFAULTS = GameSettings()
# These words are stored, as part of a table's name.
_NUMBERS = ("start_length", "food", "hazard_damage", "food_chance", "shrink_every", "max_ticks")


class Category(Struct, frozen=True):
    """Scores are comparable when all of this is equal."""

    rules: str
    width: int
    height: int
    speed: int
    # Whatever else is not as usual, in words: "vs easy, wrap, food 5".
    variant: str = ""

    @property
    def title(self) -> str:
        usual = f"{self.rules} {self.width}x{self.height}, speed {self.speed}"
        return f"{usual}, {self.variant}" if self.variant else usual


class HighScore(Struct, frozen=True, omit_defaults=True):
    # None beyond the places that are counted.
    rank: int | None
    name: str
    score: int
    # Seconds since 1970, in UTC.
    at: int
    you: bool = False


class ScoreTable(Struct, frozen=True):
    game: Category
    scores: tuple[HighScore, ...]


class Record(Struct, frozen=True):
    """One person's duels against one bot."""

    bot: str
    wins: int = 0
    losses: int = 0
    draws: int = 0


class Rating(Struct, frozen=True, omit_defaults=True):
    rank: int | None
    name: str
    rating: int
    matches: int
    bot: bool = False
    you: bool = False


class Finisher(Struct, frozen=True, omit_defaults=True):
    # None for a guest: someone whose name is not theirs here.
    name: str | None
    # From 1. Equals share a place.
    place: int
    wins: int
    score: int
    bot: bool = False
    left: bool = False
    rating_change: int | None = None


class PastMatch(Struct, frozen=True, omit_defaults=True):
    at: int
    game: Category
    players: tuple[Finisher, ...]
    counted: bool = True


def category_of(options: RoomOptions, rivals: tuple[str, ...]) -> Category:
    """`rivals` are the bots that one person faces."""
    settings = options.settings
    variant = ", ".join(_differences(options, rivals))
    return Category(settings.rules, settings.width, settings.height, options.speed, variant)


def _differences(options: RoomOptions, rivals: tuple[str, ...]) -> Iterator[str]:
    settings, rules = options.settings, rule_set(options.settings.rules)
    if rivals:
        yield "vs " + " + ".join(sorted(rival.lower() for rival in rivals))
    if options.speed_up:
        yield "speeding up"
    if settings.wrap and not rules.wraps:
        yield "wrap"
    if settings.walls:
        yield f"map {_map_name(settings)}"
    # A snake alone has no time limit.
    ignored = rules.ignores if options.snakes > 1 else rules.ignores | {"max_ticks"}
    for name in _NUMBERS:
        if name not in ignored and getattr(settings, name) != getattr(_DEFAULTS, name):
            yield f"{name.replace('_', ' ')} {getattr(settings, name)}"


def _map_name(settings: GameSettings) -> str:
    """From the walls themselves, since a client could call any map anything."""
    walls = sorted(set(settings.walls))
    for design in MAPS.values():
        with suppress(SettingsError):
            if sorted(design.walls(settings.width, settings.height)) == walls:
                return design.name
    return hashlib.sha256(repr(walls).encode()).hexdigest()[:12]
