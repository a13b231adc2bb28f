import asyncio
import math
import selectors

import pytest

from tailchase_server.play.clock import Clock

STEP = 1 / 64


class CoarseLoop(asyncio.SelectorEventLoop):
    """Simulated time that moves as Windows' does, in steps of 15.6 ms."""

    def __init__(self):
        self.steps = 0
        selector = selectors.DefaultSelector()
        selector.select = self._wait
        super().__init__(selector)
        self._clock_resolution = STEP

    def time(self):
        return self.steps * STEP

    def _wait(self, timeout):
        self.steps += math.ceil(timeout / STEP)
        return []


@pytest.mark.parametrize("speed", [8, 40, 50, 60])
def test_a_coarse_timer_keeps_the_speed(speed):
    async def ten_seconds_of_ticks():
        clock = Clock()
        for _ in range(10 * speed):
            await clock.wait(1 / speed, catch_up=0.5 / speed)
        return asyncio.get_running_loop().time()

    with asyncio.Runner(loop_factory=CoarseLoop) as runner:
        assert runner.run(ten_seconds_of_ticks()) == pytest.approx(10, abs=2 * STEP)
