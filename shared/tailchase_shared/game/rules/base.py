"""What every rule set provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random

from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff, Ending, Outcome
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import Snapshot

# One a seat. None for a living snake means that its player left; a dead snake's is ignored.
Moves = Sequence[Direction | None]


class RuleSet(ABC):
    """One way to play: how a game opens, and what each tick's moves lead to.

    A rule set keeps no state and never changes a board. All its chance comes from the generator
    it is given, so the same seed and moves give the same game.
    """

    name: str
    # One line for menus.
    summary: str
    default_size: tuple[int, int] = (38, 18)
    # Whether another snake's body is an obstacle.
    solid: bool = True
    # Whether the edges join, whatever the settings say.
    wraps: bool = False
    # The fields of GameSettings that change nothing under these rules.
    ignores: frozenset[str] = frozenset()

    @abstractmethod
    def start(self, settings: GameSettings, snakes: int, rng: Random) -> Snapshot:
        """The opening position. Raises SettingsError if there is no safe one."""

    @abstractmethod
    def step(self, board: Board, moves: Moves, rng: Random) -> Diff:
        """Work out one tick, without changing the board."""

    def tick_limit(self, board: Board) -> int | None:
        """The tick on which time runs out, if there is one."""
        return None

    def food_target(self, board: Board) -> int | None:
        """The score that wins, if there is one."""
        return None


def outcome_by_survival(board: Board, survivors: Sequence[int]) -> Outcome | None:
    """The outcome when only these seats live: the last of several wins, and with none it ends."""
    alone = len(board.snakes) == 1
    if not survivors:
        return Outcome(Ending.DIED if alone else Ending.ALL_DIED)
    return Outcome(Ending.LAST_ALIVE, survivors[0]) if len(survivors) == 1 and not alone else None
