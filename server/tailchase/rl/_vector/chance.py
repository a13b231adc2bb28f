"""Random numbers. Each game has its own stream, so no game depends on the others in its batch.

The generator is SplitMix64, by Steele, Lea and Flood, whose whole state is one word.
"""

import numpy as np

from tailchase.rl._vector.compiling import inner
from tailchase.rl._vector.state import Game

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR, _SECOND_FACTOR = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_FIRST_SHIFT, _SECOND_SHIFT = np.uint64(30), np.uint64(27)
_HALF_WORD = np.uint64(32)


@inner
def below(record: Game, limit: int) -> int:
    """A number from 0 to `limit - 1`."""
    word = np.uint64(record.random_state) + _INCREMENT
    record.random_state = word  # type: ignore[assignment]
    word = (word ^ (word >> _FIRST_SHIFT)) * _FIRST_FACTOR
    word = (word ^ (word >> _SECOND_SHIFT)) * _SECOND_FACTOR
    # The upper half is a fraction of 1, which a product scales faster than a remainder would.
    return np.int64((word >> _HALF_WORD) * np.uint64(limit) >> _HALF_WORD)  # type: ignore[return-value]
