"""Keeping the connected bots in games."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import ExitStack, closing, suppress
from random import Random
from typing import Any, NamedTuple

from tailchase_server import metrics
from tailchase_server.controllers.bot import BotController
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.controllers.lineup import Lineup
from tailchase_server.ladder.game import Result, never_started, play_game
from tailchase_server.ladder.marks import Marks
from tailchase_server.ladder.pairing import Candidate, next_pair
from tailchase_server.ladder.share import LoopShare
from tailchase_server.ladder.table import Competitor, Performance, Table
from tailchase_server.ladder.terms import Terms
from tailchase_server.play.connected_bots import ConnectedBot, ConnectedBots
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import MAX_SEED
from tailchase_shared.protocol.names import name_key

log = logging.getLogger(__name__)

# How soon a bot is paired once it has rested or waited long enough.
_LOOK_AGAIN_SECONDS = 0.1

ResultHandler = Callable[[Sequence[Performance], Result], None]


class _Player(NamedTuple):
    competitor: Competitor
    # None for a mark.
    bot: ConnectedBot | None = None


class Scheduler:
    """Plays pairs of games, on one seed with the seats swapped, for as long as it is `run`.

    Cancelling that calls off the games in progress, which then count for nobody.
    """

    def __init__(
        self,
        terms: Terms,
        table: Table,
        marks: Marks,
        bots: ConnectedBots,
        factory: BotFactory,
        *,
        may_start: Callable[[], bool],
        on_result: ResultHandler,
    ) -> None:
        self._terms, self._table, self._marks, self._bots = terms, table, marks, bots
        self._factory, self._may_start, self._on_result = factory, may_start, on_result
        self._share, self._luck = LoopShare(terms.share), Random()
        # By the key of the name under which each connects.
        self._entered: dict[str, Competitor] = {}
        self._candidates: dict[ConnectedBot, Candidate] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()

    @property
    def connected(self) -> set[Competitor]:
        logins = (name_key(bot.login) for bot in self._bots)
        return {*self._marks.kinds, *filter(None, map(self._entered.get, logins))}

    def admit(self, login: str, competitor: Competitor) -> None:
        """From now on, the bot that connects under this name plays as this competitor."""
        self._entered[name_key(login)] = competitor
        self.wake()

    def wake(self) -> None:
        """A bot may have become free."""
        self._changed.set()

    async def run(self) -> None:
        try:
            while True:
                self._changed.clear()
                waiting = self._start_pairs()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LOOK_AGAIN_SECONDS if waiting else None):
                        await self._changed.wait()
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start_pairs(self) -> bool:
        """Returns whether a free bot is left waiting."""
        self._refresh_candidates()
        connected, table = self._candidates.values(), self._table
        free = {one: bot for bot, one in self._candidates.items() if self._may_play(bot, one)}
        if free:
            best = max(table.skill(one.competitor.version).rating for one in free)
            for mark in self._marks.newly_wanted(best):
                self._spawn(self._marks.prepare(mark))
        now = time.monotonic()
        while self._may_start() and (
            pair := next_pair(table, free, connected, self._marks.ready, now, self._luck)
        ):
            self._start_pair(
                [
                    _Player(one.competitor, free.pop(one))
                    if isinstance(one, Candidate)
                    else _Player(one)
                    for one in pair
                ]
            )
        return bool(free)

    def _refresh_candidates(self) -> None:
        known, self._candidates = self._candidates, {}
        for bot in self._bots:
            if (competitor := self._entered.get(name_key(bot.login))) is not None:
                self._candidates[bot] = known.get(bot) or Candidate(competitor)

    def _may_play(self, bot: ConnectedBot, candidate: Candidate) -> bool:
        # The labels differ for a moment while a new version is being entered.
        return bot.available and bot.version == candidate.competitor.version.label

    def _start_pair(self, players: list[_Player]) -> None:
        self._luck.shuffle(players)
        candidates = [self._candidates[bot] if bot else None for _, bot in players]
        held = ExitStack()
        for _, bot in players:
            if bot is not None:
                held.enter_context(bot.reserve())
        # Not in the task itself, which may be cancelled before it starts.
        self._spawn(self._play_pair(players, candidates)).add_done_callback(lambda _: held.close())

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception() is not None:
            log.error("A ladder game failed.", exc_info=task.exception())
        self.wake()

    async def _play_pair(self, players: list[_Player], candidates: list[Candidate | None]) -> None:
        # No bot may be able to guess it, since it decides the food.
        seed, began = secrets.randbelow(MAX_SEED), time.monotonic()
        try:
            if await self._play(players, candidates, seed) and _may_go_on(players, candidates):
                await self._play(players[::-1], candidates[::-1], seed)
        finally:
            for candidate in filter(None, candidates):
                candidate.note_pair(began, time.monotonic())
        for competitor, bot in players:
            if bot is not None and competitor.version.games:
                skill = self._table.skill(competitor.version)
                bot.notify(f"Rating: {skill.rating:.0f} ± {skill.margin}.")

    async def _play(
        self, players: list[_Player], candidates: list[Candidate | None], seed: int
    ) -> bool:
        """Returns whether the game counted."""
        # After an order, every bot starts a game at once.
        await self._share.turn()
        if not all(bot is None or _is_as_entered(bot, one) for one, bot in players):
            return False
        game, versions = Game(self._terms.settings, 2, seed), [one.version for one, _ in players]
        lineup = Lineup([one.name for one, _ in players])
        with ExitStack() as stack:
            bots = [
                stack.enter_context(closing(self._seat(player, seat, game, lineup)))
                for seat, player in enumerate(players)
            ]
            result = await play_game(game, bots, lineup.names, self._share)
        fate = "void" if result is None else "forfeited" if result.forfeited else "played"
        metrics.LADDER_GAMES.labels(fate).inc()
        if result is None:
            # Or a bot could take its time over declining one rival after another.
            for candidate, bot in zip(candidates, bots, strict=True):
                if candidate is not None and never_started(bot):
                    candidate.forget_pace()
            return False
        sides = []
        for seat, ((competitor, _), version) in enumerate(zip(players, versions, strict=True)):
            failed = result.failed_moves[seat]
            sides.append(Performance(competitor, version, result.points(seat), failed))
            if (candidate := candidates[seat]) is not None:
                candidate.note_pace(version, result.paces[seat])
        self._on_result(sides, result)
        return True

    def _seat(self, player: _Player, seat: int, game: Game, lineup: Lineup) -> BotController:
        if player.bot is None:
            return self._marks.seat(player.competitor, game, seat)
        return self._factory.connect(
            player.bot.link,
            player.competitor.name,
            game.board,
            seat,
            timeout_ms=self._terms.timeout_ms,
            lineup=lineup,
            ranked=True,
        )


def _is_as_entered(bot: ConnectedBot, competitor: Competitor) -> bool:
    return bot.entered and bot.version == competitor.version.label


def _may_go_on(players: Sequence[_Player], candidates: Sequence[Candidate | None]) -> bool:
    """Not if a person waits to play one of them, or one has turned out too slow for the other."""
    if any(bot is not None and bot.challenged for _, bot in players):
        return False
    first, second = candidates
    return first is None or second is None or first.keeps_up_with(second)
