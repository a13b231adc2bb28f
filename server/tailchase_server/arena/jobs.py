"""Playing many games at once, each job in a child process.

Built-in bots think in that process, where one that hangs or crashes takes the game with it. The
game is then played again with its bots isolated in workers, where the failure policy of a room
deals with that bot.
"""

import asyncio
import os
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from tailchase_server.arena.fixture import Compiling, Failure, Fixture
from tailchase_server.arena.results import GameResult
from tailchase_server.search.progress import report
from tailchase_shared.errors import TailchaseError
from tailchase_shared.process import Child

HANG_SECONDS = 30
# How long a process that is told to stop has to release its bots.
_GRACE_SECONDS = 2.0

_News = GameResult | Failure | Compiling


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


async def play_all(
    fixtures: Iterator[Fixture], jobs: int, keep: Callable[[Fixture, GameResult], None]
) -> None:
    """Hand each game to `keep` as it finishes, in any order. The first error ends every job."""

    async def run_job() -> None:
        process = _GameProcess()
        try:
            for fixture in fixtures:
                keep(fixture, await process.play(fixture))
        finally:
            await process.stop()

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(jobs):
                group.create_task(run_job())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


class _GameProcess:
    """Plays one game at a time, and starts afresh whenever its process has ended."""

    def __init__(self) -> None:
        self._child: Child[_News] | None = None

    async def play(self, fixture: Fixture) -> GameResult:
        """Raises TailchaseError."""
        if self._child is None:
            self._child = await Child.start("tailchase_server.arena.job", _News)
        self._child.send(fixture)
        try:
            while isinstance(answer := await self._child.receive(), Compiling):
                report(answer.percent)
        except EOFError:
            await self.stop()
            if not fixture.isolated:
                return await self.play(replace(fixture, isolated=True))
            answer = Failure(f"The process playing seed {fixture.seed} ended unexpectedly.")
        if isinstance(answer, Failure):
            raise TailchaseError(answer.message)
        return answer

    async def stop(self) -> None:
        if (child := self._child) is not None:
            self._child = None
            await child.stop(_GRACE_SECONDS)
