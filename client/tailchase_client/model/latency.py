"""How far away a server is."""

from collections import deque
from collections.abc import Iterable

_SAMPLES = 20
# The gap between these keeps a link near the boundary from changing sides with every ping.
_FAR_MS = 12
_NEAR_MS = 6
# A longer delay than this is a stall, which will pass, and not jitter, which must be allowed for.
MAX_JITTER_MS = 150


def percentile(values: Iterable[int], percent: int) -> int:
    """Rounds down, so that one outlier among a few values is left out. With none it is 0."""
    ordered = sorted(values)
    return ordered[(len(ordered) - 1) * percent // 100] if ordered else 0


class Latency:
    """Sums up a connection's latest round trips, in milliseconds."""

    def __init__(self) -> None:
        self._samples: deque[int] = deque(maxlen=_SAMPLES)
        # Nine in ten round trips take no longer than this, stalls aside.
        self.round_trip = 0
        # Whether drawing ahead gains more than it costs.
        self.is_far = False

    def add(self, round_trip: int) -> None:
        self._samples.append(round_trip)
        median = percentile(self._samples, 50)
        self.round_trip = min(percentile(self._samples, 90), median + MAX_JITTER_MS)
        self.is_far = median >= (_NEAR_MS if self.is_far else _FAR_MS)
