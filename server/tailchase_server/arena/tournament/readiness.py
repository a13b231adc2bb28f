"""Before any game is played: does each file load, and does each URL answer?"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from tailchase_server.arena.tournament.entrants import Entrant, Problem
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.faults import BotError
from tailchase_server.controllers.factory import probe
from tailchase_server.controllers.worker import ScriptBackend
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.names import printable


async def check_entrants(
    entrants: Sequence[Entrant], settings: GameSettings, jobs: int, *, load_files: bool
) -> list[Entrant]:
    """The same entrants, with a problem for each that cannot start a game."""
    # Loading is timed, so files take turns as their games will.
    cores = asyncio.Semaphore(jobs)

    async def check(entrant: Entrant) -> Entrant:
        if (kind := entrant.kind) is None:
            return entrant
        try:
            if kind.file is not None and load_files:
                async with cores:
                    await _load(kind, settings)
            await probe(kind)
        except BotError as error:
            lines = (printable(line.expandtabs()) for line in str(error).rstrip().split("\n"))
            problem = Problem("absent" if kind.url else "broken", "\n".join(lines))
            return replace(entrant, problem=problem)
        return entrant

    return await asyncio.gather(*map(check, entrants))


async def _load(kind: BotKind, settings: GameSettings) -> None:
    pool = WorkerPool()
    try:
        await ScriptBackend(kind, 0, 0, pool, None).prepare(Game(settings, 2, 0).board)
    finally:
        await pool.close()
