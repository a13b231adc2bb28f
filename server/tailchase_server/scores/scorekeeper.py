"""Results and scores as rooms and clients deal with them."""

import asyncio
import logging
from collections.abc import Callable, Collection, Coroutine, Mapping
from contextlib import suppress

from msgspec.structs import replace

from tailchase_server import metrics
from tailchase_server.play.client import Client
from tailchase_server.room.result import FinishedMatch
from tailchase_server.room.room import Room
from tailchase_server.scores.counting import CountingRules, high_score_category
from tailchase_server.scores.reports import with_receipt
from tailchase_server.store.client import StoreClient
from tailchase_server.store.messages import (
    CheckName,
    ClaimName,
    File,
    Open,
    Opened,
    ReadBest,
    ReadRanking,
    ReadScores,
)
from tailchase_server.store.results import MatchResult, NameTakenError, Receipt, StoreError
from tailchase_server.store.room_messages import Checkpoint
from tailchase_server.store.spool import Spool
from tailchase_shared.protocol.messages import Best, Notice, Ranking, Result, Scores
from tailchase_shared.protocol.scores import Category

log = logging.getLogger(__name__)

# After this long, players hear that their result is on disk and waits for the database.
_FILING_SECONDS = 5.0
_READING_SECONDS = 10.0
_WAITING = "It will count once the database is back."
_UNAVAILABLE = "The scores cannot be read just now. Try again shortly."
_VOID = "The match is void: a player did not come back after the server was interrupted."

Tasks = set[asyncio.Task[None]]


