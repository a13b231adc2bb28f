"""A server's ladder, as its connections see it."""

import asyncio
import logging
import time
from collections.abc import Collection, Sequence
from contextlib import AsyncExitStack, suppress
from typing import NamedTuple, Self

from msgspec.structs import replace

from tailchase_server.controllers.factory import BotFactory
from tailchase_server.ladder.featured import Featured
from tailchase_server.ladder.game import Result
from tailchase_server.ladder.lease import LadderLease
from tailchase_server.ladder.marks import Marks
from tailchase_server.ladder.orders import Orders
from tailchase_server.ladder.records import UNAVAILABLE, Records
from tailchase_server.ladder.scheduler import Scheduler
from tailchase_server.ladder.table import Competitor, Performance, Table
from tailchase_server.ladder.terms import Terms
from tailchase_server.ladder.viewers import Viewers
from tailchase_server.play.client import Client
from tailchase_server.play.connected_bots import ConnectedBot, ConnectedBots
from tailchase_server.store.ladder_messages import PlayedGame, Side
from tailchase_server.store.results import LadderRefusedError, StoreError
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.protocol import ladder as m
from tailchase_shared.protocol.messages import Reason, Redirect, RefusedError

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
# How long a request waits for the season to be loaded.
_PATIENCE_SECONDS = 5.0
_MARK_LABEL = "built-in"
_MOVED = "Another server runs the ladder now."
_RELEASED = "The host has freed this name, so that someone can take it on another computer."
_RULES_KEPT = (
    "Season %d keeps the game that it began with (%s), which is not the one in the options. "
    "To change to that, run: tailchase-arena ladder new-season"
)


class _Loaded(NamedTuple):
    table: Table
    scheduler: Scheduler
    # Those that have been asked for, since a term's season takes a while to read.
    ended_seasons: dict[int, m.Standings]


