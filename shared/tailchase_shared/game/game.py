"""One game on one board. Rooms and the arena both play through this."""

from collections.abc import Callable
from random import Random
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff, Ending, Outcome
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.base import Moves
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import Snapshot

STALL_TICKS_PER_CELL = 10


class SavedGame(Struct, frozen=True):
    """A game as plain data. It gives away the food to come, so no player may see it."""

    snapshot: Snapshot
    seed: int
    # None stands for the seed's own. It takes 3 KB, so a game that is over leaves it out.
    random_state: tuple[int, tuple[int, ...], float | None] | None
    may_stall: bool
    last_meal: int


class Game:
    """A board, its rules and its source of food.

    The same settings, seed and moves give the same game in any process.
    """

    def __init__(
        self,
        settings: GameSettings,
        snakes: int,
        seed: int,
        *,
        bots_only: bool = True,
        fits: int = 0,
    ) -> None:
        """`fits` is a larger number of snakes for which the settings are known to have starts."""
        self.seed = seed
        self._rules = rule_set(settings.rules)
        self._rng = Random(seed)
        self.board = Board(self._opening(settings, snakes, fits))
        self._may_stall = bots_only and snakes == 1
        self._last_meal = 0

    @classmethod
    def restore(cls, saved: SavedGame) -> Self:
        game = cls.__new__(cls)
        game.seed, game._may_stall, game._last_meal = saved.seed, saved.may_stall, saved.last_meal
        game.board = Board(saved.snapshot)
        game._rules = rule_set(game.board.settings.rules)
        game._rng = Random(saved.seed)
        if saved.random_state is not None:
            game._rng.setstate(saved.random_state)
        return game

    @classmethod
    def resume(cls, snapshot: Snapshot, seed: int) -> Self:
        """A game with a person in it that goes on from a position, with new food to come."""
        return cls.restore(SavedGame(snapshot, seed, None, False, snapshot.tick))

    def save(self) -> SavedGame:
        snapshot = self.board.snapshot()
        random_state = self._rng.getstate() if snapshot.outcome is None else None
        return SavedGame(snapshot, self.seed, random_state, self._may_stall, self._last_meal)

    def bot_seed(self, seat: int) -> int:
        """A seed for a bot's own choices. It is hashed, so it tells nothing about the food."""
        return Random(f"{self.seed} seat {seat}").getrandbits(63)

    def advance(self, moves: Moves, ruling: Callable[[Diff], Outcome] | None = None) -> Diff:
        """A `ruling` ends the game on this tick. It is shown what the rules made of the moves."""
        board = self.board
        diff = self._rules.step(board, moves, self._rng)
        if ruling is not None:
            diff = replace(diff, outcome=ruling(diff))
        if diff.scored:
            self._last_meal = board.tick + 1
        elif self._may_stall and diff.outcome is None and self._starving_too_long():
            diff = replace(diff, outcome=Outcome(Ending.STALLED))
        board.apply(diff)
        return diff

    def _opening(self, settings: GameSettings, snakes: int, fits: int) -> Snapshot:
        try:
            return self._rules.start(settings, snakes, self._rng)
        except SettingsError:
            if fits <= snakes:
                raise
        # Among walls, the search for starts can fail for fewer snakes where it works for more.
        crowded = self._rules.start(settings, fits, self._rng)
        return replace(crowded, snakes=crowded.snakes[:snakes])

    def _starving_too_long(self) -> bool:
        hungry_for = self.board.tick + 1 - self._last_meal
        return hungry_for >= STALL_TICKS_PER_CELL * self.board.grid.playable
