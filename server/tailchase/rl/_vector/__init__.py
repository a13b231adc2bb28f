"""The batched environment: many games in arrays, advanced by compiled kernels.

The kernels hold a second copy of the rules and of the observations. Property tests compare every
step with the first.
"""

from tailchase.rl._vector.env import TailchaseVectorEnv

__all__ = ["TailchaseVectorEnv"]
