"""The daily run."""

from random import Random

from msgspec.structs import replace

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.board import Board
from tailchase_shared.game.daily.course import FOOD, RULES, course_of
from tailchase_shared.game.daily.days import parse_day
from tailchase_shared.game.diff import Diff, Ending, Outcome
from tailchase_shared.game.rules.base import Moves
from tailchase_shared.game.rules.standard import Survival
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import Snapshot


class Daily(Survival):
    """Survival for one snake, on the course of the day that the settings name. It ends with the
    course's last food, and leaves nothing to chance."""

    name = RULES
    summary = f"Eat {FOOD} food in the fewest ticks."

    def start(self, settings: GameSettings, snakes: int, rng: Random) -> Snapshot:
        opening = course_of(parse_day(settings.day)).opening if settings.day else None
        if opening is None or opening.settings != settings or snakes != 1:
            raise SettingsError("A daily run is for one snake on the day's map: tailchase daily.")
        return opening

    def step(self, board: Board, moves: Moves, rng: Random) -> Diff:
        diff = super().step(board, moves, rng)
        if not diff.scored:
            return replace(diff, food_new=())
        if (eaten := board.snakes[0].score + 1) >= FOOD:
            return replace(diff, food_new=(), outcome=Outcome(Ending.TARGET, 0))
        return replace(diff, food_new=(course_of(parse_day(board.settings.day)).food[eaten],))

    def food_target(self, board: Board) -> int | None:
        return FOOD
