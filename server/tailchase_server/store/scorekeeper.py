"""Results and scores as rooms and clients deal with them. Nothing here makes its caller wait."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress

from msgspec.structs import replace

from tailchase_server import metrics
from tailchase_server.play.member import Member
from tailchase_server.play.room import Room
from tailchase_server.play.series import Series
from tailchase_server.play.venue import Venue
from tailchase_server.store.courier import Courier
from tailchase_server.store.requests import CheckName, File, Open, Opened, ReadScores
from tailchase_server.store.results import Entrant, MatchResult, Receipt, StoreError
from tailchase_server.store.spool import Spool
from tailchase_server.store.verdict import (
    LOCAL_IDENTITY,
    STAND_IN_SECONDS,
    result_of,
    why_not_counted,
)
from tailchase_shared.protocol.messages import Notice, Result, Scores

log = logging.getLogger(__name__)

# After this long, players hear that their result is on disk and waits for the database.
_FILING_SECONDS = 5.0
_READING_SECONDS = 10.0
_WAITING = "It will count once the database is back."
_UNAVAILABLE = "The scores cannot be read just now. Try again shortly."

Tasks = set[asyncio.Task[None]]


class Scorekeeper:
    def __init__(self, venue: Venue, courier: Courier, spool: Spool) -> None:
        self._venue, self._courier, self._spool = venue, courier, spool
        self._recordings: Tasks = set()
        self._errands: Tasks = set()
        self._writes: set[asyncio.Future[None]] = set()
        self._readers: set[Member] = set()

    def greet(self, member: Member) -> None:
        """Warn a newcomer if their results will not be kept."""
        _start(self._errands, self._warn(member))

    def send_scores(self, member: Member) -> None:
        if member not in self._readers:
            self._readers.add(member)
            _start(self._errands, self._send_scores(member))

    def record(self, room: Room, series: Series) -> None:
        """Store a match that has just ended, and tell its players what came of it."""
        result = result_of(self._venue, room, series)
        report = Result(room.code, room.matches, note=why_not_counted(self._venue, room, series))
        members = [seat.member for seat in series.starters]
        if self._venue.site is not None and self._venue.site.voids(series):
            note = "The match is void: its server was cut off from the rest of the site."
            for member in set(filter(None, members)):
                member.report(replace(report, note=note))
            return
        write = asyncio.get_running_loop().run_in_executor(None, self._spool.add, result)
        self._writes.add(write)
        write.add_done_callback(self._writes.discard)
        _start(self._recordings, self._record(result, write, members, report))

    async def settle(self) -> None:
        """Wait until every result so far is on disk, and has had its chance to be filed."""
        if self._writes:
            await asyncio.wait(self._writes)
        if self._recordings and self._courier.reached:
            await asyncio.wait(self._recordings)

    async def close(self) -> None:
        await self.settle()
        for task in self._recordings | self._errands:
            task.cancel()

    async def _record(
        self,
        result: MatchResult,
        write: asyncio.Future[None],
        members: list[Member | None],
        report: Result,
    ) -> None:
        try:
            await write
            report = replace(report, saved=True)
        except OSError as error:
            log.error("Cannot write a result to %s: %s.", self._spool.folder, error.strerror)
        try:
            receipts = await self._courier.ask(File(result), list[Receipt], _FILING_SECONDS)
        except StoreError:
            note = report.note or _WAITING if report.saved else "The result could not be saved."
            reports = [replace(report, note=note, score=one.score) for one in result.entrants]
            metrics.RESULTS.labels("waiting" if report.saved else "lost").inc()
        else:
            reports = [
                _report(report, result, entrant, receipt)
                for entrant, receipt in zip(result.entrants, receipts, strict=True)
            ]
            metrics.RESULTS.labels("stored").inc()
        for member in set(filter(None, members)):
            member.report(reports[members.index(member)])

    async def _warn(self, member: Member) -> None:
        if self._venue.practice:
            try:
                await self._courier.ask(Open(), Opened, None)
            except StoreError as error:
                member.send(Notice(f"{error} Until then, results wait beside it."))
            return
        with suppress(StoreError):
            request = CheckName(member.name, member.identity)
            if await self._courier.ask(request, bool, _READING_SECONDS):
                advice = "You keep no scores until you choose another, with --name."
                member.send(Notice(f"The name {member.name} is someone else's here. {advice}"))

    async def _send_scores(self, member: Member) -> None:
        practice = self._venue.practice
        try:
            # Their last match belongs in the answer.
            await self.settle()
            if practice:
                await self._courier.ask(Open(), Opened, None)
            request = ReadScores(member.name, LOCAL_IDENTITY if practice else member.identity)
            frame = await self._courier.ask(request, bytes, _READING_SECONDS)
            if member.line is not None:
                member.line.deliver(frame)
        except StoreError as error:
            # Where a host keeps the database is the host's business.
            member.send(Scores(problem=str(error) if practice else _UNAVAILABLE))
        finally:
            self._readers.discard(member)


def _start(tasks: Tasks, work: Coroutine[None, None, None]) -> None:
    task = asyncio.create_task(work)
    tasks.add(task)
    task.add_done_callback(tasks.discard)


def _report(report: Result, result: MatchResult, entrant: Entrant, receipt: Receipt) -> Result:
    before = receipt.best_before
    return replace(
        report,
        saved=True,
        note=report.note or _caveat(result, entrant, receipt),
        score=entrant.score,
        best=None if before is None else max(before, entrant.score),
        personal_best=before is not None and entrant.score > before,
        rating=receipt.rating,
        rating_change=receipt.rating_change,
    )


def _caveat(result: MatchResult, entrant: Entrant, receipt: Receipt) -> str:
    if receipt.guest:
        why = "your client sent no secret" if entrant.identity is None else "your name is taken"
        return f"You played as a guest: {why}."
    if not entrant.may_gain:
        return f"A stand-in steered for over {STAND_IN_SECONDS:g} s, so you gain nothing."
    if receipt.rating is None and len(result.entrants) > 1:
        own = sum(other.identity == entrant.identity for other in result.entrants)
        return "Not rated: one player had two seats." if own > 1 else "Not rated: no rated rival."
    return ""
