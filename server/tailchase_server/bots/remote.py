"""A bot as a room sees it: it thinks elsewhere, and always has a move."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from tailchase_server import metrics
from tailchase_server.bots.base import PREPARE_SECONDS, FaultsSeen, Limits
from tailchase_server.bots.pool import Pool, Worker, WorkerLostError
from tailchase_server.bots.requests import Close, Open, Recall, Reply, Think
from tailchase_server.bots.roster import Offer
from tailchase_server.bots.safety import stand_in_move, survivable_moves
from tailchase_server.bots.worker import follow_path
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.token_bucket import TokenBucket

log = logging.getLogger(__name__)

HANG_SECONDS = 10.0
# A bot that takes down this many workers in one round is given up.
MAX_LOSSES = 3
_FAULTS_LOGGED = 4
LATE = "Its move came too late."

_ids = count()


class RemoteBot:
    def __init__(
        self,
        pool: Pool,
        offer: Offer,
        board: Board,
        seat: int,
        seed: int,
        *,
        speed: int | None,
        ration: TokenBucket | None = None,
    ) -> None:
        """With a `speed`, people are playing and it thinks by the clock. Without, it is waited
        for, and thinks by a fixed budget. Each search takes one from `ration`, if there is one."""
        self._pool, self._offer, self._board = pool, offer, board
        self._seat, self._seed, self._speed = seat, seed, speed
        self._ration = ration
        self._id = next(_ids)
        self._worker: Worker | None = None
        self._job: asyncio.Task[None] | None = None
        self._unsent: list[Diff] = []
        self._reply: Reply | None = None
        self._fallback_path: deque[Cell] = deque()
        # Why it is not tried again in this round.
        self._broken: str | None = None
        self._losses = 0
        self._was_late = False
        self._logged = FaultsSeen(_FAULTS_LOGGED)
        self.faults = 0
        self.fault = ""

    async def prepare(self) -> None:
        with suppress(WorkerLostError):
            await self._open()

    def think(self, on_explained: Callable[[bytes], None] | None = None) -> asyncio.Task[None]:
        """Start on the present board, unless still busy with an earlier one."""
        if self._job is None or self._job.done():
            self._job = asyncio.create_task(self._think(on_explained))
        return self._job

    def move(self) -> Direction:
        """Its move for the present board, or the best substitute."""
        reply = self._reply or Reply(fault=self._broken or LATE)
        if reply.fault is not None:
            self._count(reply.fault)
        return self._fallback() if reply.move is None else reply.move

    def set_speed(self, speed: int) -> None:
        self._speed = speed
        if self._worker is not None:
            self._worker.speeds[self._id] = speed

    def observe(self, diff: Diff) -> None:
        self._reply = None
        if self._to_move:
            self._unsent.append(diff)
            follow_path(self._fallback_path, self._board.snakes[self._seat].head)

    async def explain(self) -> bytes | None:
        """The frame that says why it chose its move for the present board, once it has."""
        if self._worker is None or self._reply is None:
            return None
        try:
            reply = await self._worker.ask(Recall(self._id), HANG_SECONDS)
        except WorkerLostError:
            return None
        if reply.fault is not None:
            log.warning("%s could not explain a move: %s", self._offer.name, reply.fault)
        return reply.reasoning

    def close(self) -> None:
        if self._job is not None:
            self._job.cancel()
        if self._worker is not None:
            final = self._board.snapshot() if self._offer.kind.external else None
            self._pool.release(self._worker, Close(self._id, final))
            self._worker = None

    @property
    def _to_move(self) -> bool:
        board = self._board
        return self._broken is None and board.outcome is None and board.snakes[self._seat].alive

    async def _open(self) -> Worker:
        if self._worker is None or not self._worker.alive:
            offer, live = self._offer, self._speed is not None
            self._worker = self._pool.seat(self._id, offer.kind, self._speed or 1, live=live)
            self._unsent = []
            snapshot = self._board.snapshot()
            request = Open(self._id, offer.spec, offer.timeout_ms, self._seat, self._seed, snapshot)
            self._broken = (await self._worker.ask(request, PREPARE_SECONDS)).fault
        return self._worker

    async def _think(self, on_explained: Callable[[bytes], None] | None) -> None:
        # It goes round again if its answer came too late, or its worker was lost.
        while self._reply is None and self._to_move:
            if self._ration is not None and not self._ration.take():
                return
            try:
                worker = await self._open()
                if self._to_move:
                    await self._decide(worker)
            except WorkerLostError as loss:
                self._losses += loss.to_blame
                if self._losses == MAX_LOSSES:
                    self._broken = f"It hung or crashed {MAX_LOSSES} times, and was given up."
        if on_explained is not None and (reasoning := await self.explain()) is not None:
            on_explained(reasoning)

    async def _decide(self, worker: Worker) -> None:
        tick, diffs, self._unsent = self._board.tick, self._unsent, []
        limits = Limits(seconds=worker.seconds_per_move() if self._speed else None)
        # Time that a bot was given is not a hang.
        patience = HANG_SECONDS + self._offer.kind.external * self._offer.timeout_ms / 1000
        reply = await worker.ask(Think(self._id, diffs, limits, self._was_late), patience)
        metrics.BOT_TIME.labels(self._offer.name).observe(reply.seconds)
        self._was_late = tick != self._board.tick
        if not self._was_late:
            self._reply = reply
            if reply.fallback_path is not None:
                self._fallback_path = deque(reply.fallback_path)

    def _fallback(self) -> Direction:
        board = self._board
        for move, cell in survivable_moves(board, self._seat) if self._fallback_path else ():
            if cell == self._fallback_path[0]:
                return move
        return stand_in_move(board, self._seat, external=self._offer.kind.external)

    def _count(self, fault: str) -> None:
        # Each kind once a round, so that a slow first move does not hide a traceback.
        if fault != LATE and self._logged.admit(fault):
            log.warning("%s failed: %s", self._offer.name, " | ".join(fault.splitlines()))
        metrics.BOT_FAULTS.labels(self._offer.name).inc()
        self.faults += 1
        # A traceback says more than the late moves that may follow it.
        if fault != LATE or not self.fault:
            self.fault = fault
