"""One headless game."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, closing
from typing import Protocol, cast

from tailchase_server.arena.results import GameResult, game_result
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.controllers.backend import InlineBackend
from tailchase_server.controllers.bot import BotController
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.controllers.lineup import Lineup
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.codec import decode_from_server
from tailchase_shared.protocol.messages import Reasoning
from tailchase_shared.protocol.reasoning import Explanation

OWN_BUDGET = Limits()


class Watcher(Protocol):
    """Follows a game as it is played."""

    def start(self, board: Board) -> None:
        """The bots are ready, and no tick has been played."""

    def tick(self, board: Board, diff: Diff, explanations: Sequence[Explanation]) -> None:
        """`board` already has the diff applied. The explanations are for the board before it."""


def play_game(
    settings: GameSettings,
    kinds: Sequence[BotKind],
    seed: int,
    limits: Limits = OWN_BUDGET,
    *,
    explain: bool = False,
) -> GameResult:
    """Play one game to the end. Built-in bots think in this process."""

    async def play() -> GameResult:
        async with BotFactory(WorkerPool(), InlineBackend) as factory:
            return await play_with(factory, settings, kinds, seed, limits, explain=explain)

    return asyncio.run(play())


async def play_with(
    factory: BotFactory,
    settings: GameSettings,
    kinds: Sequence[BotKind],
    seed: int,
    limits: Limits = OWN_BUDGET,
    *,
    watchers: Sequence[Watcher] = (),
    explain: bool = False,
) -> GameResult:
    """Play one of several games that share a factory, and so its workers."""
    game, lineup = Game(settings, len(kinds), seed), Lineup(_names(kinds))
    with ExitStack() as stack:
        bots = [
            stack.enter_context(closing(_seat(factory, game, lineup, seat, kind, limits)))
            for seat, kind in enumerate(kinds)
        ]
        result = await _play(game, bots, watchers, explain)
    await factory.released()
    return result


def _names(kinds: Sequence[BotKind]) -> list[str]:
    """A name that comes again is numbered, as in a room."""
    names = [kind.name for kind in kinds]
    earlier = (names[:seat].count(name) for seat, name in enumerate(names))
    return [f"{name} {n + 1}" if n else name for name, n in zip(names, earlier, strict=True)]


def _seat(
    factory: BotFactory, game: Game, lineup: Lineup, seat: int, kind: BotKind, limits: Limits
) -> BotController:
    # A file or URL has its own timeout, which the time given to searching bots must not cut.
    own = OWN_BUDGET if kind.external else limits
    return factory.create(kind, game.board, seat, game.bot_seed(seat), lambda: own, lineup=lineup)


async def _play(
    game: Game, bots: list[BotController], watchers: Sequence[Watcher], explain: bool
) -> GameResult:
    board = game.board
    await _each(bots, BotController.prepare)
    for watcher in watchers:
        watcher.start(board)
    while True:
        living = [bots[seat] for seat in board.living()]
        await _each(living, BotController.think)
        explanations = await _explanations(living) if explain else ()
        diff = game.advance([bot.move() if bot in living else None for bot in bots])
        for bot in living:
            bot.observe(diff)
        for watcher in watchers:
            watcher.tick(board, diff, explanations)
        if board.outcome is not None:
            return game_result(board, diff, game.seed, [bot.effort for bot in bots])


async def _each(bots: list[BotController], do: Callable[[BotController], Awaitable[None]]) -> None:
    """External bots are asked together. The rest then have this core in turn."""
    if external := [bot for bot in bots if bot.kind.external]:
        await asyncio.gather(*map(do, external))
    for bot in bots:
        if bot not in external:
            await do(bot)


async def _explanations(bots: list[BotController]) -> list[Explanation]:
    frames = [await bot.explain() for bot in bots]
    return [cast(Reasoning, decode_from_server(frame)).explanation for frame in frames if frame]
