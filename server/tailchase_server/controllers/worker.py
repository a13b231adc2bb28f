"""Bots that think in worker processes: built-in ones, and Python files."""

import asyncio
import os
from collections import deque
from collections.abc import Callable
from itertools import count
from pathlib import Path
from time import monotonic

from tailchase_server import metrics
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.faults import BotError
from tailchase_server.controllers.backend import Backend
from tailchase_server.search.progress import ProgressHandler, ignore
from tailchase_server.workers.main import follow_path
from tailchase_server.workers.messages import Explain, Open, Reply, Think, slow_load
from tailchase_server.workers.pool import Loaded, WorkerPool
from tailchase_server.workers.worker import Answer, Worker, WorkerLostError
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Cell, Direction

# How long creating a built-in bot may take. It may mean compiling, on a busy machine.
PREPARE_SECONDS = 600.0
# The same for a file, whose imports may be heavy.
LOAD_SECONDS = 20.0
# How long after its time a file's move counts as hung rather than late.
GRACE_SECONDS = 1.0
# How long a file's hung process then has to say where it is stuck.
LAST_WORDS_SECONDS = 0.5

_ids = count()


class WorkerBackend(Backend):
    """A built-in bot in a shared worker. It moves to another worker if that one is lost."""

    def __init__(
        self,
        kind: BotKind,
        seat: int,
        seed: int,
        pool: WorkerPool,
        speed: int | None,
        on_compiling: ProgressHandler = ignore,
    ) -> None:
        """`speed` is that of its room, if people are playing there."""
        super().__init__(kind, seat, seed)
        self._pool, self._speed, self._id = pool, speed, next(_ids)
        self._on_compiling = on_compiling
        self._worker: Worker | None = None
        # What the worker's board lacks, or None if it needs a whole one.
        self._unsent: list[Diff] | None = []
        self._path: deque[Cell] = deque()
        self._asked_on = 0
        self._was_late = False

    async def prepare(self, board: Board) -> None:
        if self._worker is None or not self._worker.alive:
            self._worker = self._acquire(board)
            self._unsent = []
            await self._open(self._worker, board)

    async def decide(self, board: Board, limits: Limits) -> Direction:
        assert self._worker is not None
        return self.take(board, await self._think(self._worker, self._question(board, limits)))

    def ask(self, board: Board, limits: Callable[[], Limits]) -> Answer | None:
        if self._worker is None or not self._worker.alive:
            return None
        return self._worker.ask(self._question(board, limits()), self._pool.hang_seconds)

    def take(self, board: Board, result: Reply | WorkerLostError) -> Direction:
        reply = _checked(result)
        assert self._worker is not None and reply.move is not None
        metrics.BOT_TIME.observe(reply.seconds, self.kind.name)
        self._pool.note_move(self._id, self._worker, reply.floor_seconds)
        self._was_late = self._asked_on != board.tick
        if reply.fallback_path is not None and not self._was_late:
            self._path = deque(reply.fallback_path)
        return reply.move

    async def explain(self, board: Board) -> bytes | None:
        assert self._worker is not None
        answer = await self._worker.ask(Explain(self._id), self._pool.hang_seconds)
        return _checked(answer).reasoning

    def observe(self, board: Board, diff: Diff | None) -> None:
        if diff is None:
            self._unsent = None
        elif self._unsent is not None:
            self._unsent.append(diff)
        follow_path(self._path, board.snakes[self.seat].head)

    @property
    def planned_cell(self) -> Cell | None:
        return self._path[0] if self._path else None

    async def close(self, board: Board) -> None:
        if self._worker is not None:
            self._pool.release(self._id, self._worker)

    def _question(self, board: Board, limits: Limits) -> Think:
        assert self._worker is not None
        if (seconds := self._pool.budget(self._id, self._worker)) is not None:
            seconds = min(seconds, limits.seconds or seconds)
            limits = Limits(seconds=seconds, floor=True)
            metrics.BOT_BUDGET.observe(seconds, self.kind.name)
        news, self._unsent = board.snapshot() if self._unsent is None else self._unsent, []
        self._asked_on = board.tick
        return Think(self._id, news, limits, self._was_late)

    def _acquire(self, board: Board) -> Worker:
        return self._pool.acquire(self._id, self.kind, board.settings, self._speed)

    async def _open(self, worker: Worker, board: Board) -> None:
        request = Open(self._id, self.kind, self.seat, self.seed, board.snapshot())
        _checked(await worker.open(request, PREPARE_SECONDS, self._on_compiling))

    async def _think(self, worker: Worker, request: Think) -> Reply | WorkerLostError:
        return await worker.ask(request, self._pool.hang_seconds)


