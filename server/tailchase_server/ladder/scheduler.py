"""Keeping the connected bots in games."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import compress
from random import Random
from typing import Any

from tailchase_server import metrics
from tailchase_server.controllers.bot import BotController
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.controllers.lineup import Lineup
from tailchase_server.ladder.game import Result, never_started, play_game
from tailchase_server.ladder.marks import Marks
from tailchase_server.ladder.pairing import Pair, Pairing
from tailchase_server.ladder.share import LoopShare
from tailchase_server.ladder.table import Competitor, Performance, Table
from tailchase_server.ladder.terms import Terms
from tailchase_server.play.connected_bots import ConnectedBot, ConnectedBots
from tailchase_shared.game.game import Game
from tailchase_shared.protocol.names import name_key

log = logging.getLogger(__name__)

# How soon a bot is paired once it has rested or waited long enough.
_LOOK_AGAIN_SECONDS = 0.1
_CALLED_OFF = "The host has stopped or changed the ladder, so that game counts for nobody."

ResultHandler = Callable[[Sequence[Performance], Result], None]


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
        self._share, self._pairing = LoopShare(terms.share), Pairing(table, Random())
        # By the key of the name under which each connects.
        self._entered: dict[str, Competitor] = {}
        self._playing: set[Competitor] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()

    @property
    def connected(self) -> set[Competitor]:
        return {*self._marks.kinds, *self._connections()}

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

    def _connections(self) -> dict[Competitor, ConnectedBot]:
        """One each, though a bot that was renamed can connect under both its names."""
        found: dict[Competitor, ConnectedBot] = {}
        for bot in self._bots:
            one = self._entered.get(name_key(bot.login))
            if one is not None and (one not in found or not _is_as_entered(found[one], one)):
                found[one] = bot
        return found

    def _start_pairs(self) -> bool:
        """Returns whether a free bot is left waiting."""
        connected = self._connections()
        free = {
            one: bot
            for one, bot in connected.items()
            if bot.available and _is_as_entered(bot, one) and one not in self._playing
        }
        if free:
            best = max(self._table.skill(one.version).rating for one in free)
            for mark in self._marks.newly_wanted(best):
                self._spawn(self._marks.prepare(mark))
        while free and self._may_start():
            pair = self._pairing.next_pair(free, connected, self._marks.ready, time.monotonic())
            if pair is None:
                break
            self._start_pair(pair, {one: free.pop(one) for one in pair.seats if not one.mark})
        return bool(free)

    def _start_pair(self, pair: Pair, bots: Mapping[Competitor, ConnectedBot]) -> None:
        held = ExitStack()
        for competitor, bot in bots.items():
            held.enter_context(bot.reserve())
            self._playing.add(competitor)
            held.callback(self._playing.remove, competitor)
        # Not in the task itself, which may be cancelled before it starts.
        self._spawn(self._play_pair(pair, bots)).add_done_callback(lambda _: held.close())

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

    async def _play_pair(self, pair: Pair, bots: Mapping[Competitor, ConnectedBot]) -> None:
        began, games = time.monotonic(), pair.games_left
        try:
            while await self._play(pair, bots) and self._pairing.may_play(pair, time.monotonic()):
                if any(bot.challenged for bot in bots.values()):
                    break
        except asyncio.CancelledError:
            for bot in bots.values():
                bot.notify(_CALLED_OFF)
            raise
        except Exception:
            # It would only fail again.
            pair.games_left = 0
            raise
        finally:
            self._pairing.stop(pair, began, time.monotonic())
        for competitor, bot in bots.items():
            if pair.games_left < games and competitor.version.games:
                skill = self._table.skill(competitor.version)
                bot.notify(f"Rating: {skill.rating:.0f} ± {skill.margin}.")

    async def _play(self, pair: Pair, bots: Mapping[Competitor, ConnectedBot]) -> bool:
        """Play the pair's next game. Returns whether it counted."""
        # After an order, every bot starts a game at once.
        await self._share.turn()
        if pair.outdated or not all(_is_as_entered(bot, one) for one, bot in bots.items()):
            return False
        game, seats = Game(self._terms.rules.settings, 2, pair.seed), pair.seats
        versions, lineup = [one.version for one in seats], Lineup([one.name for one in seats])
        with ExitStack() as stack:
            controllers = [
                stack.enter_context(closing(self._seat(one, bots.get(one), seat, game, lineup)))
                for seat, one in enumerate(seats)
            ]
            result = await play_game(game, controllers, lineup.names, self._share)
        fate = "void" if result is None else "forfeited" if result.forfeited else "played"
        metrics.LADDER_GAMES.labels(fate).inc()
        if result is None:
            pair.declined_by = list(compress(seats, map(never_started, controllers)))
            if not pair.declined_by:
                # A mark that has failed might fail again.
                pair.games_left = 0
            return False
        sides = [
            Performance(one, versions[seat], result.points(seat), result.failed_moves[seat])
            for seat, one in enumerate(seats)
        ]
        self._pairing.note_game(pair, result, time.monotonic())
        self._on_result(sides, result)
        return True

    def _seat(
        self,
        competitor: Competitor,
        bot: ConnectedBot | None,
        seat: int,
        game: Game,
        lineup: Lineup,
    ) -> BotController:
        if bot is None:
            return self._marks.seat(competitor, game, seat)
        return self._factory.connect(
            bot.link,
            competitor.name,
            game.board,
            seat,
            timeout_ms=self._terms.rules.timeout_ms,
            lineup=lineup,
            ranked=True,
        )


def _is_as_entered(bot: ConnectedBot, competitor: Competitor) -> bool:
    """The labels differ for a moment while a new version is being entered."""
    return bot.entered and bot.version == competitor.version.label
