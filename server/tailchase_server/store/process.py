"""The process that does a server's database work. It ends when its input does."""

import hashlib
import logging
import os
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

import msgspec
import sqlalchemy as sa

from tailchase_server.store import daily, directory, saved_rooms, schema, standings
from tailchase_server.store import ladder_messages as lr
from tailchase_server.store import messages as r
from tailchase_server.store import room_messages as rr
from tailchase_server.store.database import Database, RejectedError
from tailchase_server.store.filing import claim_name, file_result
from tailchase_server.store.ladder import entries, games, lease, orders, reading, seasons
from tailchase_server.store.results import LadderRefusedError, MatchResult, Receipt
from tailchase_server.store.spool import BatchSpool, RoomSpool, Spool, spool_beside
from tailchase_shared.errors import TailchaseError
from tailchase_shared.process import Parent
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.names import printable

# As the main module, its own name is not under the package's.
log = logging.getLogger("tailchase_server.store")

_SWEEP_SECONDS = 2.0
_SIGN_OF_LIFE_SECONDS = 1.0
# A longer backlog does not hold up the server's start.
_FILED_ON_OPENING = 50


class StoreProcess:
    """Answers the server's requests from the database. Threads may share it."""

    def __init__(self, setup: r.Setup) -> None:
        self._setup = setup
        # The keys of results that failed for a reason of their own, which is logged once.
        self._failed: set[str] = set()

    @cached_property
    def _database(self) -> Database:
        return Database(self._setup.url or Path(self._setup.file), create=self._setup.create)

    @cached_property
    def _private_key(self) -> bytes:
        with self._database.reading() as db:
            return bytes(db.execute(sa.select(schema.site.c.private_key)).scalar_one())

    @cached_property
    def _spool(self) -> Spool:
        file = Path(self._setup.file)
        if not self._setup.url:
            return spool_beside(file)
        # Named after the site and not its URL, which may be another when the database returns.
        site = hashlib.sha256(b"spool" + self._private_key).hexdigest()[:12]
        return spool_beside(file.with_name(f"site-{site}"))

    def answer(self, request: r.Request) -> object:
        """Raises StoreError or LadderRefusedError."""
        if isinstance(request, rr.RoomRequest):
            return self._answer_for_rooms(request)
        match request:
            case r.Open():
                return self._open(request.public_url)
            case r.CheckWriting():
                self._database.check_writing()
                return None
            case r.File():
                return self._file(request.result)
            case r.ReadScores():
                asker = request.name, request.identity
                return encode(standings.read_scores(self._database, *asker, request.replaced))
            case r.ReadBest(name, identity, category):
                return standings.read_best(self._database, name, identity, category)
            case r.ReadRanking():
                asker = request.name, request.identity
                return daily.read_ranking(self._database, request.day, *asker)
            case r.CheckName():
                return standings.name_is_taken(self._database, request.name, request.identity)
            case r.ClaimName():
                with self._database.writing() as db:
                    return claim_name(db, request.name, request.identity)
            case r.Heartbeat():
                return directory.heartbeat(self._database, request)
            case r.Retire():
                directory.retire(self._database, request)
                return None
            case _:
                return self._answer_for_ladder(request)

    def _answer_for_rooms(self, request: rr.RoomRequest) -> object:
        match request:
            case rr.SaveRooms():
                saved_rooms.save(self._database, request.checkpoints)
                return None
            case rr.KeepRooms():
                return saved_rooms.keep(self._database, request)
            case rr.ReadCodes():
                return saved_rooms.read_codes(self._database, request)
            case rr.FindSeat():
                return saved_rooms.find_seat(self._database, request)
            case rr.FindRooms():
                found = saved_rooms.locate(self._database, request)
                if not any(isinstance(one, rr.Taken) for one in found):
                    return found
                # A later checkpoint of such a room may still be on disk.
                self.sweep()
                return saved_rooms.take(self._database, request)

    def _answer_for_ladder(
        self, request: lr.LeaseRequest | lr.LadderWrite | lr.LadderRead
    ) -> object:
        match request:
            case lr.RenewLease():
                return lease.renew(self._database, request)
            case lr.ReleaseLease():
                lease.release(self._database, request.run)
                return None
            case lr.Enter():
                return entries.enter(self._database, request)
            case lr.ProposeRules():
                return seasons.propose_rules(self._database, request)
            case lr.FileGames():
                self._file_games(request.batch)
                return None
            case lr.Obey():
                return orders.obey(self._database, request)
            case lr.ReadSeason():
                return reading.read_season(self._database, request.number)
            case lr.ReadHistory():
                return reading.read_history(self._database, request.request)
            case lr.ReadReplay():
                return reading.read_replay(self._database, request.game)

    def sweep(self, limit: int | None = None) -> None:
        """File what waits on disk. Raises StoreError if the database is down."""
        self._sweep_results(limit)
        for rooms in (spool := RoomSpool(self._spool)).waiting():
            saved_rooms.save(self._database, rooms.checkpoints)
            spool.remove(rooms)
        # All of them, since the ladder is loaded next. It pauses in an outage, so there are few.
        for batch in BatchSpool(self._spool).waiting():
            with suppress(LadderRefusedError):
                self._file_games(batch)

    def _sweep_results(self, limit: int | None) -> None:
        for result in islice(self._spool.waiting(), limit):
            try:
                self._file(result)
            except Exception as error:
                # If the database works, the fault is this result's and must not hold up the rest.
                # It stays, since a later try or a newer release may store it.
                self._database.check_writing()
                if result.key not in self._failed:
                    self._failed.add(result.key)
                    log.warning("Cannot store the result %s. %s", result.key, _explain(error))

    def _open(self, public_url: str) -> r.Opened:
        key = self._private_key
        self.sweep(_FILED_ON_OPENING)
        node = directory.enrol(self._database, public_url) if public_url else None
        return r.Opened(self._database.name, str(self._spool.folder), key, node)

    def _file(self, result: MatchResult) -> list[Receipt]:
        file = file_result if result.run_ticks is None else daily.file_run
        try:
            receipts = file(self._database, result)
        except RejectedError:
            self._spool.set_aside(result)
            raise
        self._spool.remove(result)
        return receipts

    def _file_games(self, batch: lr.Batch) -> None:
        spool = BatchSpool(self._spool)
        try:
            games.file_games(self._database, batch)
        except RejectedError as error:
            spool.set_aside(batch)
            raise LadderRefusedError(str(error)) from None
        spool.remove(batch)


