"""What decides a game, apart from its seats and its seed."""

import re
from functools import lru_cache

from msgspec import Struct

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.geometry import Cell, Grid

MIN_SIDE = 4
MAX_SIDE = 100
MAX_SNAKES = 8
MAX_START_LENGTH = 1000
MAX_FOOD = 100
MAX_TICKS = 1_000_000
MAX_SEED = 2**63 - 1


class GameSettings(Struct, frozen=True):
    """The rules and the board of a game. Values are not known to be in range before `check`."""

    rules: str = "survival"
    width: int = 38
    height: int = 18
    start_length: int = 3
    food: int = 1
    max_ticks: int = 1500
    wrap: bool = False
    walls: tuple[Cell, ...] = ()
    # Only the Battlesnake rules read these three. A negative damage heals.
    hazard_damage: int = 14
    food_chance: int = 15
    shrink_every: int = 25
    # Only the daily rules read this. It is written YYYY-MM-DD.
    day: str = ""

    @property
    def grid(self) -> Grid:
        return _grid(self.width, self.height, self.wrap, self.walls)

    @property
    def size(self) -> str:
        return f"{self.width}x{self.height}"

    def check(self) -> None:
        """Raise SettingsError if a value is out of range."""
        if not (MIN_SIDE <= self.width <= MAX_SIDE and MIN_SIDE <= self.height <= MAX_SIDE):
            raise SettingsError(
                f"The size must be from {MIN_SIDE}x{MIN_SIDE} to {MAX_SIDE}x{MAX_SIDE}, "
                f"not {self.size}."
            )
        check_range("The start length", self.start_length, 1, MAX_START_LENGTH)
        check_range("The amount of food", self.food, 1, MAX_FOOD)
        check_range("The tick limit", self.max_ticks, 1, MAX_TICKS)
        check_range("The hazard damage", self.hazard_damage, -100, 100)
        check_range("The chance of food", self.food_chance, 0, 100)
        check_range("The time between shrinks", self.shrink_every, 1, MAX_TICKS)
        if not all(0 <= wall < self.width * self.height for wall in self.walls):
            raise SettingsError("A wall lies outside the board.")


def check_range(what: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise SettingsError(f"{what} must be from {low} to {high}, not {value}.")


def parse_size(text: str) -> tuple[int, int]:
    """Read 38x18, 38X18 or 38×18."""
    found = re.fullmatch(r"\s*(\d{1,6})\s*[xX×]\s*(\d{1,6})\s*", text)
    if found is None:
        raise SettingsError(f"{text!r} is not a size. Write width x height, such as 38x18.")
    return int(found[1]), int(found[2])


# Boards of one shape share a grid, and with it the grid's tables.
@lru_cache(maxsize=32)
def _grid(width: int, height: int, wrap: bool, walls: tuple[Cell, ...]) -> Grid:
    return Grid(width, height, wrap, frozenset(walls))
