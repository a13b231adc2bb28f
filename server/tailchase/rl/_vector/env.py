"""The batch as a Gymnasium vector environment."""

from collections.abc import Sequence
from numbers import Integral
from operator import index
from typing import Any, Unpack

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from tailchase.rl._encoding import Mask, Observation
from tailchase.rl._rendering import METADATA, render
from tailchase.rl._rewards import Events, earned
from tailchase.rl._setup import Options, set_up
from tailchase.rl._vector.batch import Batch
from tailchase.rl._vector.state import Array
from tailchase.rl._vector.stepping import Results
from tailchase_shared.game.settings import MAX_SEED

Infos = dict[str, Any]
Seeds = int | Sequence[int | None] | None


class TailchaseVectorEnv(VectorEnv[Observation, Any, Array]):
    """Snakes alone or in self-play, stepped together by compiled kernels.

    Row `game * snakes + seat` is one snake. A game's rows all end on the same step, since Gymnasium
    takes each end for a reset: one that dies earlier sees zeros and earns nothing until then. The
    same seed and actions give the same games, every array returned is the caller's to keep, and a
    refused call changes nothing.
    """

    def __init__(
        self,
        num_envs: int = 1,
        *,
        snakes: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        opponents: object = (),
        **options: Unpack[Options],
    ) -> None:
        if opponents:
            raise ValueError(
                'The batched environment has no bots. Pass vectorization_mode="sync" or "async" '
                "to play against opponents, or snakes=2 for self-play."
            )
        self._setup = setup = set_up(
            snakes, ("snakes", "autoreset_mode", "max_episode_steps"), **options
        )
        self.num_envs = _positive("num_envs", num_envs)
        if self.num_envs % setup.snakes:
            raise ValueError(
                f"num_envs counts snakes, so it must be a multiple of {snakes}, not {num_envs}."
            )
        if max_episode_steps is not None:
            max_episode_steps = _positive("max_episode_steps", max_episode_steps)
        self._mode = _autoreset_mode(autoreset_mode)
        self.metadata = {**METADATA, "autoreset_mode": self._mode}
        self.render_mode = setup.render_mode
        self.single_observation_space = setup.encoding.observation_space(setup.settings.grid)
        self.single_action_space = setup.encoding.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._rows = np.arange(self.num_envs)
        self._every_row = np.ones(self.num_envs, np.bool_)
        self._game_count = self.num_envs // setup.snakes
        self._batch = Batch(setup, self._game_count, max_episode_steps)
        self._started = False

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Infos]:
        """`seed` is one for each row, or a number to count up from. A game takes its first row's.

        With `options={"reset_mask": rows}`, only the games of those rows begin anew.
        """
        seeds = self._seeds(seed)
        games = self._games_to_reset((options or {}).get("reset_mask"))
        super().reset(seed=int(seed) if isinstance(seed, Integral) else None)
        for game in games:
            own = seeds[game * self._setup.snakes]
            if own is None and not self._started:
                own = int(self.np_random.integers(MAX_SEED))
            if own is not None:
                self._batch.seed(game, own)
        self._batch.open(games)
        self._started = True
        return self._present()

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, Infos]:
        self._check_started()
        actions, batch = self._checked(actions), self._batch
        waiting = batch.over
        if len(waiting) and self._mode is AutoresetMode.DISABLED:
            raise ResetNeeded('A game is over. Call reset(options={"reset_mask": done}) first.')
        results = batch.advance(actions)
        rewards, final = self._rewards(results), {}
        if self._mode is AutoresetMode.SAME_STEP:
            final = self._final_infos(results.terminated | results.truncated)
            waiting = batch.over
        batch.open(waiting)
        observations, infos = self._present()
        return observations, rewards, results.terminated, results.truncated, infos | final

    def action_masks(self) -> Mask:
        """The masks that are also in `infos`."""
        self._check_started()
        return self._batch.masks(self._rows)

    def render(self) -> tuple[Any, ...] | None:
        """A frame for each row, from its own seat. The mode "human" prints each game once."""
        self._check_started()
        mode = self.render_mode
        if mode is None:
            return None
        boards = map(self._batch.board, range(self._game_count))
        seats = range(1 if mode == "human" else self._setup.snakes)
        frames = tuple(render(board, seat, mode) for board in boards for seat in seats)
        return None if mode == "human" else frames

    def _present(self) -> tuple[Observation, Infos]:
        if self.render_mode == "human":
            self.render()
        infos = self._infos(self._batch.masks(self._rows), self._every_row.copy())
        return self._batch.observations(self._rows), infos

    def _infos(self, masks: Mask, present: Array) -> Infos:
        """Gymnasium pairs each key with one that says which rows have it."""
        infos = {
            "action_mask": masks,
            "_action_mask": present,
            "length": self._batch.field("length"),
            "_length": present.copy(),
            "score": self._batch.field("score"),
            "_score": present.copy(),
        }
        # With fewer, every death ends its game.
        if self._setup.snakes > 2:
            infos["alive"], infos["_alive"] = self._batch.field("alive", np.bool_), present.copy()
        return infos

    def _final_infos(self, done: Array) -> Infos:
        """The last of each episode that has ended, before a new game takes its place."""
        (rows,) = done.nonzero()
        if not len(rows):
            return {}
        observations = np.empty(self.num_envs, object)
        observations[rows] = np.fromiter(self._batch.observations(rows), object, len(rows))
        masks = np.zeros((self.num_envs, self._setup.encoding.action_count), np.int8)
        masks[rows] = self._batch.masks(rows)
        return {
            "final_obs": observations,
            "_final_obs": done,
            "final_info": self._infos(masks, done.copy()),
            "_final_info": done.copy(),
        }

    def _rewards(self, results: Results) -> Array:
        events = Events(
            ate=results.ate,
            died=results.died,
            won=results.won,
            closer=results.closer,
            length=self._batch.field("length"),
        )
        try:
            values = earned(self._setup.reward, events)
        except (TypeError, ValueError) as error:
            error.add_note(
                "In a batch, each field of the reward's events is an array. Use arithmetic or "
                'numpy.where in place of `if`, or pass vectorization_mode="sync".'
            )
            raise
        rewards = np.zeros(self.num_envs, np.float32)
        # A row that only waits or resets has made no move to be rewarded for.
        np.copyto(rewards, values, where=results.moved)
        return rewards

    def _checked(self, actions: Any) -> Array:
        given, count = np.asarray(actions), self._setup.encoding.action_count
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise ValueError(
                f"The actions must be {self.num_envs} integers, "
                f"not an array of {given.dtype} with the shape {given.shape}."
            )
        # A negative number becomes a huge one.
        unsigned = given.astype(np.uint64, order="C")
        row = unsigned.argmax()
        if unsigned[row] >= count:
            raise ValueError(
                f"{given[row]}, for row {row}, is not an action. The "
                f"{self._setup.encoding.actions} actions are the integers 0 to {count - 1}."
            )
        return unsigned

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, Integral):
            seed = range(int(seed), int(seed) + self.num_envs)
        seeds = [None if one is None else index(one) for one in seed]
        if len(seeds) != self.num_envs or any(one is not None and one < 0 for one in seeds):
            raise ValueError(f"seed must be one number from 0 up, or a list of {self.num_envs}.")
        return seeds

    def _games_to_reset(self, reset_mask: Any) -> Array:
        if reset_mask is None:
            return np.arange(self._game_count)
        named = np.asarray(reset_mask)
        if named.shape != (self.num_envs,) or named.dtype != np.bool_:
            raise ValueError(f"reset_mask must be {self.num_envs} booleans.")
        if not named.all():
            self._check_started()
        named = named.reshape(self._game_count, self._setup.snakes)
        whole = named.all(axis=1)
        if named[~whole].any():
            raise ValueError("reset_mask must name every row of a game, or none of them.")
        return np.flatnonzero(whole)

    def _check_started(self) -> None:
        if not self._started:
            raise ResetNeeded("Call reset() first.")


def _positive(name: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number from 1 up, not {value!r:.60}.")
    return int(value)


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        known = " or ".join(repr(one.value) for one in AutoresetMode)
        raise ValueError(f"autoreset_mode must be {known}, not {mode!r:.60}.") from None
