"""The process that plays a batch's games, one after another."""

import asyncio
import logging
import threading
import time
from collections.abc import Sequence
from queue import SimpleQueue

from tailchase_server.arena.fixture import Compiling, Failure, Fixture
from tailchase_server.arena.results import GameResult
from tailchase_server.controllers.backend import InlineBackend
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.controllers.worker import PREPARE_SECONDS
from tailchase_server.search.progress import reported_to
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.process import Parent
from tailchase_shared.protocol.reasoning import Explanation

# Setting the watchdog costs more than a fast bot's move, so it is done no more often than this.
_WATCHDOG_GAP_SECONDS = 0.1


class Watchdog:
    """Ends the process if a tick takes too long, and the game once the arena has stopped."""

    def __init__(self, parent: Parent, fixture: Fixture, stopped: threading.Event) -> None:
        self._parent, self._stopped, self._set_at = parent, stopped, 0.0
        # Time that bots were given is not a hang. Isolated bots are watched by their pool.
        thinking = fixture.limits.seconds or 0
        given = sum((bot.timeout_ms or 0) / 1000 or thinking for bot in fixture.bots)
        seconds = fixture.hang_seconds + given + _WATCHDOG_GAP_SECONDS
        self._seconds = None if fixture.isolated else seconds
        parent.exit_after(None if fixture.isolated else PREPARE_SECONDS)

    def start(self, board: Board) -> None:
        self._parent.exit_after(self._seconds)

    def tick(self, board: Board, diff: Diff, explanations: Sequence[Explanation]) -> None:
        if self._stopped.is_set():
            raise TailchaseError("The arena has stopped.")
        if (now := time.monotonic()) > self._set_at + _WATCHDOG_GAP_SECONDS:
            self._set_at = now
            self._parent.exit_after(self._seconds)


async def _play(fixture: Fixture, factory: BotFactory, watchdog: Watchdog) -> GameResult | Failure:
    try:
        return await fixture.play(factory, watchdog)
    except TailchaseError as error:
        return Failure(str(error))
    except OSError as error:
        return Failure(f"Cannot write the game with seed {fixture.seed}: {error.strerror}.")


def main() -> None:
    # A lost worker is reported as its bot's fault.
    logging.disable(logging.WARNING)
    parent, stopped = Parent(), threading.Event()
    fixtures: SimpleQueue[Fixture | None] = SimpleQueue()

    def listen() -> None:
        for fixture in parent.messages(Fixture):
            fixtures.put(fixture)
        stopped.set()
        fixtures.put(None)

    async def play_all() -> None:
        # One factory for all the games, so that a file can stay loaded between them.
        async with BotFactory(WorkerPool(), InlineBackend) as factory:
            while (fixture := await asyncio.to_thread(fixtures.get)) is not None:
                with reported_to(lambda percent: parent.send(Compiling(percent))):
                    answer = await _play(fixture, factory, Watchdog(parent, fixture, stopped))
                parent.exit_after(None)
                parent.send(answer)

    threading.Thread(target=listen, daemon=True).start()
    asyncio.run(play_all())


if __name__ == "__main__":
    main()
