"""The Gymnasium environment."""

from collections.abc import Iterable
from typing import Any, SupportsIndex, Unpack

import gymnasium
from gymnasium.error import ResetNeeded

from tailchase._api import Board
from tailchase._games.players import DEFAULT_SECONDS, Bot
from tailchase.rl._encoding import Mask, Observation
from tailchase.rl._episode import Episode, Info, game_seed
from tailchase.rl._rendering import METADATA, render
from tailchase.rl._setup import Options, set_up

LEARNER = 0


class TailchaseEnv(gymnasium.Env[Observation, SupportsIndex]):
    """One snake, alone or against bots, on the server's own rules.

    An episode ends when the learner dies or the game is over. The same seed and actions give the
    same episode.
    """

    metadata = METADATA

    def __init__(
        self, *, opponents: Iterable[Bot] | Bot | None = (), **options: Unpack[Options]
    ) -> None:
        if opponents is None:
            opponents = ()
        elif isinstance(opponents, str) or not isinstance(opponents, Iterable):
            opponents = [opponents]
        self._opponents = dict(enumerate(opponents, LEARNER + 1))
        self._setup = set_up(1 + len(self._opponents), ("opponents",), **options)
        self.observation_space = self._setup.encoding.observation_space(self._setup.settings.grid)
        self.action_space = self._setup.encoding.action_space()
        # Gymnasium's vector environments write to it.
        self.metadata = dict(METADATA)
        self.render_mode = self._setup.render_mode
        self._episode: Episode | None = None
        # An opponent that cannot play is refused now, and not on the first reset.
        Episode(self._setup, 0, self._opponents)

    @property
    def board(self) -> Board:
        """The present position, as a bot in the learner's seat would be given it."""
        return Board(self._started().board, LEARNER, DEFAULT_SECONDS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        self._episode = Episode(self._setup, game_seed(seed, self.np_random), self._opponents)
        self._show()
        return self._episode.observation(LEARNER), self._episode.info(LEARNER)

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        episode = self._started()
        if not episode.is_playing(LEARNER):
            raise ResetNeeded("The episode is over. Call reset() to start another.")
        observation, reward, terminated, truncated, info = episode.step({LEARNER: action})[LEARNER]
        self._show()
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> Mask:
        """The mask that is also in `info`, under the name that sb3-contrib calls."""
        return self._started().mask(LEARNER)

    def render(self) -> Any:
        return render(self._started().board, LEARNER, self.render_mode)

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def _started(self) -> Episode:
        if self._episode is None:
            raise ResetNeeded("Call reset() first.")
        return self._episode
