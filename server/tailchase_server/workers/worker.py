"""One worker, as its parent sees it."""

import asyncio
import logging
import os
from collections import deque

from tailchase_server import metrics
from tailchase_server.search.progress import ProgressHandler, ignore
from tailchase_server.workers.capacity import Demand, Workload
from tailchase_server.workers.messages import Open, Reply, Request
from tailchase_shared.process import Child

log = logging.getLogger(__name__)

BUILT_IN_MODULE = "tailchase_server.workers.main"
# It imports the public package, which nothing in this one may.
SCRIPT_MODULE = "tailchase._script"
# How long a worker that has closed its pipe gets to show its exit status.
_EXIT_SECONDS = 1.0


class WorkerLostError(Exception):
    """The worker died or hung, and took its bots with it."""

    def __init__(self, how: str, *, to_blame: bool) -> None:
        super().__init__(how)
        # Whether it was working on this very request.
        self.to_blame = to_blame


# A loss is a result and not an exception, since nobody may be waiting for it any more.
Answer = asyncio.Future[Reply | WorkerLostError]


class Worker:
    """Runs one process, and gives every request an answer even if that process hangs or dies.

    Each bot waits for its reply before it asks again, which bounds the queue.
    """

    def __init__(self, module: str, *, background: bool) -> None:
        self._module, self.background = module, background
        # Its bots, each with what it asks of the worker if people are playing it.
        self.bots: dict[int, Demand | None] = {}
        self.workload = Workload.of(())
        # How much of its time their floors took, as of the last move.
        self.load = 0.0
        self._child: Child[Reply] | None = None
        self._unsent: list[Request] = []
        self._waiting: deque[tuple[Answer, float]] = deque()
        self._opening = asyncio.Lock()
        # How far it has got if it is compiling, and the bots that wait to be opened meanwhile.
        self._compiled: int | None = None
        self._on_compiling: dict[int, ProgressHandler] = {}
        # Set for as long as replies are being read.
        self._watchdog: asyncio.Timeout | None = None
        # When it began on the oldest request, and the timer that next looks whether it has hung.
        self._began_at = 0.0
        self._check: asyncio.TimerHandle | None = None
        self._loop = asyncio.get_running_loop()
        # How it ended, once it has.
        self._lost: str | None = None
        self.task = asyncio.create_task(self._run())

    @property
    def alive(self) -> bool:
        return self._lost is None

    def seat(self, bot: int, demand: Demand | None) -> None:
        self.bots[bot] = demand
        self.workload = Workload.of(filter(None, self.bots.values()))

    def unseat(self, bot: int) -> None:
        del self.bots[bot]
        self.workload = Workload.of(filter(None, self.bots.values()))

    async def open(
        self, request: Open, patience: float, on_compiling: ProgressHandler = ignore
    ) -> Reply | WorkerLostError:
        self._on_compiling[request.bot] = on_compiling
        try:
            if self._compiled is not None:
                on_compiling(self._compiled)
            # Rooms that open and close in a rush then queue here, and not ahead of others' moves.
            await self._opening.acquire()
            answer = self.ask(request, patience)
            answer.add_done_callback(lambda _: self._opening.release())
            return await asyncio.shield(answer)
        finally:
            self._on_compiling.pop(request.bot, None)

    def ask(self, request: Request, patience: float) -> Answer:
        """A request that the worker spends `patience` seconds on ends it."""
        answer: Answer = self._loop.create_future()
        if self._lost is not None:
            answer.set_result(WorkerLostError(self._lost, to_blame=self._child is None))
            return answer
        self._waiting.append((answer, patience))
        if len(self._waiting) == 1:
            self._watch_oldest()
        self.tell(request)
        return answer

    def tell(self, request: Request) -> None:
        if self._child is None:
            self._unsent.append(request)
        else:
            self._child.send(request)

    def stop(self) -> None:
        if self.alive and not self.task.cancelling():
            self.task.cancel()

    async def _run(self) -> None:
        how = "Its process was stopped."
        try:
            how = await self._converse()
            if self._module == BUILT_IN_MODULE:
                metrics.WORKERS_LOST.inc()
                log.warning("A bot worker was lost. %s", how)
        finally:
            self._lost, self._watchdog = how, None
            if self._check is not None:
                self._check.cancel()
            for place, (answer, _) in enumerate(self._waiting):
                if not answer.done():
                    answer.set_result(WorkerLostError(how, to_blame=place == 0))
            if self._child is not None:
                await self._child.stop()

    async def _converse(self) -> str:
        """Pass on replies until there are no more, and return why."""
        # Sets of strings then iterate alike in every run, so that a seed repeats a game.
        env = {"PYTHONHASHSEED": "0", **os.environ}
        try:
            child = await Child[Reply].start(
                self._module, Reply, background=self.background, env=env
            )
        except OSError as error:
            return f"Cannot start its process: {error.strerror}."
        self._child = child
        for request in self._unsent:
            child.send(request)
        try:
            async with asyncio.timeout(None) as self._watchdog:
                return await self._pass_replies(child)
        except TimeoutError:
            return f"It hung for {self._waiting[0][1]:.0f} s."
        except EOFError:
            self._watchdog = None
            return f"Its process ended with status {await child.stop(_EXIT_SECONDS)}."

    async def _pass_replies(self, child: Child[Reply]) -> str:
        while True:
            self._watch_oldest()
            reply = await child.receive()
            if reply.last_words:
                return reply.fault or ""
            self._compiled = reply.compiled
            if reply.compiled is not None:
                for tell in self._on_compiling.values():
                    tell(reply.compiled)
                continue
            answer, _ = self._waiting.popleft()
            if not answer.done():
                answer.set_result(reply)

    def _watch_oldest(self) -> None:
        """A timer that is due soon enough is left alone, since moving it for each reply is slow."""
        if self._waiting and self._watchdog is not None:
            self._began_at = self._loop.time()
            if self._check is None or self._check.when() > self._began_at + self._waiting[0][1]:
                self._check_for_hang()

    def _check_for_hang(self) -> None:
        if self._check is not None:
            self._check.cancel()
            self._check = None
        if self._waiting and self._watchdog is not None and not self._watchdog.expired():
            deadline = self._began_at + self._waiting[0][1]
            if self._loop.time() < deadline:
                self._check = self._loop.call_at(deadline, self._check_for_hang)
            else:
                self._watchdog.reschedule(deadline)
