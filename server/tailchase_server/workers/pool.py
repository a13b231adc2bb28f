"""Which worker a bot thinks in, and for how long."""

import asyncio
from collections import defaultdict
from collections.abc import Collection

from tailchase_server import metrics
from tailchase_server.bots.catalog import BotKind
from tailchase_server.workers.capacity import Demand, Lane, Slowness, budget, fit, load
from tailchase_server.workers.messages import Close
from tailchase_server.workers.worker import BUILT_IN_MODULE, SCRIPT_MODULE, Worker
from tailchase_shared.game.settings import GameSettings

HANG_SECONDS = 10.0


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
        self._slowness: defaultdict[Lane, Slowness] = defaultdict(Slowness)

    def has_time_for(self, wanted: Collection[Demand], others: Collection[Demand]) -> bool:
        """Whether these bots could be added, and every bot still get its floor."""
        return all(
            fit(
                [one for one in (*wanted, *others) if one.lane == lane],
                self._slowness[lane].factor,
                self._per_lane,
            )
            for lane in {one.lane for one in wanted}
        )

    def acquire(self, bot: int, kind: BotKind, settings: GameSettings, speed: int | None) -> Worker:
        """`speed` is that of the bot's room, if people are playing there."""
        lane = None if kind.external else Lane.of(kind, settings, speed)
        peers = [one for one, its in self._workers.items() if lane and its == lane and one.alive]
        worker = min(peers, key=lambda peer: len(peer.bots), default=None)
        if worker is None or (worker.bots and len(peers) < self._per_lane):
            module = SCRIPT_MODULE if kind.external else BUILT_IN_MODULE
            worker = self._start(module, lane, background=self._favour_live and speed is None)
        worker.bots[bot] = Demand.of(kind, settings, speed) if lane and speed else None
        return worker

    def budget(self, bot: int, worker: Worker) -> float | None:
        """The seconds for this bot's next move, if it shares its worker's time with others."""
        if (own := worker.bots[bot]) is None:
            return None
        demands = list(filter(None, worker.bots.values()))
        slowness = self._slowness[own.lane].factor
        worker.load = load(demands, slowness)
        busiest = max(one.load for one in (worker, *self._workers) if one.bots)
        return budget(own, demands, slowness, busiest)

    def note_move(self, bot: int, worker: Worker, floor_seconds: float) -> None:
        if (own := worker.bots.get(bot)) is not None:
            slowness = self._slowness[own.lane]
            slowness.note(own.cost, floor_seconds)
            metrics.WORKER_SLOWNESS.labels(own.lane.rooms, own.lane.kernel or "none").set(
                slowness.factor
            )

    def release(self, bot: int, worker: Worker) -> None:
        del worker.bots[bot]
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
