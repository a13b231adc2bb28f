"""Where a bot thinks. A backend only carries questions and answers: `bot` deals with failure."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from tailchase_server.bots.base import Bot, Decision, Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.explaining import reasoning_frame
from tailchase_server.bots.faults import BotError, describe
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Cell, Direction

Answer = TypeVar("Answer")


class Backend(ABC):
    """The way to one bot in one seat. Its coroutines raise only BotError and WorkerLostError."""

    def __init__(self, kind: BotKind, seat: int, seed: int) -> None:
        self.kind, self.seat, self.seed = kind, seat, seed

    @abstractmethod
    async def prepare(self, board: Board) -> None:
        """Return once the bot can be asked. It is called before every move."""

    @abstractmethod
    async def decide(self, board: Board, limits: Limits) -> Direction:
        """It is cancelled if an external bot's time runs out."""

    def ask(self, board: Board, limits: Callable[[], Limits]) -> asyncio.Future[Any] | None:
        """Do `prepare` and start `decide`, if that is possible without a task. Once the future is
        done, `take` must be given its result."""
        return None

    def take(self, board: Board, result: Any) -> Direction:
        """Finish what `ask` began. It raises as `decide` does."""
        raise NotImplementedError

    @abstractmethod
    async def explain(self, board: Board) -> bytes | None:
        """The `reasoning` frame for the last decision, which was made on this board."""

    def observe(self, board: Board, diff: Diff | None) -> None:  # noqa: B027
        """The board has changed by this diff or, with None, in some way that is not known."""

    @property
    def planned_cell(self) -> Cell | None:
        """Where the bot meant to go next, when it was last heard from."""
        return None

    async def close(self, board: Board) -> None:  # noqa: B027
        """The game is over or abandoned."""


class InlineBackend(Backend):
    """A built-in bot on the caller's own thread. That is fastest, but blocks the event loop."""

    _bot: Bot | None = None
    _decision: Decision
    _seconds: float

    async def prepare(self, board: Board) -> None:
        if self._bot is None:
            self._bot = await self._run(lambda: self.kind.create(board, self.seat, self.seed))

    async def decide(self, board: Board, limits: Limits) -> Direction:
        bot, began = self._bot, time.perf_counter()
        assert bot is not None
        self._decision = await self._run(lambda: bot.decide(board, limits))
        self._seconds = time.perf_counter() - began
        return self._decision.move

    async def explain(self, board: Board) -> bytes:
        bot = self._bot
        assert bot is not None
        insight = await self._run(lambda: bot.explain(board))
        return reasoning_frame(self._decision, self.seat, board.tick, self._seconds, insight)

    async def _run(self, work: Callable[[], Answer]) -> Answer:
        return _attempt(work)


class ThreadBackend(InlineBackend):
    """A built-in bot on a thread of its own. Its boards must be replaced, and never changed."""

    def __init__(self, kind: BotKind, seat: int, seed: int) -> None:
        super().__init__(kind, seat, seed)
        self._thread = ThreadPoolExecutor(1)

    async def close(self, board: Board) -> None:
        self._thread.shutdown(wait=False)

    async def _run(self, work: Callable[[], Answer]) -> Answer:
        return await asyncio.wrap_future(self._thread.submit(_attempt, work))


def _attempt(work: Callable[[], Answer]) -> Answer:
    try:
        return work()
    except Exception as error:
        raise BotError(describe(error)) from None