class ScriptBackend(WorkerBackend):
    """A Python file in a worker of its own. It keeps its memory through a late move."""

    # The file as it was when the game began.
    _loaded: Loaded | None = None
    # The answer to loading it, which may come after the game has ended.
    _opened: Answer | None = None
    # The answer to a move that is no longer waited for.
    _overdue: Answer | None = None

    async def prepare(self, board: Board) -> None:
        if self._overdue is not None:
            answer, self._overdue = await asyncio.shield(self._overdue), None
            if isinstance(answer, WorkerLostError):
                raise answer
        await super().prepare(board)

    def ask(self, board: Board, limits: Callable[[], Limits]) -> None:
        """A file's move has a time limit, which takes a task."""

    async def close(self, board: Board) -> None:
        worker, loaded, opened = self._worker, self._loaded, self._opened
        # One that is still busy with a move may be hung.
        idle = self._overdue is None or self._overdue.done()
        if worker and worker.alive and idle and loaded and opened and _may_stay(loaded, opened):
            self._pool.keep(self._id, worker, loaded)
            opened.add_done_callback(lambda _: self._dismiss_unless_staying(worker, loaded, opened))
        else:
            await super().close(board)

    def _dismiss_unless_staying(self, worker: Worker, loaded: Loaded, opened: Answer) -> None:
        if not _may_stay(loaded, opened):
            self._pool.dismiss(worker)

    def _acquire(self, board: Board) -> Worker:
        self._loaded = self._loaded or Loaded(self.kind, _source(self.kind))
        return self._pool.acquire_for_file(self._id, self._loaded, self._speed)

    async def _open(self, worker: Worker, board: Board) -> None:
        assert self._loaded is not None
        snapshot, source = board.snapshot(), self._loaded.source
        request = Open(self._id, self.kind, self.seat, self.seed, snapshot, source, LOAD_SECONDS)
        self._opened = worker.ask(request, LOAD_SECONDS + 2 * LAST_WORDS_SECONDS)
        deadline, too_slow = monotonic() + LOAD_SECONDS, slow_load(LOAD_SECONDS)
        try:
            _checked(await asyncio.shield(self._opened))
        except WorkerLostError as loss:
            # On a busy machine, it is ended before it can say so itself.
            unsaid = monotonic() > deadline and too_slow not in str(loss)
            # Loading it again would end the same way.
            raise BotError(too_slow if unsaid else str(loss)) from None

    async def _think(self, worker: Worker, request: Think) -> Reply | WorkerLostError:
        request.patience = (request.limits.seconds or 0) + GRACE_SECONDS
        self._overdue = worker.ask(request, request.patience + LAST_WORDS_SECONDS)
        answer, self._overdue = await asyncio.shield(self._overdue), None
        return answer


def _checked(answer: Reply | WorkerLostError) -> Reply:
    if isinstance(answer, WorkerLostError):
        raise answer
    if answer.fault is not None:
        raise BotError(answer.fault)
    return answer


def _may_stay(loaded: Loaded, opened: Answer) -> bool:
    """Until it has loaded, its text is all there is to go by. Another referee does not wait for
    that, and its games may all be shorter than the loading."""
    if not opened.done():
        return b"KEEP_LOADED" in loaded.source
    answer = opened.result()
    return isinstance(answer, Reply) and answer.stays_loaded


def _source(kind: BotKind) -> bytes:
    path = Path(os.fsdecode(kind.file or b""))
    try:
        return path.read_bytes() if kind.source is None else kind.source
    except OSError as error:
        raise BotError(f"Cannot read {path.name}: {error.strerror}.") from None
