"""Keeping costly requests from delaying ticks."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakValueDictionary

Answer = TypeVar("Answer")

# Of the loop's time, however many clients ask.
SHARE = 0.2


class Turnstile:
    """Runs one request at a time, and rests after each in proportion to what it took.

    Addresses take turns. A connection waits for one request before it reads the next, which
    bounds the queue.
    """

    def __init__(self) -> None:
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._turn = asyncio.Lock()
        self._rested_at = 0.0

    async def run(self, address: str, work: Callable[[], Answer]) -> Answer:
        async with self._queues.setdefault(address, asyncio.Lock()), self._turn:
            await asyncio.sleep(self._rested_at - time.perf_counter())
            began = time.perf_counter()
            try:
                return work()
            finally:
                self._rested_at = began + (time.perf_counter() - began) / SHARE
