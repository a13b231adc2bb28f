"""Which worker a bot thinks in, and for how long."""

import asyncio
from collections import defaultdict
from typing import NamedTuple

from tailchase_server import metrics
from tailchase_server.bots.catalog import BotKind
from tailchase_server.workers.capacity import Demand, Demands, Lane, Slowness, budget, load
from tailchase_server.workers.messages import Close
from tailchase_server.workers.worker import BUILT_IN_MODULE, SCRIPT_MODULE, Worker
from tailchase_shared.game.settings import GameSettings

HANG_SECONDS = 10.0
# Each may hold a large model.
MAX_KEPT = 8


class Loaded(NamedTuple):
    """A version of a Python file."""

    kind: BotKind
    source: bytes


class WorkerPool:
    """Starts workers as bots need them.

    Those of built-in bots stay warm for the next game. A Python file has one to itself, where it
    can harm only its own moves. That one ends with its game, unless the file asks to stay loaded.
    """

    def __init__(
        self, per_lane: int = 1, *, hang_seconds: float = HANG_SECONDS, favour_live: bool = False
    ) -> None:
        """With `favour_live`, bots that no person is waiting for run at a lower priority."""
        self._per_lane, self._favour_live = per_lane, favour_live
        # A built-in bot that takes this long over a move has hung.
        self.hang_seconds = hang_seconds
        self._workers: dict[Worker, Lane | None] = {}
        # The idle workers of files that stay loaded, the longest idle first.
        self._kept: dict[Worker, Loaded] = {}
        self._slowness: defaultdict[Lane, Slowness] = defaultdict(Slowness)

    def has_time_for(self, wanted: Demands, others: Demands) -> bool:
        """Whether these bots could be added, and every bot still get its floor."""
        total = wanted + others
        return all(
            total.fit(lane, self._slowness[lane].factor, self._per_lane) for lane in wanted.lanes
        )

    def acquire(self, bot: int, kind: BotKind, settings: GameSettings, speed: int | None) -> Worker:
        """`speed` is that of the bot's room, if people are playing there."""
        lane = Lane.of(kind, settings, speed)
        peers = [one for one, its in self._workers.items() if its == lane and one.alive]
        worker = min(peers, key=lambda peer: len(peer.bots), default=None)
        if worker is None or (worker.bots and len(peers) < self._per_lane):
            worker = self._start(BUILT_IN_MODULE, lane, background=self._in_background(speed))
        worker.seat(bot, Demand.of(kind, settings, speed) if speed else None)
        if speed:
            slowness = self._slowness[lane]
            gauge = metrics.WORKER_SLOWNESS.labels(lane.rooms, lane.kernel or "none")
            gauge.set_function(lambda: slowness.factor)
        return worker

    def acquire_for_file(self, bot: int, wanted: Loaded, speed: int | None) -> Worker:
        """A worker that has kept this version of the file loaded, or else a new one."""
        background = self._in_background(speed)
        for worker, loaded in list(self._kept.items()):
            if loaded.kind.file == wanted.kind.file and loaded.source != wanted.source:
                self.dismiss(worker)
            elif loaded == wanted and worker.alive and worker.background == background:
                del self._kept[worker]
                break
        else:
            worker = self._start(SCRIPT_MODULE, None, background=background)
        worker.seat(bot, None)
        return worker

    def budget(self, bot: int, worker: Worker) -> float | None:
        """The seconds for this bot's next move, if it shares its worker's time with others."""
        if (own := worker.bots[bot]) is None:
            return None
        slowness = self._slowness[own.lane].factor
        worker.load = load(worker.workload, slowness)
        busiest = max(one.load for one in (worker, *self._workers) if one.bots)
        return budget(own, worker.workload, slowness, busiest)

    def note_move(self, bot: int, worker: Worker, floor_seconds: float) -> None:
        if (own := worker.bots.get(bot)) is not None:
            self._slowness[own.lane].note(own.cost, floor_seconds)

    def release(self, bot: int, worker: Worker) -> None:
        worker.unseat(bot)
        if self._workers.get(worker) is not None:
            worker.tell(Close(bot))
        else:
            worker.stop()

    def keep(self, bot: int, worker: Worker, loaded: Loaded) -> None:
        """Release a file's worker, but let it wait for that file's next game."""
        worker.unseat(bot)
        worker.tell(Close(bot))
        self._kept[worker] = loaded
        if len(self._kept) > MAX_KEPT:
            self.dismiss(next(iter(self._kept)))

    def dismiss(self, worker: Worker) -> None:
        """End a kept worker, unless a game has taken it meanwhile."""
        if self._kept.pop(worker, None) is not None:
            worker.stop()

    async def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        await asyncio.gather(*(worker.task for worker in self._workers), return_exceptions=True)

    def _in_background(self, speed: int | None) -> bool:
        return self._favour_live and speed is None

    def _start(self, module: str, lane: Lane | None, *, background: bool) -> Worker:
        worker = Worker(module, background=background)
        self._workers[worker] = lane
        worker.task.add_done_callback(lambda _: self._workers.pop(worker))
        return worker
