"""Before any game is played: does each file load, and does each URL answer?"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from tailchase_server.arena.tournament.entrants import Entrant, Problem
from tailchase_server.bots.faults import BotError
from tailchase_server.controllers.factory import probe
from tailchase_server.controllers.worker import ScriptBackend
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.names import printable


async def roll_call(
    entrants: Sequence[Entrant], settings: GameSettings, jobs: int
) -> list[Entrant]:
    """The same entrants, with a problem for each that cannot start a game."""
    # Loading is timed, so files take turns as their games will.
    cores = asyncio.Semaphore(jobs)

    async def call(entrant: Entrant) -> Entrant:
        if (kind := entrant.kind) is None or not kind.external:
            return entrant
        try:
            if kind.url is not None:
                await probe(kind)
            else:
                async with cores:
                    pool = WorkerPool()
                    try:
                        backend = ScriptBackend(kind, 0, 0, pool, None)
                        await backend.prepare(Game(settings, 2, 0).board)
                    finally:
                        await pool.close()
        except BotError as error:
            lines = (printable(line.expandtabs()) for line in str(error).rstrip().split("\n"))
            problem = Problem("absent" if kind.url else "broken", "\n".join(lines))
            return replace(entrant, problem=problem)
        return entrant

    async with asyncio.TaskGroup() as group:
        calls = [group.create_task(call(entrant)) for entrant in entrants]
    return [task.result() for task in calls]