class LadderService:
    """Runs the ladder inside `async with`, whenever this server holds the lease.

    The database is the truth. After an order that changes who plays, the games in progress are
    called off, and the season is loaded again just as it is when the server starts.
    """

    def __init__(
        self,
        terms: Terms,
        records: Records,
        lease: LadderLease,
        key: str,
        bots: ConnectedBots,
        factory: BotFactory,
    ) -> None:
        self._terms, self._records, self._lease = terms, records, lease
        self._bots, self._factory = bots, factory
        self._marks_factory = BotFactory(WorkerPool())
        self._orders = Orders(records, key, self)
        self._viewers, self._featured = Viewers(self._standings), Featured()
        self._loaded: _Loaded | None = None
        self._ready, self._stale = asyncio.Event(), asyncio.Event()
        self._draining = False
        bots.watch(self._bots_changed)

    async def __aenter__(self) -> Self:
        """Raises StoreError."""
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self._lease)
            await stack.enter_async_context(self._records)
            await stack.enter_async_context(self._marks_factory)
            self._opened = stack.pop_all()
        self._task = asyncio.create_task(self._run())
        return self

    async def __aexit__(self, *exception: object) -> None:
        """Leave before bots' connections close, or they would forfeit the games in progress."""
        self._viewers.dismiss()
        self._task.cancel()
        async with self._opened:
            await asyncio.wait([self._task])

    def drain(self) -> None:
        """Start no more pairs."""
        self._draining = True

    def elsewhere(self) -> str | None:
        return self._lease.elsewhere()

    async def enter(self, name: str, identity: bytes, version: str) -> str:
        try:
            # An order may have changed the entry, or the season, while the store was answering.
            while loaded := await self._await_loaded():
                competitor = await self._admit(loaded, name, identity, version)
                if loaded is self._loaded:
                    self._viewers.changed()
                    return competitor.name
        except LadderRefusedError as refusal:
            raise RefusedError(Reason.NOT_ALLOWED, str(refusal)) from None
        except StoreError as error:
            log.debug("%s could not enter the ladder. %s", name, error)
        raise RefusedError(Reason.FAILED, UNAVAILABLE)

    async def handle(self, client: Client, request: m.LadderRequest) -> None:
        match request:
            case m.WatchStandings(watching=False):
                self._viewers.discard(client)
            case m.WatchStandings():
                await self._await_loaded()
                self._viewers.add(client)
            case m.AskStandings():
                client.send(await self._standings_of(request.season))
            case m.AskHistory():
                await self._records.flush()
                client.send(replace(await self._records.history(request), asked=request.name))
            case m.AskReplay(game=None):
                client.send(self._featured.show(time.monotonic()))
            case m.AskReplay(game=int(game)):
                client.send(await self._records.replay(game))
            case m.Order():
                client.send(await self._orders.obey(request, client.member.address))

    def catch_up(self, client: Client) -> None:
        self._viewers.catch_up(client)

    def forget(self, client: Client) -> None:
        self._viewers.discard(client)

    async def follow(self, action: m.Action, names: Collection[str], new_name: str) -> None:
        theirs = self._bots.logged_in_as(names)
        if action is m.Action.RELEASE:
            # Or its next entry would claim the name again.
            for bot in theirs:
                bot.remove(_RELEASED)
        if self._loaded is not None and action is m.Action.RENAME:
            self._loaded.table.rename(names, new_name)
            self._featured = Featured()
            for bot in theirs:
                bot.rename(new_name)
        elif self._loaded is not None and action in (m.Action.CLOSE, m.Action.OPEN):
            self._loaded.table.open = action is m.Action.OPEN
        else:
            await self.reload()
        self._viewers.changed()

    async def reload(self) -> None:
        self._unload()
        self._stale.set()
        await self._await_loaded()

    async def _run(self) -> None:
        while True:
            await self._lease.acquired()
            self._stale.clear()
            tasks = [
                asyncio.create_task(work)
                for work in (self._play_season(), self._stale.wait(), self._lease.lost())
            ]
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                self._unload()
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
            if not tasks[-1].cancelled():
                self._hand_over()

    async def _play_season(self) -> None:
        while True:
            try:
                self._loaded = loaded = await self._load()
                self._ready.set()
                self._viewers.changed()
                await loaded.scheduler.run()
            except (StoreError, LadderRefusedError) as error:
                # The storage monitor reports outages.
                log.debug("The ladder could not be loaded. %s", error)
            except Exception:
                log.exception("The ladder failed, and starts again.")
            self._unload()
            await asyncio.sleep(RETRY_SECONDS)

    async def _load(self) -> _Loaded:
        records = self._records
        terms = replace(self._terms, rules=await records.propose(self._terms.rules))
        entries = [await records.enter(kind.name, None, _MARK_LABEL) for kind in terms.marks]
        season = await records.load()
        assert season is not None
        if terms != self._terms:
            log.warning(_RULES_KEPT, season.number, terms.rules)
        table, self._featured = Table(season), Featured()
        kinds = dict(zip(map(table.enter, entries), terms.marks, strict=True))
        scheduler = Scheduler(
            terms,
            table,
            Marks(kinds, terms.rules.settings, own=self._marks_factory, background=self._factory),
            self._bots,
            self._factory,
            may_start=lambda: records.keeping_up and not self._draining,
            on_result=lambda sides, result: self._record(table, sides, result),
        )
        loaded = _Loaded(table, scheduler, {})
        for bot in self._bots:
            await self._admit_again(loaded, bot)
        return loaded

    def _unload(self) -> None:
        self._loaded = None
        self._ready.clear()

    async def _await_loaded(self) -> _Loaded | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                while self._loaded is None:
                    await self._ready.wait()
        return self._loaded

    async def _admit(self, loaded: _Loaded, login: str, identity: bytes, label: str) -> Competitor:
        competitor = loaded.table.enter(await self._records.enter(login, identity, label))
        loaded.scheduler.admit(login, competitor)
        return competitor

    async def _admit_again(self, loaded: _Loaded, bot: ConnectedBot) -> None:
        try:
            competitor = await self._admit(loaded, bot.login, bot.identity, bot.version)
        except LadderRefusedError as refusal:
            bot.remove(str(refusal))
        else:
            if competitor.name != bot.name:
                bot.rename(competitor.name)

    def _hand_over(self) -> None:
        """Bots connect again, and are then sent on like any others."""
        for bot in self._bots:
            bot.link.close(RefusedError(Reason.SHUTDOWN, _MOVED))
        if (url := self.elsewhere()) is not None:
            for client in self._viewers.dismiss():
                client.send(Redirect(url))

    def _bots_changed(self) -> None:
        if self._loaded is not None:
            self._loaded.scheduler.wake()
            self._viewers.changed()

    def _record(self, table: Table, sides: Sequence[Performance], result: Result) -> None:
        if result.forfeited and (self._loaded is None or not self._lease.is_sure):
            # The fault may well be this server's: it has sent the bot away, or was frozen.
            return
        table.record(*sides)
        first, second = (
            Side(side.version.id, table.skill(side.version), side.failed_moves) for side in sides
        )
        now, how = time.time(), (result.winner, result.ending, result.ticks)
        self._records.add(PlayedGame(now, (first, second), *how, result.replay))
        players = tuple(
            m.Contestant(
                side.competitor.name,
                side.version.number,
                round(stored.skill.rating),
                side.failed_moves,
            )
            for side, stored in zip(sides, (first, second), strict=True)
        )
        game = m.GameRecord(None, int(now), players, *how)
        self._featured.offer(game, result.replay, time.monotonic(), forfeited=result.forfeited)
        self._viewers.changed()

    def _standings(self) -> m.Standings:
        if self._loaded is None:
            return m.Standings(problem=UNAVAILABLE)
        return self._loaded.table.standings(self._loaded.scheduler.connected)

    async def _standings_of(self, number: int | None) -> m.Standings:
        loaded = await self._await_loaded()
        if loaded is None or number is None or number == loaded.table.number:
            return self._standings()
        if number in loaded.ended_seasons:
            return loaded.ended_seasons[number]
        try:
            season = await self._records.load(number)
        except StoreError:
            return m.Standings(problem=UNAVAILABLE)
        if season is None:
            problem = f"There is no season {number}. The present one is {loaded.table.number}."
            return m.Standings(problem=problem)
        return loaded.ended_seasons.setdefault(number, Table(season).standings())
