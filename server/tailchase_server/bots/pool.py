"""The worker processes of a server."""

import asyncio
import logging
import subprocess
import sys
from collections import deque
from contextlib import suppress
from typing import NamedTuple

import msgspec

from tailchase_server import metrics
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.requests import Close, Open, Reply, Request
from tailchase_server.pipes import framed, read_frame

log = logging.getLogger(__name__)

# The part of a tick that one worker's bots may spend thinking, all together.
_THINKING_SHARE = 0.6
# Time for an external bot to hear that its match is over.
_FAREWELL_SECONDS = 3.0
_REPLIES = msgspec.msgpack.Decoder(Reply)


class WorkerLostError(Exception):
    """The worker died or hung, and took its bots with it."""

    def __init__(self, *, to_blame: bool) -> None:
        # Whether it was working on this very request.
        self.to_blame = to_blame


Answer = asyncio.Future[Reply | WorkerLostError]


class Lane(NamedTuple):
    """Bots share a worker only within a lane, so that neither a compilation nor an AI-only room
    makes a person's opponent late."""

    live: bool
    kernel: str | None
    external: bool


class Worker:
    """One process. Each bot waits for its reply before it asks again, which bounds the queue."""

    def __init__(self, lane: Lane, *, background: bool) -> None:
        self.lane, self._background = lane, background
        # The ticks a second that each of its bots plays at.
        self.speeds: dict[int, int] = {}
        self._ended = False
        self._process: asyncio.subprocess.Process | None = None
        self._started = asyncio.Event()
        self._waiting: deque[tuple[Answer, float]] = deque()
        self._opening = asyncio.Lock()
        self._has_answered = False
        self._watchdog = asyncio.timeout(None)
        self.task = asyncio.create_task(self._run())

    @property
    def alive(self) -> bool:
        return not self._ended and not self._watchdog.expired()

    def seconds_per_move(self) -> float:
        return _THINKING_SHARE / (len(self.speeds) * max(self.speeds.values()))

    async def ask(self, request: Request, patience: float) -> Reply:
        """Raises WorkerLostError. A request that takes `patience` seconds kills the worker."""
        await self._started.wait()
        if isinstance(request, Open):
            # Rooms that open and close in a rush then queue here, and not ahead of others' moves.
            await self._opening.acquire()
            answer = self._send(request, patience)
            answer.add_done_callback(lambda _: self._opening.release())
            reply = await asyncio.shield(answer)
        else:
            reply = await self._send(request, patience)
        if isinstance(reply, WorkerLostError):
            raise reply
        return reply

    def tell(self, request: Request) -> None:
        if self.alive and self._process is not None and self._process.stdin is not None:
            self._process.stdin.write(framed(request))

    def retire(self) -> None:
        """Let it end by itself, and kill it if it does not."""
        self._ended = True
        if self._process is not None and self._process.stdin is not None:
            self._process.stdin.close()
        seconds = _FAREWELL_SECONDS if self._has_answered else 0
        asyncio.get_running_loop().call_later(seconds, self.task.cancel)

    def _send(self, request: Request, patience: float) -> Answer:
        answer: Answer = asyncio.get_running_loop().create_future()
        if self.alive:
            self._waiting.append((answer, patience))
            if len(self._waiting) == 1:
                self._watch_oldest()
            self.tell(request)
        else:
            answer.set_result(WorkerLostError(to_blame=self._process is None))
        return answer

    async def _run(self) -> None:
        try:
            async with self._watchdog:
                self._process = await _spawn(background=self._background)
                self._started.set()
                await self._read_replies(self._process)
        except (OSError, EOFError, msgspec.DecodeError) as error:
            if not self._ended:
                metrics.WORKERS_LOST.inc()
                hung = isinstance(error, TimeoutError)
                log.warning("A bot worker %s.", "hung" if hung else "was lost")
        finally:
            await self._bury()

    async def _read_replies(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout is not None
        while True:
            reply = _REPLIES.decode(await read_frame(process.stdout))
            waiter, _ = self._waiting.popleft()
            self._has_answered = True
            self._watch_oldest()
            if not waiter.done():
                waiter.set_result(reply)

    def _watch_oldest(self) -> None:
        now = asyncio.get_running_loop().time()
        self._watchdog.reschedule(now + self._waiting[0][1] if self._waiting else None)

    async def _bury(self) -> None:
        self._ended = True
        self._started.set()
        for place, (waiter, _) in enumerate(self._waiting):
            if not waiter.done():
                waiter.set_result(WorkerLostError(to_blame=place == 0))
        if self._process is not None:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.wait()


async def _spawn(*, background: bool) -> asyncio.subprocess.Process:
    priority = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) if background else 0
    return await asyncio.create_subprocess_exec(
        sys.executable,
        # Without -P, a random.py in the current folder would be imported.
        *("-P", "-m", "tailchase_server.bots.worker"),
        *(["--background"] if background else []),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        creationflags=priority,
    )


class Pool:
    """Starts workers as bots need them. Those of built-in bots stay warm for the next match."""

    def __init__(self, workers_per_lane: int, *, shared: bool) -> None:
        """On a `shared` server, the workers of AI-only rooms run at a lower priority."""
        self._per_lane, self._shared = workers_per_lane, shared
        self._workers: set[Worker] = set()

    def seat(self, bot: int, kind: BotKind, speed: int, *, live: bool) -> Worker:
        lane = Lane(live, kind.kernel, kind.external)
        peers = [] if kind.external else self._in_lane(lane)
        worker = min(peers, key=lambda peer: len(peer.speeds), default=None)
        if worker is None or (worker.speeds and len(peers) < self._per_lane):
            worker = self._start(lane)
        worker.speeds[bot] = speed
        return worker

    def release(self, worker: Worker, request: Close) -> None:
        worker.tell(request)
        del worker.speeds[request.bot]
        if worker.lane.external:
            worker.retire()

    async def close(self) -> None:
        tasks = [worker.task for worker in self._workers]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _in_lane(self, lane: Lane) -> list[Worker]:
        return [worker for worker in self._workers if worker.lane == lane and worker.alive]

    def _start(self, lane: Lane) -> Worker:
        worker = Worker(lane, background=self._shared and not lane.live)
        self._workers.add(worker)
        worker.task.add_done_callback(lambda _: self._workers.discard(worker))
        return worker
