"""Keeping a burst of new connections from delaying ticks."""

import asyncio
import time
from collections import deque

# Of the loop's time, roughly.
_SHARE = 0.5
# Long enough for a connection to take its first and costliest steps.
_WATCH_SECONDS = 0.001


class Pacer:
    """Lets new connections start one at a time, and rests after each in proportion to what it took.

    Addresses take turns. Unlike `FairQueue`, it cannot run the work itself, which is spread over
    asyncio's and websockets' callbacks, so it measures the whole loop for a moment.
    """

    def __init__(self) -> None:
        self._waiting: dict[str, deque[asyncio.Event]] = {}
        self._running: asyncio.Task[None] | None = None

    async def turn(self, address: str) -> None:
        called = asyncio.Event()
        self._waiting.setdefault(address, deque()).append(called)
        if self._running is None or self._running.done():
            self._running = asyncio.create_task(self._run())
        await called.wait()

    async def _run(self) -> None:
        while self._waiting:
            address = next(iter(self._waiting))
            queue = self._waiting.pop(address)
            queue.popleft().set()
            if queue:
                self._waiting[address] = queue
            began, spent = time.monotonic(), time.thread_time()
            await asyncio.sleep(_WATCH_SECONDS)
            await asyncio.sleep(began + (time.thread_time() - spent) / _SHARE - time.monotonic())
