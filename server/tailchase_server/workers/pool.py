"""Which worker a bot thinks in."""

import asyncio
import math
from typing import NamedTuple

from tailchase_server.bots.catalog import BotKind
from tailchase_server.workers.messages import Close
from tailchase_server.workers.worker import BUILT_IN_MODULE, SCRIPT_MODULE, Worker

HANG_SECONDS = 10.0


class Lane(NamedTuple):
    """Built-in bots share a worker only within a lane, so that neither a compilation nor an AI-only
    room makes a person's opponent late."""

    live: bool
    kernel: str | None


class WorkerPool:
    """Starts workers as bots need them.

    Those of built-in bots stay warm for the next game. A Python file has one to itself, where it
    can harm only its own moves.
    """

    def __init__(
        self, per_lane: int = 1, *, hang_seconds: float = HANG_SECONDS, favour_live: bool = False
    ) -> None:
        """With `favour_live`, bots that no person is waiting for run at a lower priority."""
        self._per_lane, self._favour_live = per_lane, favour_live
        # A built-in bot that takes this long over a move has hung.
        self.hang_seconds = hang_seconds
        self._workers: dict[Worker, Lane | None] = {}

    def acquire(self, bot: int, kind: BotKind, *, live: bool) -> Worker:
        lane = None if kind.external else Lane(live, kind.kernel)
        peers = [one for one, its in self._workers.items() if lane and its == lane and one.alive]
        worker = min(peers, key=lambda peer: len(peer.move_seconds), default=None)
        if worker is None or (worker.move_seconds and len(peers) < self._per_lane):
            module = SCRIPT_MODULE if kind.external else BUILT_IN_MODULE
            worker = self._start(module, lane, background=self._favour_live and not live)
        worker.move_seconds[bot] = math.inf
        return worker

    def release(self, bot: int, worker: Worker) -> None:
        del worker.move_seconds[bot]
        if self._workers.get(worker) is not None:
            worker.tell(Close(bot))
        else:
            worker.stop()

    async def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        await asyncio.gather(*(worker.task for worker in self._workers), return_exceptions=True)

    def _start(self, module: str, lane: Lane | None, *, background: bool) -> Worker:
        worker = Worker(module, background=background)
        self._workers[worker] = lane
        worker.task.add_done_callback(lambda _: self._workers.pop(worker))
        return worker