class Scorekeeper:
    """Stores results and sends scores, and never makes its caller wait.

    A result is written to the spool before the database is asked, so an outage loses none.
    """

    def __init__(
        self,
        store: StoreClient,
        spool: Spool,
        rules: CountingRules,
        room_after: Callable[[FinishedMatch], Checkpoint | None] = lambda match: None,
    ) -> None:
        """`room_after` gives the match's room, which is stored along with its result."""
        self._store, self._spool, self._rules, self._room_after = store, spool, rules, room_after
        # Each with the clients who wait to hear of it.
        self._recordings: dict[asyncio.Task[None], Collection[Client]] = {}
        self._lookups: Tasks = set()
        self._writes: set[asyncio.Future[None]] = set()
        self._readers: set[Client] = set()
        self._days_wanted: dict[Client, str] = {}

    def greet(self, client: Client) -> None:
        _start(self._lookups, self._warn(client))

    async def claim_name(self, name: str, identity: bytes) -> None:
        """Make the name this identity's. Raises NameTakenError, or StoreError if the database
        cannot say. Anyone may be shown their text."""
        try:
            # A read settles it for a name that is taken, so that asking again costs no write.
            taken = await self._store.ask(CheckName(name, identity), bool, _READING_SECONDS)
            if taken or not await self._store.ask(ClaimName(name, identity), bool, _FILING_SECONDS):
                raise NameTakenError(f"The name {name} is someone else's here. Choose another.")
        except StoreError:
            raise StoreError("Names cannot be checked just now. Try again shortly.") from None

    def send_scores(self, client: Client) -> None:
        if client not in self._readers:
            self._readers.add(client)
            _start(self._lookups, self._send_scores(client))

    def send_best(self, client: Client, room: Room) -> None:
        answer = Best(room.code, 0 if room.match is None else room.match.number)
        if self._rules.resumed or (category := high_score_category(room)) is None:
            client.send(answer)
        else:
            _start(self._lookups, self._send_best(client, category, answer))

    def send_ranking(self, client: Client, day: str) -> None:
        # Only the day that was asked for last is of any use to the client.
        is_reading = client in self._days_wanted
        self._days_wanted[client] = day
        if not is_reading:
            _start(self._lookups, self._send_ranking(client))

    def record(self, match: FinishedMatch, clients: Mapping[int, Client]) -> None:
        # Someone with two seats hears about the first.
        seats: dict[Client, int] = {}
        for seat, placing in enumerate(match.placings):
            if placing.member is not None and placing.member.id in clients:
                seats.setdefault(clients[placing.member.id], seat)
        note = _VOID if match.void else self._rules.why_not_counted(match)
        report = Result(match.code, match.number, note=note)
        # A daily run is tried many times over, so only those that can be ranked are stored.
        if match.void or self._rules.resumed or (note and match.options.is_daily):
            for client in seats:
                client.report(report)
            return
        result = replace(self._rules.result_of(match), room=self._room_after(match))
        write = asyncio.get_running_loop().run_in_executor(None, self._spool.add, result)
        self._writes.add(write)
        write.add_done_callback(self._writes.discard)
        recording = asyncio.create_task(self._record(result, write, seats, report))
        self._recordings[recording] = seats
        recording.add_done_callback(self._recordings.pop)

    async def settle(self) -> None:
        """Wait until every result so far is on disk, and has had its chance to be filed."""
        if self._writes:
            await asyncio.wait(self._writes)
        if self._recordings and self._store.reached:
            await asyncio.wait(self._recordings)

    async def close(self) -> None:
        await self.settle()
        for task in (*self._recordings, *self._lookups):
            task.cancel()

    async def _record(
        self,
        result: MatchResult,
        write: asyncio.Future[None],
        seats: dict[Client, int],
        report: Result,
    ) -> None:
        try:
            await write
            report = replace(report, saved=True)
        except OSError as error:
            log.error("Cannot write a result to %s: %s.", self._spool.folder, error.strerror)
        try:
            receipts = await self._store.ask(File(result), list[Receipt], _FILING_SECONDS)
        except StoreError as error:
            if not report.saved:
                log.error("A result from room %s could not be saved. %s", report.code, error)
            note = report.note or _WAITING if report.saved else "The result could not be saved."
            reports = [replace(report, note=note, score=one.score) for one in result.entrants]
            metrics.RESULTS.labels("waiting" if report.saved else "lost").inc()
        else:
            reports = [
                with_receipt(report, result, entrant, receipt)
                for entrant, receipt in zip(result.entrants, receipts, strict=True)
            ]
            metrics.RESULTS.labels("stored").inc()
        for client, seat in seats.items():
            client.report(reports[seat])

    async def _warn(self, client: Client) -> None:
        name, identity = client.member.name, client.member.identity
        with suppress(StoreError):
            if await self._store.ask(CheckName(name, identity), bool, _READING_SECONDS):
                advice = "You keep no scores until you choose another, with --name."
                client.send(Notice(f"The name {name} is someone else's here. {advice}"))

    async def _send_scores(self, client: Client) -> None:
        try:
            # Their last match belongs in the answer.
            await self.settle()
            client.deliver(await self._read_scores(client))
        except StoreError as error:
            client.send(Scores(problem=self._excuse(error)))
        finally:
            self._readers.discard(client)

    async def _send_best(self, client: Client, category: Category, answer: Best) -> None:
        member = client.member
        request = ReadBest(member.name, self._rules.identity or member.identity, category)
        # Their last match may have set it, and nobody else's can have.
        own = [task for task, players in self._recordings.items() if client in players]
        if own and self._store.reached:
            await asyncio.wait(own)
        with suppress(StoreError):
            score = await self._store.ask(request, int, _READING_SECONDS)
            answer = replace(answer, score=score or None)
        client.send(answer)

    async def _send_ranking(self, client: Client) -> None:
        member, answered = client.member, None
        while (day := self._days_wanted[client]) != answered:
            request = ReadRanking(day, member.name, self._rules.identity or member.identity)
            try:
                await self.settle()
                client.send(await self._store.ask(request, Ranking, _READING_SECONDS))
            except StoreError as error:
                client.send(Ranking(day, problem=self._excuse(error)))
            answered = day
        del self._days_wanted[client]

    async def _read_scores(self, client: Client) -> bytes:
        member, rules = client.member, self._rules
        request = ReadScores(member.name, rules.identity or member.identity, rules.replaced)
        return await self._store.ask(request, bytes, _READING_SECONDS)

    def _excuse(self, error: StoreError) -> str:
        # Where a host keeps the database is the host's business.
        return _UNAVAILABLE


class LocalScorekeeper(Scorekeeper):
    """For a player's own computer. Play starts before the database is open and goes on without it,
    and the player is told what is wrong with it."""

    async def _warn(self, client: Client) -> None:
        try:
            await self._store.ask(Open(), Opened, None)
        except StoreError as error:
            client.send(Notice(f"{error} Until then, results wait beside it."))

    async def _read_scores(self, client: Client) -> bytes:
        await self._store.ask(Open(), Opened, None)
        return await super()._read_scores(client)

    def _excuse(self, error: StoreError) -> str:
        return str(error)


def _start(tasks: Tasks, work: Coroutine[None, None, None]) -> None:
    task = asyncio.create_task(work)
    tasks.add(task)
    task.add_done_callback(tasks.discard)
