"""The PettingZoo environment."""

from collections.abc import Mapping
from typing import Any, SupportsIndex, Unpack

import numpy as np
from gymnasium import Space
from gymnasium.error import ResetNeeded
from gymnasium.utils.seeding import np_random
from gymnasium.vector.utils import batch_space
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from tailchase._api import Board
from tailchase._games.players import DEFAULT_SECONDS
from tailchase.rl._encoding import Encoding, Observation
from tailchase.rl._episode import Episode, Info, game_seed
from tailchase.rl._observations import tiles
from tailchase.rl._rendering import METADATA, Frame, render
from tailchase.rl._setup import Options, set_up


class TailchaseParallelEnv(ParallelEnv[str, Observation, SupportsIndex]):  # type: ignore[misc]
    """Snakes that all learn, on the server's own rules. The agent `snake_0` has seat 0.

    An agent leaves `agents` on the step that kills it, and the others play on.
    """

    def __init__(self, snakes: int, **options: Unpack[Options]) -> None:
        self._setup = set_up(snakes, ("snakes",), **options)
        encoding, grid = self._setup.encoding, self._setup.settings.grid
        self._seats = {f"snake_{seat}": seat for seat in range(snakes)}
        self.metadata = {**METADATA, "name": "tailchase_v0"}
        self.render_mode = self._setup.render_mode
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.observation_spaces = {agent: encoding.observation_space(grid) for agent in self._seats}
        self.action_spaces = {agent: encoding.action_space() for agent in self._seats}
        # Each seat's grid of tiles: one alone would not tell its rivals apart.
        tile_space = Encoding("grid").observation_space(grid)
        self.state_space = batch_space(tile_space, snakes)
        self._rng, _ = np_random()
        self._episode: Episode | None = None

    @property
    def board(self) -> Board:
        """The present position, from seat 0."""
        return Board(self._started().board, 0, DEFAULT_SECONDS)

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, Info]]:
        if seed is not None:
            self._rng, _ = np_random(seed)
        episode = self._episode = Episode(self._setup, game_seed(seed, self._rng), {})
        self.agents = list(self._seats)
        self._show()
        return (
            {agent: episode.observation(seat) for agent, seat in self._seats.items()},
            {agent: episode.info(seat) for agent, seat in self._seats.items()},
        )

    def step(
        self, actions: Mapping[str, SupportsIndex]
    ) -> tuple[
        dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]
    ]:
        """Every living agent needs an action. A dead one's is ignored."""
        episode = self._started()
        self._check_agents(actions)
        by_seat = episode.step({self._seats[agent]: actions[agent] for agent in self.agents})
        steps = {agent: by_seat[self._seats[agent]] for agent in self.agents}
        self.agents = [agent for agent in steps if episode.is_playing(self._seats[agent])]
        self._show()
        return (
            {agent: step.observation for agent, step in steps.items()},
            {agent: step.reward for agent, step in steps.items()},
            {agent: step.terminated for agent, step in steps.items()},
            {agent: step.truncated for agent, step in steps.items()},
            {agent: step.info for agent, step in steps.items()},
        )

    def state(self) -> Observation:
        """The grid of tiles from each seat in turn, for a critic that sees everything."""
        board = self._started().board
        return np.stack([tiles(board, seat) for seat in self._seats.values()])

    def render(self) -> Frame:
        return render(self._started().board, 0, self.render_mode)

    def _check_agents(self, actions: Mapping[str, SupportsIndex]) -> None:
        if not self.agents:
            raise ResetNeeded("The episode is over. Call reset() to start another.")
        for agent in actions:
            if agent not in self._seats:
                raise ValueError(f"There is no agent {agent!r:.60}. Try {', '.join(self._seats)}.")
        for agent in self.agents:
            if agent not in actions:
                raise ValueError(f"{agent} is alive, and needs an action.")

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def _started(self) -> Episode:
        if self._episode is None:
            raise ResetNeeded("Call reset() first.")
        return self._episode


def parallel_env(snakes: int = 2, **options: Unpack[Options]) -> TailchaseParallelEnv:
    """A PettingZoo environment. It takes the options of `Tailchase-v0`, apart from `opponents`."""
    return TailchaseParallelEnv(snakes, **options)
