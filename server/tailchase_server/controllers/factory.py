"""From a kind of bot to its controller."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from typing import Self

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind, connected_kind
from tailchase_server.controllers.backend import Backend
from tailchase_server.controllers.bot import BotController, FaultHandler
from tailchase_server.controllers.bot_link import BotLink
from tailchase_server.controllers.connected import ConnectedController
from tailchase_server.controllers.lineup import Lineup
from tailchase_server.controllers.worker import ScriptBackend, WorkerBackend
from tailchase_server.search.progress import ProgressHandler, report
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.game.board import Board

# How long URL bots get to hear that their games are over.
_FAREWELL_SECONDS = 3.0


class BotFactory:
    """Makes controllers inside `async with`. Leaving it waits until every bot has been released."""

    def __init__(self, pool: WorkerPool, in_process: type[Backend] | None = None) -> None:
        """Built-in bots think in the pool's workers, unless an `in_process` backend is given."""
        self.pool, self._in_process = pool, in_process
        self._closing: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        try:
            await self.released()
        finally:
            await self.pool.close()

    async def released(self) -> None:
        """Wait until the bots whose controllers are closed have been released."""
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*self._closing), _FAREWELL_SECONDS)

    def create(
        self,
        kind: BotKind,
        board: Board,
        seat: int,
        seed: int,
        limits: Callable[[], Limits] = Limits,
        *,
        lineup: Lineup | None = None,
        speed: int | None = None,
        helped: bool = False,
        on_fault: FaultHandler = lambda fault, new: None,
        on_compiling: ProgressHandler = report,
    ) -> BotController:
        """`speed` is its room's, if people play there. A built-in bot is always `helped`."""
        backend: Backend
        if kind.url is not None:
            from tailchase_server.controllers.http import HttpBackend

            backend = HttpBackend(kind, seat, seed, lineup or Lineup())
        elif kind.file is not None:
            backend = ScriptBackend(kind, seat, seed, self.pool, speed)
        elif self._in_process is not None:
            backend = self._in_process(kind, seat, seed)
        else:
            backend = WorkerBackend(kind, seat, seed, self.pool, speed, on_compiling)
        helped = helped or not kind.external
        return BotController(backend, board, limits, on_fault, self._close, helped=helped)

    def connect(
        self,
        link: BotLink,
        name: str,
        board: Board,
        seat: int,
        *,
        timeout_ms: int,
        lineup: Lineup,
        ranked: bool,
    ) -> ConnectedController:
        """For a bot that has dialled in, and has been reserved for this game."""
        kind = connected_kind(name, timeout_ms)
        return ConnectedController(link, kind, board, seat, lineup.names, ranked=ranked)

    def _close(self, backend: Backend, board: Board) -> None:
        task = asyncio.create_task(backend.close(board))
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)


def preload(kinds: Iterable[BotKind]) -> None:
    """Import now what these bots need, so that it holds up no tick later."""
    if any(kind.url for kind in kinds):
        import_module("tailchase_server.controllers.http")


async def probe(kind: BotKind) -> BotKind:
    """The same bot, unless it is a URL at which nothing answers: that raises TailchaseError."""
    if kind.url is not None:
        from tailchase_server.controllers.http_client import HttpClient

        await (await HttpClient.connect(kind.url)).close()
    return kind
