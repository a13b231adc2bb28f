"""A node's right to run its rooms, which each heartbeat renews."""

import math
import time

from tailchase_server.store.messages import SILENCE_SECONDS

# A node doubts its lease a second before the others may act on its silence.
LEASE_SECONDS = SILENCE_SECONDS - 1.0


class NodeLease:
    """While it is held, the site counts the node as live and leaves its rooms alone. Times are on
    the monotonic clock."""

    def __init__(self) -> None:
        self._began = self._ends = self._ends_by_wall_clock = -math.inf

    def renew(self, asked_at: float) -> None:
        """A heartbeat that was sent then has been stored."""
        now = time.monotonic()
        if not self.held_since(now):
            self._began = now
        self._ends = asked_at + LEASE_SECONDS
        # The monotonic clock stands still while a machine is suspended.
        self._ends_by_wall_clock = time.time() + self._ends - now

    def held_since(self, then: float) -> bool:
        """Whether it is held now, and has been without a break since then."""
        in_time = time.monotonic() < self._ends and time.time() < self._ends_by_wall_clock
        return in_time and self._began <= then
