"""The batched environment for Stable-Baselines3, whose `VecEnv` is not Gymnasium's `VectorEnv`.

envs = VecMonitor(Batch(256, observation="view", actions="relative", one_hot=True))
PPO("MlpPolicy", envs, n_steps=32).learn(10_000_000)
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn


class Batch(VecEnv):
    """Takes the place of `make_vec_env`, with the options of `gymnasium.make_vec`."""

    def __init__(self, num_envs: int, **options: Any) -> None:
        self._envs = envs = gymnasium.make_vec(
            "tailchase.rl:Tailchase-v0", num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options
        )
        super().__init__(num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> np.ndarray:
        observations, _ = self._envs.reset(seed=self._seeds)
        self._reset_seeds()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, batched = self._envs.step(self._actions)
        dones = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in dones]
        for row in np.flatnonzero(dones):
            infos[row] = {
                "terminal_observation": batched["final_obs"][row],
                "TimeLimit.truncated": not terminated[row],
                "length": batched["final_info"]["length"][row],
            }
        return observations, rewards, dones, infos

    def close(self) -> None:
        self._envs.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self._envs, attr_name) for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def set_attr(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError("A batch holds no separate environments.")

    def env_method(self, method_name: str, *, indices: VecEnvIndices = None) -> list[Any]:
        """For methods with a result for each row, such as `action_masks` for `MaskablePPO`."""
        results = getattr(self._envs, method_name)()
        return [results[row] for row in self._get_indices(indices)]
