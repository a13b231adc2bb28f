"""Finding the saved room that a client asks for, and taking it up."""

import asyncio
import logging
import math
import time
from contextlib import suppress

from tailchase_server import metrics
from tailchase_server.play.client import Client
from tailchase_server.play.codes import is_code
from tailchase_server.play.lobby import Lobby
from tailchase_server.play.moving import Moved, MovingError, SearchError
from tailchase_server.play.tokens import room_id_in, token_hash
from tailchase_server.recovery.saver import RoomSaver
from tailchase_server.room.saving import FORMAT, restore
from tailchase_server.store.node_lease import NodeLease
from tailchase_server.store.results import StoreError
from tailchase_server.store.room_messages import (
    KEEP_SECONDS,
    Elsewhere,
    FindRooms,
    FindSeat,
    NotYet,
    Taken,
    TooNew,
    Wanted,
    Whereabouts,
)
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.messages import RECONNECT_SECONDS, Notice
from tailchase_shared.words import counted

log = logging.getLogger(__name__)

# Well within the time that a client gives its greeting.
_PATIENCE_SECONDS = 2.0
_BATCH_PATIENCE_SECONDS = 10.0
_SEARCHED_AT_ONCE = 200
# A client of the first release that has lost its node first shows that, over any other news.
_SETTLING_SECONDS = 2.0

_Search = tuple[Wanted, asyncio.Future[Whereabouts]]


