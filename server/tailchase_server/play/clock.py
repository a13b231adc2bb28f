"""Keeping time."""

import asyncio
from collections.abc import Callable

# Windows' timers, and before Python 3.13 its clock, move in steps of 15.6 ms. Lateness within two
# steps is always made up, or fast games would run slow there.
_TIMER_SLACK = 0.035


class Clock:
    """Paces ticks by absolute deadlines, so that the time spent on each does not add up."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.restart()

    def restart(self) -> None:
        self._deadline = self._loop.time()

    async def wait(self, interval: float, *, catch_up: float) -> float:
        """Sleep until the next deadline and return how late it woke. Lateness beyond `catch_up`
        is written off, because making it up would mean a burst of ticks."""
        self._deadline += interval
        await asyncio.sleep(self._deadline - self._loop.time())
        lateness = self._loop.time() - self._deadline
        if lateness > max(catch_up, _TIMER_SLACK):
            self.restart()
        return lateness


class Throttle:
    """Runs an action soon after it is asked for, but not again within `gap()` seconds."""

    def __init__(self, action: Callable[[], None], gap: Callable[[], float]) -> None:
        self._action, self._gap = action, gap
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._quiet_until = 0.0

    def ask(self) -> None:
        if self._timer is None:
            self._timer = self._loop.call_at(self._quiet_until, self.run_now)

    def run_now(self) -> None:
        self.cancel()
        self._quiet_until = self._loop.time() + self._gap()
        self._action()

    def cancel(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
