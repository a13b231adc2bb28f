"""The ladder's share of the server's loop."""

import asyncio
import time

# However busy the loop is, the ladder plays a tick this often.
MAX_WAIT_SECONDS = 0.01
# Timers are coarse, so this much idle time may be made up for.
_MAX_CREDIT_SECONDS = 0.005
# A burst of other work holds the ladder back for no longer than this.
_MAX_DEBT_SECONDS = 0.25


class LoopShare:
    """Lets the ladder's games tick while the loop's thread is less busy than its share.

    It counts all of that thread's processor time, so the work of sockets is included, and the
    ladder gives way as rooms need more. Games take turns, and only one ticks in a pass of the
    loop, so a room's timer never waits behind many.
    """

    def __init__(self, share: float) -> None:
        self._share = share
        self._turns = asyncio.Lock()
        self._counted_at, self._used = time.monotonic(), time.thread_time()
        # How long the loop must be idle to be within its share.
        self._debt = 0.0

    async def turn(self) -> None:
        """Return when one tick may be played."""
        async with self._turns:
            now, used = time.monotonic(), time.thread_time()
            debt = self._debt + (used - self._used) / self._share - (now - self._counted_at)
            self._debt = max(-_MAX_CREDIT_SECONDS, min(_MAX_DEBT_SECONDS, debt))
            self._counted_at, self._used = now, used
            await asyncio.sleep(min(self._debt, MAX_WAIT_SECONDS))