class _ServerLog(logging.Handler):
    """Passes warnings to the server, so that they take the form of the rest of its log."""

    def __init__(self, parent: Parent) -> None:
        super().__init__()
        self._parent = parent

    def emit(self, record: logging.LogRecord) -> None:
        self._parent.send(printable(record.getMessage()))


def _keep_sweeping(store: StoreProcess) -> None:
    while True:
        time.sleep(_SWEEP_SECONDS)
        # The server makes checks of its own, and reports an outage.
        with suppress(Exception):
            store.sweep()


def _show_life(parent: Parent) -> None:
    while parent.send(None):
        time.sleep(_SIGN_OF_LIFE_SECONDS)


def _reply(store: StoreProcess, number: int, request: r.Request, parent: Parent) -> None:
    try:
        reply = r.Reply(number, msgspec.msgpack.encode(store.answer(request)))
    except Exception as error:
        reply = r.Reply(
            number, problem=_explain(error), refused=isinstance(error, LadderRefusedError)
        )
    parent.send(reply)


def _explain(error: Exception) -> str:
    # Any other error's text could quote the URL.
    ours = isinstance(error, TailchaseError)
    return str(error) if ours else f"The store failed with {type(error).__name__}."


def main() -> None:
    parent = Parent()
    logging.getLogger("tailchase_server").addHandler(_ServerLog(parent))
    threading.Thread(target=_show_life, args=[parent], daemon=True).start()
    lanes: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
    if setup := next(parent.messages(r.Setup), None):
        store = StoreProcess(setup)
        threading.Thread(target=_keep_sweeping, args=[store], daemon=True).start()
        for number, request in parent.messages(tuple[int, r.Request]):
            lanes[r.lane(request)].submit(_reply, store, number, request, parent)
    # A thread may be waiting for a database that is gone. What it was filing is still on disk.
    os._exit(0)


if __name__ == "__main__":
    main()
