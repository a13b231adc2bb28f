"""Environments for reinforcement learning, on Gymnasium and PettingZoo. Needs the `rl` extra.

    env = gymnasium.make("tailchase.rl:Tailchase-v0", opponents=["greedy"])
    envs = gymnasium.make_vec("tailchase.rl:Tailchase-v0", num_envs=1024)
    env = tailchase.rl.parallel_env(snakes=2)

`observe`, `action_mask` and `direction` turn a trained policy into a bot.
"""

try:
    import gymnasium
    import pettingzoo  # type: ignore[import-untyped]  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'tailchase.rl needs {error.name}. Install the rl extra with: pip install ".[rl]"',
        name=error.name,
    ) from None

from tailchase.rl._encoding import Feature, Tile
from tailchase.rl._parallel import parallel_env
from tailchase.rl._policy import action_mask, direction, observe
from tailchase.rl._rewards import Events, default_reward

__all__ = [
    "Events",
    "Feature",
    "Tile",
    "action_mask",
    "default_reward",
    "direction",
    "observe",
    "parallel_env",
]

# Named as text, so that numba loads only for a batch.
gymnasium.register(
    "Tailchase-v0",
    entry_point="tailchase.rl._env:TailchaseEnv",
    vector_entry_point="tailchase.rl._vector:TailchaseVectorEnv",
)
