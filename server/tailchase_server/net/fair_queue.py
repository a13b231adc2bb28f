"""Keeping costly requests from delaying ticks."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

Answer = TypeVar("Answer")

# Of the loop's time, however many clients ask.
SHARE = 0.2
_SLICE_SECONDS = 0.002


class FairQueue:
    """Runs requests in short slices, and rests after each in proportion to what it took.

    Addresses take turns. A connection waits for one request before it reads the next, which
    bounds the queues.
    """

    def __init__(self) -> None:
        self._queues: dict[str, deque[tuple[Callable[[], Any], asyncio.Future[Any]]]] = {}
        self._resting = False

    def run(self, address: str, work: Callable[[], Answer]) -> asyncio.Future[Answer]:
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[Answer] = loop.create_future()
        self._queues.setdefault(address, deque()).append((work, answer))
        if not self._resting:
            self._resting = True
            loop.call_soon(self._run_slice)
        return answer

    def _run_slice(self) -> None:
        self._resting = bool(self._queues)
        # Not the clock: time lost to other processes is not the request's doing.
        began = time.thread_time()
        while self._queues and time.thread_time() - began < _SLICE_SECONDS:
            self._serve_next()
        if self._resting:
            rest = (time.thread_time() - began) * (1 / SHARE - 1)
            asyncio.get_running_loop().call_later(rest, self._run_slice)

    def _serve_next(self) -> None:
        address = next(iter(self._queues))
        queue = self._queues.pop(address)
        work, answer = queue.popleft()
        if queue:
            self._queues[address] = queue
        if not answer.cancelled():
            try:
                answer.set_result(work())
            except Exception as error:
                answer.set_exception(error)