class RoomFinder:
    """A saved room is taken up when one of its members comes back, by the server that they reach.
    So a room that nobody returns to costs nothing, and a lost node's rooms spread over the rest."""

    def __init__(self, saver: RoomSaver, lobby: Lobby, lease: NodeLease | None) -> None:
        """A single server has no lease, and needs none."""
        self._store, self._saver, self._lobby, self._lease = saver.store, saver, lobby, lease
        # After a restart thousands come at once, so those that are waiting share a transaction.
        self._queue: list[_Search] = []
        self._searching: asyncio.Task[None] | None = None
        # The ids of the rooms that cannot be taken up here.
        self._skipped: set[str] = set()
        # The first and the last of the present run of searches that failed.
        self._failing_since = self._failed_at = -math.inf
        self._expected_until = 0.0
        self._reminders: set[asyncio.Task[None]] = set()
        if lobby.reserved_codes:
            log.info("%s may be taken up.", counted(len(lobby.reserved_codes), "saved room"))
            self.expect_players()

    def expect_players(self) -> None:
        """A server has stopped, and its players may come here without their tokens."""
        self._expected_until = time.monotonic() + KEEP_SECONDS

    async def by_token(self, token: str, identity: bytes | None) -> Moved | None:
        """None if its room is here now, or nowhere. Raises MovingError."""
        if (room_id := room_id_in(token)) is None:
            return None
        if self._saver.stopping:
            raise MovingError
        try:
            return await self._find(Wanted(room_id, token=token_hash(token), identity=identity))
        except StoreError:
            # In a long outage, an old token must not keep its holder out of the lobby.
            if not self._is_long_outage():
                raise MovingError from None
            return None

    async def by_code(self, code: str, identity: bytes | None) -> Moved | None:
        """As `by_token`. Raises SearchError if the room may be saved and the store cannot say."""
        code = code.strip().upper()
        if not is_code(code):
            return None
        if self._has_lease(time.monotonic()):
            with suppress(StoreError):
                return await self._find(Wanted(code=code, identity=identity))
        if self._lease is not None or code in self._lobby.reserved_codes:
            raise SearchError
        return None

    def greet(self, client: Client) -> None:
        """Tell a newcomer if a saved room has a seat for them."""
        if (identity := client.member.identity) and time.monotonic() < self._expected_until:
            task = asyncio.create_task(self._remind(client, identity))
            self._reminders.add(task)
            task.add_done_callback(self._reminders.discard)

    async def _remind(self, client: Client, identity: bytes) -> None:
        if client.first_release:
            await asyncio.sleep(_SETTLING_SECONDS)
        # It may only have asked which nodes there are.
        if client.connection is None:
            return
        with suppress(StoreError):
            request = FindSeat(self._saver.process.run, identity)
            code = await self._store.ask(request, str, _PATIENCE_SECONDS)
            if code and client.room is None:
                client.send(Notice(f"Room {code} was saved with your seat. Join it to go on."))

    async def _find(self, wanted: Wanted) -> Moved | None:
        """Raises MovingError or StoreError."""
        if self._is_settled(wanted):
            return None
        answer: asyncio.Future[Whereabouts] = asyncio.get_running_loop().create_future()
        self._queue.append((wanted, answer))
        self._searching = self._searching or asyncio.create_task(self._search())
        try:
            found = await asyncio.wait_for(answer, _PATIENCE_SECONDS)
        except TimeoutError:
            raise StoreError("The database is slow to answer.") from None
        if self._saver.stopping or (isinstance(found, NotYet) and not self._is_settled(wanted)):
            raise MovingError
        return Moved(found.code, found.url) if isinstance(found, Elsewhere) else None

    def _is_long_outage(self) -> bool:
        """Call this when a search has failed."""
        now = time.monotonic()
        if now - self._failed_at > RECONNECT_SECONDS:
            self._failing_since = now
        self._failed_at = now
        return now - self._failing_since > RECONNECT_SECONDS

    def _has_lease(self, since: float) -> bool:
        return self._lease is None or self._lease.held_since(since)

    def _is_settled(self, wanted: Wanted) -> bool:
        """Whether the database has nothing to add to what this server knows."""
        if wanted.code:
            return self._lobby.find(wanted.code) is not None
        return self._saver.knows(wanted.id) or wanted.id in self._skipped

    async def _search(self) -> None:
        try:
            while waiting := [search for search in self._queue if not search[1].done()]:
                batch, self._queue = waiting[:_SEARCHED_AT_ONCE], waiting[_SEARCHED_AT_ONCE:]
                # Those who wait for a batch that fails run out of patience.
                with suppress(StoreError):
                    await self._answer(batch)
        finally:
            self._queue, self._searching = [], None

    async def _answer(self, batch: list[_Search]) -> None:
        """A room that the store gives this server is taken up, even if nobody still waits."""
        saver, asked_at = self._saver, time.monotonic()
        space = self._lobby.space if self._has_lease(asked_at) else 0
        wanted = tuple(one for one, _ in batch)
        request = FindRooms(saver.process, saver.next_serial(), FORMAT, space, wanted)
        answers = await self._store.ask(request, list[Whereabouts], _BATCH_PATIENCE_SECONDS)
        self._failed_at = -math.inf
        # Decided before any wait, in which a room could close and the saver forget it.
        new = {one.id for one in answers if isinstance(one, Taken) and not saver.knows(one.id)}
        for (_, future), found in zip(batch, answers, strict=True):
            # After a lapse of the lease, another node may have taken it in turn.
            too_late = isinstance(found, Taken) and not self._has_lease(asked_at)
            if isinstance(found, TooNew):
                self._skip(found, f"It is from a newer release (format {found.format}).")
            elif isinstance(found, Taken) and found.id in new and not (too_late or saver.stopping):
                new.remove(found.id)
                self._take_up(found)
                # Ticks that are due go first.
                await asyncio.sleep(0)
            if not future.done():
                future.set_result(NotYet() if too_late else found)

    def _take_up(self, found: Taken) -> None:
        try:
            if self._lobby.find(found.code) is not None:
                raise TailchaseError("Another room has its code.")
            self._lobby.take_up(restore(found.state), exact=found.exact, contested=found.contested)
        except TailchaseError as error:
            self._skip(found, str(error))
        except Exception:
            # The rest of the batch must not suffer.
            log.exception("Room %s failed.", found.code)
            self._skip(found, "It cannot be played on.")
        else:
            metrics.RECOVERIES.labels("taken up").inc()
            log.info("Room %s taken up%s.", found.code, "" if found.exact else " from a checkpoint")

    def _skip(self, found: Taken | TooNew, reason: str) -> None:
        if found.id not in self._skipped:
            self._skipped.add(found.id)
            metrics.RECOVERIES.labels("skipped").inc()
            log.warning("The saved room %s is skipped. %s", found.code, reason)
