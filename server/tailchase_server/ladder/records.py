"""The ladder's way to the store."""

import asyncio
import logging
from collections import deque
from itertools import count
from typing import Self

from msgspec.structs import replace

from tailchase_server.ladder.lease import LadderLease
from tailchase_server.store.client import StoreClient
from tailchase_server.store.ladder_messages import (
    Batch,
    Enter,
    Entry,
    FileGames,
    Obey,
    Obeyed,
    PlayedGame,
    ProposeRules,
    ReadHistory,
    ReadReplay,
    ReadSeason,
    Season,
    SeasonRules,
)
from tailchase_server.store.results import LadderRefusedError, StoreError
from tailchase_server.store.spool import BatchSpool, Spool
from tailchase_shared.protocol.ladder import Action, AskHistory, GameReplay, History

log = logging.getLogger(__name__)

# One transaction for all the games of this long, since each costs a sync to disk.
BATCH_SECONDS = 1.0
_PATIENCE_SECONDS = 5.0
# A term's versions take seconds to read, and a ladder that gave up on them would never start.
_LOADING_SECONDS = 60.0
# Where a host keeps the database is the host's business.
UNAVAILABLE = "The ladder cannot reach its database just now. Try again shortly."


class Records:
    """Stores and reads the ladder's entries and games, inside `async with`.

    Each game that is added is stored exactly once. While the database is down, games wait on disk
    and `keeping_up` is false.
    """

    def __init__(
        self, store: StoreClient, spool: Spool, lease: LadderLease, storage_cap: int
    ) -> None:
        """`storage_cap` is in bytes."""
        self._store, self._spool = store, BatchSpool(spool)
        self._lease, self._storage_cap = lease, storage_cap
        self._games: list[PlayedGame] = []
        self._numbers = count(1)
        # Those that the database does not have yet, and the number of the last that is on disk.
        self._batches: deque[Batch] = deque()
        self._spooled = 0
        self._failing = False
        self._filing = asyncio.Lock()

    async def __aenter__(self) -> Self:
        self._task = asyncio.create_task(self._keep_filing())
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._task.cancel()
        async with self._filing:
            await self._file_all()

    @property
    def keeping_up(self) -> bool:
        """Whether new games may start."""
        return not self._failing and self._lease.is_sure

    def add(self, game: PlayedGame) -> None:
        self._games.append(replace(game, under_lease=self._lease.is_sure))

    async def flush(self) -> bool:
        """Whether the database now has every game that was added before."""
        async with self._filing:
            # In an outage each try may take seconds, so those who ask do not queue up to try.
            if not self._failing:
                await self._file_all()
            return not self._failing

    async def load(self, number: int | None = None) -> Season | None:
        """That season or None, or by default the present one with every game that was added
        before. Raises StoreError."""
        if number is None and not await self.flush():
            raise StoreError(UNAVAILABLE)
        request = ReadSeason(number)
        return await self._store.ask(request, Season | None, _LOADING_SECONDS)  # type: ignore[arg-type]

    async def propose(self, rules: SeasonRules) -> SeasonRules:
        """Those that the present season has afterwards. Raises StoreError."""
        await self.flush()
        request = ProposeRules(self._lease.run, rules)
        return await self._store.ask(request, SeasonRules, _PATIENCE_SECONDS)

    async def enter(self, name: str, identity: bytes | None, label: str) -> Entry:
        """Claim the name and make this version the current one. A mark has no identity.

        Raises LadderRefusedError, or StoreError if it is worth trying again.
        """
        request = Enter(self._lease.run, name, identity, label)
        return await self._store.ask(request, Entry, _PATIENCE_SECONDS)

    async def obey(self, action: Action, name: str, new_name: str) -> Obeyed:
        """Raises LadderRefusedError or StoreError."""
        request = Obey(self._lease.run, action, name, new_name)
        return await self._store.ask(request, Obeyed, _PATIENCE_SECONDS)

    async def history(self, request: AskHistory) -> History:
        try:
            return await self._store.ask(ReadHistory(request), History, _PATIENCE_SECONDS)
        except StoreError:
            return History(request.name, problem=UNAVAILABLE)

    async def replay(self, game: int) -> GameReplay:
        try:
            return await self._store.ask(ReadReplay(game), GameReplay, _PATIENCE_SECONDS)
        except StoreError:
            return GameReplay(game, problem=UNAVAILABLE)

    async def _keep_filing(self) -> None:
        while True:
            await asyncio.sleep(BATCH_SECONDS)
            async with self._filing:
                await self._file_all()

    async def _file_all(self) -> None:
        """What the database does not take goes to disk."""
        self._seal()
        try:
            while self._batches:
                await self._file(self._batches[0])
                self._batches.popleft()
        except StoreError as error:
            if not self._failing:
                log.warning("The ladder pauses until its games can be stored. %s", error)
            self._failing = True
            await self._write_to_disk()
        else:
            if self._failing:
                log.info("The ladder's games are stored again.")
            self._failing = False

    def _seal(self) -> None:
        if self._games:
            games, self._games = tuple(self._games), []
            self._batches.append(
                Batch(self._lease.run, next(self._numbers), games, self._storage_cap)
            )

    async def _file(self, batch: Batch) -> None:
        try:
            await self._store.ask(FileGames(batch), type(None), _PATIENCE_SECONDS)
        except LadderRefusedError as error:
            log.error("%d of the ladder's games cannot be stored. %s", len(batch.games), error)

    async def _write_to_disk(self) -> None:
        """With no gap, because storing one batch makes all before it count as stored."""
        self._seal()
        try:
            for batch in self._batches:
                if batch.number > self._spooled:
                    await asyncio.to_thread(self._spool.add, batch)
                    self._spooled = batch.number
        except OSError:
            # The storage monitor reports it. They are still in memory.
            return
