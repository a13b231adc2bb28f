"""Keeping time."""

import asyncio
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

# Windows' timers, and before Python 3.13 its clock, move in steps of 15.6 ms. Lateness within two
# steps is always made up, or fast games would run slow there.
_TIMER_SLACK = 0.035
# Rooms of one speed whose ticks would fall within about this long of each other share a timer.
SLOT_SECONDS = 0.005

# For each loop, the clocks that wait for each deadline.
_slots: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[float, list["SharedClock"]]]
_slots = WeakKeyDictionary()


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


class SharedClock:
    """Paces ticks without a timer or a task switch for each, which would cost as much as the rules.

    A period is divided into equal slots, and a clock keeps to one of them. So its ticks are evenly
    spaced, and one timer serves every clock in that slot. A tick has stages, and all those clocks
    finish one before any starts the next, which keeps that stage's code in the processor's cache.
    """

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._stages: Sequence[Callable[[], bool]] = ()
        self._slots = _slots.setdefault(self._loop, {})
        self.restart()

    @property
    def lateness(self) -> float:
        """For a stage to read. It includes the wait behind the other clocks in the slot."""
        return self._loop.time() - self._deadline

    def ticks_lost(self, lateness: float) -> int:
        """Making up for a stall would mean a burst of ticks. Whole periods are written off, so that
        rooms stay spread over the slots."""
        return round(lateness * self._speed) if lateness > _TIMER_SLACK else 0

    def restart(self) -> None:
        self._deadline = self._loop.time()

    async def run(self, speed: int, *stages: Callable[[], bool]) -> None:
        """Tick this many times a second, until a stage returns False or raises."""
        self._speed, self._stages = speed, stages
        self._slots_in_period = max(1, round(1 / speed / SLOT_SECONDS))
        self._slot = round(self._deadline * speed * self._slots_in_period)
        self._stopped = self._loop.create_future()
        self._wait(self._loop.time())
        try:
            await self._stopped
        finally:
            # Their owner holds this clock, and a cycle would wait for a full garbage collection.
            self._stages = ()

    def _wait(self, now: float) -> None:
        self._slot += (1 + self.ticks_lost(now - self._deadline)) * self._slots_in_period
        deadline = self._deadline = self._slot / (self._speed * self._slots_in_period)
        if deadline not in self._slots:
            self._slots[deadline] = []
            self._loop.call_at(deadline, self._tick_slot, deadline)
        self._slots[deadline].append(self)

    def _tick_slot(self, deadline: float) -> None:
        clocks = [clock for clock in self._slots.pop(deadline) if not clock._stopped.done()]
        for stage in range(max((len(clock._stages) for clock in clocks), default=0)):
            clocks = [clock for clock in clocks if clock._goes_on(stage)]
        now = self._loop.time()
        for clock in clocks:
            clock._wait(now)

    def _goes_on(self, stage: int) -> bool:
        if self._stopped.done():
            return False
        try:
            if stage >= len(self._stages) or self._stages[stage]():
                return True
        except Exception as error:
            if not self._stopped.done():
                self._stopped.set_exception(error)
        # A stage may have cancelled its own task.
        if not self._stopped.done():
            self._stopped.set_result(None)
        return False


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
