"""Rate limits."""

import time


class TokenBucket:
    """Limits a rate: it grants at most `burst` tokens at once, and refills at `rate` a second."""

    __slots__ = ("_burst", "_counted_at", "_rate", "_tokens")

    def __init__(self, rate: float, burst: float) -> None:
        self._rate = rate
        self._burst = self._tokens = burst
        self._counted_at = time.monotonic()

    def has(self, cost: float = 1) -> bool:
        now = time.monotonic()
        self._tokens = min(self._burst, self._tokens + (now - self._counted_at) * self._rate)
        self._counted_at = now
        return self._tokens >= cost

    def take(self, cost: float = 1) -> bool:
        """Spend the tokens if they are there."""
        enough = self.has(cost)
        if enough:
            self._tokens -= cost
        return enough

    def give_back(self) -> None:
        """Undo one `take()`."""
        self._tokens += 1
