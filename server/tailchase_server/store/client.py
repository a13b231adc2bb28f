"""The server's end of the pipe to the store's process."""

import asyncio
import logging
from collections import Counter
from itertools import count
from typing import NoReturn, TypeVar

import msgspec
from msgspec.structs import replace

from tailchase_server.store.messages import Output, Reply, Request, Setup, lane
from tailchase_server.store.results import LadderRefusedError, StoreError
from tailchase_shared.process import Child

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")

# Beyond this many unanswered requests in a lane, more are refused at once.
MAX_UNANSWERED = 256
# The process sends a sign of life every second, however slow the database is.
FROZEN_SECONDS = 15.0
_RESTART_SECONDS = 1.0


class StoreClient:
    """Asks the store without blocking. It starts the process when needed, and replaces it if it
    dies or freezes."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._numbers = count()
        self._unanswered: dict[int, tuple[Request, asyncio.Future[Reply]]] = {}
        self._lanes: Counter[str] = Counter()
        self._task: asyncio.Task[None] | None = None
        self._child: Child[Output] | None = None
        # Whether the database has ever answered.
        self.reached = False

    async def ask(self, request: Request, kind: type[Answer], patience: float | None) -> Answer:
        """Raises StoreError, or LadderRefusedError for a write to the ladder. A request that
        outlasts `patience` seconds may still be done."""
        if self._lanes[lane(request)] >= MAX_UNANSWERED:
            raise StoreError("The database is too busy.")
        self._task = self._task or asyncio.create_task(self._run())
        number, coming = next(self._numbers), asyncio.get_running_loop().create_future()
        self._unanswered[number] = request, coming
        self._lanes[lane(request)] += 1
        if self._child is not None:
            self._child.send((number, request))
        try:
            async with asyncio.timeout(patience):
                reply: Reply = await coming
        except TimeoutError:
            raise StoreError("The database is slow to answer.") from None
        if reply.problem is not None:
            raise (LadderRefusedError if reply.refused else StoreError)(reply.problem)
        return msgspec.msgpack.decode(reply.answer, type=kind)

    async def close(self) -> None:
        if self._task is not None:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        while True:
            try:
                await self._converse()
            except TimeoutError:
                fate = f"was silent for {FROZEN_SECONDS:g} s"
            except EOFError:
                fate = "ended"
            except OSError as error:
                fate = f"could not start ({error.strerror})"
            problem = f"The process that stores results {fate}."
            if self.reached:
                log.warning("%s Starting another.", problem)
            for number in list(self._unanswered):
                self._settle(Reply(number, problem=problem))
            await asyncio.sleep(_RESTART_SECONDS)

    async def _converse(self) -> NoReturn:
        child = self._child = await Child[Output].start(
            "tailchase_server.store.process", Output, needs_secrets=True
        )
        try:
            child.send(replace(self._setup, create=not self.reached))
            for number, (request, _) in self._unanswered.items():
                child.send((number, request))
            while True:
                async with asyncio.timeout(FROZEN_SECONDS):
                    output = await child.receive()
                if isinstance(output, Reply):
                    self._settle(output)
                elif output is not None:
                    log.warning("%s", output)
        finally:
            self._child = None
            await child.stop()

    def _settle(self, reply: Reply) -> None:
        request, coming = self._unanswered.pop(reply.number)
        self._lanes[lane(request)] -= 1
        self.reached = self.reached or reply.problem is None
        if not coming.done():
            coming.set_result(reply)
