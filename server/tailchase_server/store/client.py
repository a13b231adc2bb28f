"""The server's end of the pipe to the store's process."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from itertools import count
from typing import TypeVar

import msgspec

from tailchase_server import metrics
from tailchase_server.store.messages import Reply, Request, Setup, lane
from tailchase_server.store.results import StoreError
from tailchase_shared.process import Child

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")

# Beyond this many unanswered requests in a lane, more are refused at once.
MAX_UNANSWERED = 256
_RESTART_SECONDS = 1.0


class StoreClient:
    """Asks the store without blocking. It starts the process when needed, and again if it dies."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._numbers = count()
        self._unanswered: dict[int, tuple[str, asyncio.Future[Reply]]] = {}
        self._lanes: Counter[str] = Counter()
        self._outbox: asyncio.Queue[tuple[int, Request]] = asyncio.Queue()
        self._task: asyncio.Task[None] | None = None
        # Whether the database has ever answered, and what is wrong with it now.
        self.reached = False
        self._problem: str | None = None

    async def ask(self, request: Request, kind: type[Answer], patience: float | None) -> Answer:
        """Raises StoreError. A request that outlasts `patience` seconds may still be done."""
        if self._lanes[lane(request)] >= MAX_UNANSWERED:
            raise StoreError("The database is too busy.")
        self._task = self._task or asyncio.create_task(self._run())
        number, coming = next(self._numbers), asyncio.get_running_loop().create_future()
        self._unanswered[number] = lane(request), coming
        self._lanes[lane(request)] += 1
        self._outbox.put_nowait((number, request))
        try:
            async with asyncio.timeout(patience):
                reply: Reply = await coming
        except TimeoutError:
            raise StoreError("The database is slow to answer.") from None
        if reply.problem is not None:
            raise StoreError(reply.problem)
        return msgspec.msgpack.decode(reply.answer, type=kind)

    async def close(self) -> None:
        if self._task is not None:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        while True:
            with suppress(OSError, EOFError):
                await self._converse()
            self._outbox = asyncio.Queue()
            for number in list(self._unanswered):
                self._settle(Reply(number, problem="The process that stores results ended."))
            await asyncio.sleep(_RESTART_SECONDS)

    async def _converse(self) -> None:
        child = await Child[Reply].start("tailchase_server.store.process", Reply)
        child.send(self._setup)
        sending = asyncio.create_task(self._send(child))
        try:
            while True:
                self._settle(await child.receive())
        finally:
            sending.cancel()
            await child.stop()

    async def _send(self, child: Child[Reply]) -> None:
        while True:
            child.send(await self._outbox.get())

    def _settle(self, reply: Reply) -> None:
        its_lane, coming = self._unanswered.pop(reply.number)
        self._lanes[its_lane] -= 1
        if not coming.done():
            coming.set_result(reply)
        self._note(reply.problem)

    def _note(self, problem: str | None) -> None:
        """Log an outage once, and not once a request."""
        if self.reached and problem is not None and self._problem is None:
            log.warning("%s Matches go on, and their results wait on disk.", problem)
        elif self.reached and problem is None and self._problem is not None:
            log.info("The database answers again.")
        self.reached, self._problem = self.reached or problem is None, problem
        metrics.DATABASE_UP.set(problem is None)
