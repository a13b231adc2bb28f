"""Asking one bot for moves, as a game would."""

from contextlib import asynccontextmanager, closing
from typing import NamedTuple

from tailchase_server.bots.base import Limits
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.protocol.codec import decode_from_server


class Played(NamedTuple):
    move: object
    reason: str
    path: tuple
    fault: str | None


class Asker:
    def __init__(self, factory, kind, board, seed):
        self._limits, self._fault = Limits(), None
        self.controller = factory.create(
            kind, board, 0, seed, lambda: self._limits, on_fault=self._note
        )

    def _note(self, fault, new):
        self._fault = fault

    async def ask(self, board, limits=None):
        self._limits, self._fault = limits or Limits(), None
        self.controller.replace_board(board)
        await self.controller.think()
        shown = decode_from_server(await self.controller.explain()).explanation
        return Played(self.controller.move(), shown.reason, shown.path, self._fault)


@asynccontextmanager
async def seated(kind, board, seed=0):
    async with BotFactory(WorkerPool()) as factory:
        asker = Asker(factory, kind, board, seed)
        with closing(asker.controller):
            await asker.controller.prepare()
            yield asker
