import asyncio
import math
import selectors
from itertools import pairwise

import pytest

from tailchase_server.play.clock import Clock, SharedClock

STEP = 1 / 64


class SimulatedLoop(asyncio.SelectorEventLoop):
    """Time that moves in steps, and only while the loop waits or a test adds to `steps`."""

    def __init__(self, step):
        self.steps = 0
        selector = selectors.DefaultSelector()
        selector.select = self._wait
        super().__init__(selector)
        self._clock_resolution = step

    def time(self):
        return self.steps * self._clock_resolution

    def _wait(self, timeout):
        self.steps += math.ceil(timeout / self._clock_resolution)
        return []


def simulate(main, step=1e-6):
    with asyncio.Runner(loop_factory=lambda: SimulatedLoop(step)) as runner:
        return runner.run(main())


async def tick_times(speed, ticks, *, start=0.0, work=lambda tick: 0):
    """When each tick of a shared clock came, and how late. `work` is a tick's time in steps."""
    loop, times, lateness = asyncio.get_running_loop(), [], []

    def tick():
        times.append(loop.time())
        lateness.append(clock.lateness)
        loop.steps += work(len(times))
        return len(times) < ticks

    await asyncio.sleep(start)
    clock = SharedClock()
    await clock.run(speed, tick)
    return times, lateness


def gaps(times):
    return [later - earlier for earlier, later in pairwise(times)]


@pytest.mark.parametrize("speed", [8, 40, 50, 60])
def test_a_timer_as_coarse_as_that_of_windows_keeps_the_speed(speed):
    async def ten_seconds_of_ticks():
        clock = Clock()
        for _ in range(10 * speed):
            await clock.wait(1 / speed, catch_up=0.5 / speed)
        return asyncio.get_running_loop().time()

    assert simulate(ten_seconds_of_ticks, STEP) == pytest.approx(10, abs=2 * STEP)
    times, _ = simulate(lambda: tick_times(speed, 10 * speed), STEP)
    assert times[-1] == pytest.approx(10, abs=2 * STEP)


@pytest.mark.parametrize("speed", [1, 7, 12, 60])
def test_shared_ticks_are_evenly_spaced_from_within_3_ms_of_their_start(speed):
    times, _ = simulate(lambda: tick_times(speed, 20, start=0.1234))
    assert times[0] == pytest.approx(0.1234 + 1 / speed, abs=0.003)
    assert gaps(times) == pytest.approx([1 / speed] * 19, abs=1e-5)


def test_lateness_includes_the_wait_behind_others_in_the_slot():
    async def main():
        rooms = [tick_times(10, 3, start=n / 2000, work=lambda _: 1000) for n in range(3)]
        return [lateness[-1] for _, lateness in await asyncio.gather(*rooms)]

    assert simulate(main) == pytest.approx([0, 0.001, 0.002], abs=1e-5)


def test_a_stall_brings_no_burst_and_leaves_the_phase_as_it_was():
    times, _ = simulate(lambda: tick_times(10, 4, work=lambda tick: 330_000 * (tick == 2)))
    assert times == pytest.approx([0.1, 0.2, 0.6, 0.7], abs=1e-5)


def test_a_clock_that_fails_or_is_cancelled_does_not_stop_the_others_in_its_slot():
    async def main():
        ticks = []
        failing = asyncio.create_task(SharedClock().run(10, lambda: 1 / 0))
        cancelled = asyncio.create_task(SharedClock().run(10, lambda: ticks.append(1)))
        closing = asyncio.create_task(SharedClock().run(10, lambda: not closing.cancel()))
        asyncio.get_running_loop().call_later(0.05, cancelled.cancel)
        times, _ = await tick_times(10, 3)
        return len(times), type(failing.exception()), ticks

    assert simulate(main) == (3, ZeroDivisionError, [])
