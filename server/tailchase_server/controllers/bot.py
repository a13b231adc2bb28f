"""A bot in a seat, and the one policy for when it fails."""

import asyncio
import logging
import math
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

from msgspec import Struct, field

from tailchase_server import metrics
from tailchase_server.bots.base import Decision, Limits
from tailchase_server.bots.explaining import reasoning_frame
from tailchase_server.bots.faults import BotError, keep_if_new, one_line
from tailchase_server.bots.safety import safe_move, survivable_moves
from tailchase_server.controllers.backend import Backend
from tailchase_server.controllers.base import Controller
from tailchase_server.workers.worker import WorkerLostError
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.names import printable

log = logging.getLogger(__name__)

# A bot that takes down this many processes in one game is given up.
MAX_LOSSES = 3
LATE = "Its move came too late."
_FAULTS_KEPT = 4

# Told of every failed move: its fault, and whether that is the first of its kind.
FaultHandler = Callable[[str, bool], None]


class Effort(Struct):
    """One bot's thinking over one game."""

    moves: int = 0
    seconds: float = 0.0
    slowest: float = 0.0
    failed_moves: int = 0
    # The first fault of each kind, up to a few.
    faults: list[str] = field(default_factory=list)


class BotController(Controller):
    """Asks a bot for its moves, and plays for it when it is late or fails.

    - A late or failed move costs only that move. A bot that is `helped` then follows its last
      plan, or moves safely. Any other goes straight.
    - A bot whose process hangs or ends is started again, and given up after `MAX_LOSSES`.
    - A bot that cannot be created is given up at once.
    """

    def __init__(
        self,
        backend: Backend,
        board: Board,
        limits: Callable[[], Limits],
        on_fault: FaultHandler,
        on_close: Callable[[Backend, Board], None],
        *,
        helped: bool,
    ) -> None:
        """`limits` is asked just before each move."""
        self._backend, self._board, self._limits, self._on_close = backend, board, limits, on_close
        self.kind, self._seat = backend.kind, backend.seat
        self.effort = Effort()
        self._helped, self._on_fault = helped, on_fault
        self._job: asyncio.Future[Any] | None = None
        self._thinking = False
        # How many times the board has changed, and what the bot made of it as it is now.
        self._changes = 0
        self._answer: Direction | BotError | None = None
        self._seconds = 0.0
        self._losses = 0
        self._closed = False
        self._given_up: BotError | None = None

    @property
    def given_up(self) -> str | None:
        """Why the bot is asked no more in this game, if it is not."""
        return None if self._given_up is None else str(self._given_up).rstrip()

    async def prepare(self) -> None:
        while not await self._prepared() and self._given_up is None:
            pass

    async def think(self) -> None:
        # It goes round again if the answer was for an earlier board, or the worker was lost.
        while self._answer is None and self._to_move:
            if await self._prepared() and self._to_move:
                await self._ask()

    def think_ahead(
        self, on_explained: Callable[[bytes], None] | None = None
    ) -> asyncio.Future[Any] | None:
        if self._closed or self._thinking:
            return self._job
        self._thinking = True
        usual = on_explained is None and self._answer is None and self._to_move
        # A task for each move would double what a bot costs the server's loop.
        if usual and (asked := self._backend.ask(self._board, self._limits)) is not None:
            self._job = asked
            asked.add_done_callback(partial(self._take_answer, self._changes, perf_counter()))
        else:
            self._job = asyncio.create_task(self._think_and_explain(on_explained))
        return self._job

    def move(self) -> Direction:
        effort = self.effort
        effort.moves += 1
        effort.seconds += self._seconds
        effort.slowest = max(effort.slowest, self._seconds)
        if isinstance(self._answer, Direction):
            return self._answer
        fault = self._fault()
        effort.failed_moves += 1
        metrics.BOT_FAULTS.labels(self.kind.label).inc()
        self._on_fault(fault, keep_if_new(effort.faults, fault, _FAULTS_KEPT))
        return self._fallback()

    async def explain(self) -> bytes | None:
        if isinstance(self._answer, Direction):
            try:
                return await self._backend.explain(self._board)
            except (BotError, WorkerLostError) as error:
                if keep_if_new(self.effort.faults, str(error), _FAULTS_KEPT):
                    log.warning("%s could not explain a move: %s", self.kind.name, error)
                return None
        if self._answer is None and self._given_up is None:
            return None
        gist = self._fault().rpartition("\n")[2]
        decision = Decision(self._fallback(), one_line(f"Failed: {gist}"))
        return reasoning_frame(decision, self._seat, self._board.tick, self._seconds)

    def observe(self, diff: Diff | None) -> None:
        self._changes += 1
        self._answer, self._seconds = None, 0.0
        if self._to_move:
            self._backend.observe(self._board, diff)

    def replace_board(self, board: Board) -> None:
        """For a game that another referee runs, which sends whole boards."""
        self._board = board
        self.observe(None)

    def close(self) -> None:
        self._closed = True
        if self._job is not None:
            self._job.cancel()
        self._on_close(self._backend, self._board)

    @property
    def _to_move(self) -> bool:
        board = self._board
        return self._given_up is None and board.outcome is None and board.snakes[self._seat].alive

    async def _prepared(self) -> bool:
        try:
            await self._backend.prepare(self._board)
        except BotError as error:
            self._given_up = error
        except WorkerLostError as loss:
            self._count_loss(loss)
        else:
            return True
        return False

    async def _think_and_explain(self, on_explained: Callable[[bytes], None] | None) -> None:
        try:
            await self.think()
            if on_explained is not None and (reasoning := await self.explain()) is not None:
                on_explained(reasoning)
            # The board may have moved on while it was explaining.
            await self.think()
        finally:
            self._thinking = False

    def _take_answer(self, changes: int, began: float, asked: asyncio.Future[Any]) -> None:
        self._thinking = False
        if self._closed:
            return
        try:
            self._note(self._backend.take(self._board, asked.result()), changes, began)
        except (BotError, WorkerLostError) as error:
            self._note(error, changes, began)
        if self._answer is None and self._to_move:
            self.think_ahead()

    async def _ask(self) -> None:
        changes, began = self._changes, perf_counter()
        try:
            self._note(await self._decide(), changes, began)
        except (BotError, WorkerLostError) as error:
            self._note(error, changes, began)

    def _note(
        self, result: Direction | BotError | WorkerLostError, changes: int, began: float
    ) -> None:
        """Keep the answer to a question that was asked at `began`, unless the board has changed."""
        answer: Direction | BotError | None
        if isinstance(result, WorkerLostError):
            self._count_loss(result)
            # A built-in bot's move does not depend on its process, so another is asked for it.
            answer = self._given_up or (BotError(str(result)) if self.kind.external else None)
        else:
            answer = result
        if changes == self._changes:
            self._answer, self._seconds = answer, perf_counter() - began

    async def _decide(self) -> Direction:
        limits, timeout_ms = self._limits(), self.kind.timeout_ms
        if timeout_ms is None:
            return await self._backend.decide(self._board, limits)
        seconds = min(timeout_ms / 1000, limits.seconds or math.inf)
        try:
            async with asyncio.timeout(seconds):
                return await self._backend.decide(self._board, Limits(seconds=seconds))
        except TimeoutError:
            raise BotError(f"No move within {seconds * 1000:.0f} ms.") from None

    def _count_loss(self, loss: WorkerLostError) -> None:
        self._losses += loss.to_blame
        if self._losses == MAX_LOSSES:
            verdict = f"It hung or exited {MAX_LOSSES} times, and was given up for this game."
            self._given_up = BotError(f"{loss}\n{verdict}")

    def _fault(self) -> str:
        error = self._answer or self._given_up
        lines = (LATE if error is None else str(error)).rstrip().split("\n")
        return "\n".join(printable(line.expandtabs()) for line in lines)

    def _fallback(self) -> Direction:
        board, planned = self._board, self._backend.planned_cell
        if not self._helped:
            # Battlesnake's referee counts the move before the first as up.
            first_of_a_url = self.kind.url is not None and board.tick == 0
            return Direction.UP if first_of_a_url else board.snakes[self._seat].heading
        for move, cell in survivable_moves(board, self._seat) if planned is not None else ():
            if cell == planned:
                return move
        return safe_move(board, self._seat)
