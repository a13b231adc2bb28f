"""A game waiting to be played, with the files it should leave."""

import os
from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from pathlib import Path

from msgspec import Struct

from tailchase_server.arena.game import Watcher, play_with
from tailchase_server.arena.record import Recorder
from tailchase_server.arena.results import GameResult
from tailchase_server.arena.trace import Tracer
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.formats.replay import ReplayWriter
from tailchase_shared.game.settings import GameSettings


class Fixture(Struct, frozen=True):
    """All that a child process needs to play one game of a batch."""

    # Its place in the batch, from 0.
    number: int
    settings: GameSettings
    bots: tuple[BotKind, ...]
    seed: int
    limits: Limits
    # A built-in bot that takes this long over a move has hung.
    hang_seconds: float
    # Paths, as bytes because they may be no text.
    trace: bytes | None = None
    replay: bytes | None = None
    explain: bool = False
    # Each built-in bot thinks in a worker, as in a room. That is slower, and survives a crash.
    isolated: bool = False

    async def play(self, factory: BotFactory, *watchers: Watcher) -> GameResult:
        async with AsyncExitStack() as stack:
            watchers += stack.enter_context(self._writers())
            if self.isolated:
                pool = WorkerPool(len(self.bots), hang_seconds=self.hang_seconds)
                factory = await stack.enter_async_context(BotFactory(pool))
            return await play_with(
                factory,
                self.settings,
                self.bots,
                self.seed,
                self.limits,
                watchers=watchers,
                explain=self.explain,
            )

    @contextmanager
    def _writers(self) -> Iterator[tuple[Watcher, ...]]:
        with ExitStack() as files:
            writers: list[Watcher] = []
            if self.trace is not None:
                trace = files.enter_context(Path(os.fsdecode(self.trace)).open("wb"))
                writers.append(Tracer(trace, self.number))
            if self.replay is not None:
                replay = files.enter_context(ReplayWriter.create(Path(os.fsdecode(self.replay))))
                writers.append(Recorder(replay, [bot.name for bot in self.bots], self.seed))
            yield tuple(writers)


class Compiling(Struct, frozen=True, tag=True):
    """A fixture waits for a bot to compile. Its answer is still to come."""

    percent: int


class Failure(Struct, frozen=True, tag=True):
    """Why a fixture could not be played."""

    message: str
