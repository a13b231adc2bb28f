"""Writing a server's rooms to the store."""

import asyncio
import logging
from contextlib import suppress
from itertools import count, islice
from typing import Self

from tailchase_server import metrics
from tailchase_server.play.codes import CODE_LENGTH
from tailchase_server.play.lobby import Lobby
from tailchase_server.room.result import FinishedMatch
from tailchase_server.room.room import Room
from tailchase_server.room.saving import FORMAT, Place, SavedRoom, save, without_spectators
from tailchase_server.store.client import StoreClient
from tailchase_server.store.results import StoreError
from tailchase_server.store.room_messages import (
    Checkpoint,
    KeepRooms,
    Process,
    ReadCodes,
    SaveRooms,
)
from tailchase_server.store.spool import RoomSpool
from tailchase_shared.protocol.rooms import Phase
from tailchase_shared.words import counted

log = logging.getLogger(__name__)

# Checkpoints are gathered for this long, and stored in one transaction.
GATHER_SECONDS = 0.2
_KEEP_EVERY_SECONDS = 60.0
_PATIENCE_SECONDS = 5.0
_SAVED_AT_ONCE = 200
_BETWEEN_ROUNDS = (Phase.WAITING, Phase.ROUND_OVER, Phase.FINISHED)


class RoomSaver:
    """Inside `async with`, it saves each room as a round is set up, as a wait for players begins or
    ends, and when it changes between rounds. On leaving, it stops every room and saves it.

    Nobody waits for it. While the database is down it keeps each room's latest checkpoint.
    """

    process: Process
    _lobby: Lobby

    def __init__(self, store: StoreClient, spool: RoomSpool, run: str) -> None:
        self.store, self._spool, self._run = store, spool, run
        self.next_serial = count(1).__next__
        # The open rooms by id.
        self._rooms: dict[str, Room] = {}
        # The round in which each was last saved, and whether it was waiting for players then.
        self._saved_round: dict[str, tuple[int, bool]] = {}
        # The `left_unaware` of each one's checkpoint in the database.
        self._stored_left_unaware: dict[str, int] = {}
        self._changed: set[Room] = set()
        # By room, until the database has them.
        self._unsaved: dict[str, Checkpoint] = {}
        # Rooms of which nothing has been sent to it. Such a room closes without a trace, or else
        # opening and closing rooms in an outage would fill the memory.
        self._unsent: set[str] = set()
        self._news = asyncio.Event()
        self.stopping = False

    async def attach(self, lobby: Lobby) -> None:
        """Call this before anyone can open a room. Raises StoreError."""
        self._lobby, ending = lobby, lobby.code_suffix
        request = ReadCodes(CODE_LENGTH + len(ending), ending)
        lobby.reserved_codes = await self.store.ask(request, frozenset[str], None)
        lobby.watchers.append(self._note)

    def listening_at(self, address: str) -> None:
        self.process = Process(self._run, address)

    async def __aenter__(self) -> Self:
        self._tasks = [asyncio.create_task(job()) for job in (self._keep_saving, self._keep_alive)]
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.stopping = self._lobby.draining = True
        for task in self._tasks:
            task.cancel()
        rooms = list(self._rooms.values())
        for room in rooms:
            self._unsaved[room.id] = self._checkpoint(room, released=True)
            self._hand_over(room)
        if self._unsaved and await self._save_last(SaveRooms(tuple(self._unsaved.values()))):
            log.info("Saved %s.", counted(len(rooms), "room"))

    def knows(self, room_id: str) -> bool:
        """Whether the room is open here, or has closed and the database does not know it yet."""
        return room_id in self._rooms or room_id in self._unsaved

    def could_be_taken(self, room: Room) -> bool:
        """Whether a client that is not here has a token that another node would honour."""
        stale = room.left_unaware > self._stored_left_unaware.get(room.id, 0)
        return stale or any(map(room.depends_on, room.held_until))

    def room_after(self, match: FinishedMatch) -> Checkpoint:
        room = self._lobby.find(match.code)
        self._unsent.discard(match.room_id)
        return self._closed(match.room_id, match.code) if room is None else self._checkpoint(room)

    async def confirm(self) -> None:
        """Keep the open rooms from expiring, and give up any that another process has taken.
        Raises StoreError."""
        asked = dict(self._rooms)
        request = KeepRooms(self._run, tuple(asked))
        for lost in await self.store.ask(request, list[str], _PATIENCE_SECONDS):
            if self._rooms.get(lost) is (room := asked[lost]):
                log.warning("Room %s has been taken up by another node.", room.code)
                metrics.RECOVERIES.labels("lost").inc()
                self._unsaved.pop(lost, None)
                self._hand_over(room)

    def _note(self, room: Room) -> None:
        if self._lobby.find(room.code) is not room:
            self._note_closed(room)
            return
        # A new room is announced before its owner joins. One that is taken up has members.
        if room.id not in self._rooms and not room.members:
            self._unsent.add(room.id)
        self._rooms[room.id] = room
        stage = room.rounds_played, bool(room.awaited)
        if room.phase in _BETWEEN_ROUNDS:
            # Not at once: a member can change a room a hundred times a second.
            self._changed.add(room)
            self._news.set()
        elif self._saved_round.get(room.id) != stage and room.members:
            self._saved_round[room.id] = stage
            self._unsaved[room.id] = self._checkpoint(room)
            self._news.set()

    def _note_closed(self, room: Room) -> None:
        was_sent = room.id not in self._unsent
        if self._forget(room) and was_sent:
            self._unsaved[room.id] = self._closed(room.id, room.code)
            self._news.set()
        elif not was_sent:
            self._unsaved.pop(room.id, None)

    def _hand_over(self, room: Room) -> None:
        self._forget(room)
        self._lobby.hand_over(room)

    def _forget(self, room: Room) -> bool:
        self._saved_round.pop(room.id, None)
        self._stored_left_unaware.pop(room.id, None)
        self._unsent.discard(room.id)
        return self._rooms.pop(room.id, None) is not None

    async def _keep_saving(self) -> None:
        while await self._news.wait():
            await asyncio.sleep(GATHER_SECONDS)
            self._news.clear()
            changed, self._changed = self._changed, set()
            for room in changed:
                if self._rooms.get(room.id) is room and room.phase in _BETWEEN_ROUNDS:
                    self._unsaved[room.id] = self._checkpoint(room)
                # Ticks that are due go first.
                await asyncio.sleep(0)
            # The storage monitor reports an outage.
            with suppress(StoreError):
                await self._save(tuple(islice(self._unsaved.values(), _SAVED_AT_ONCE)))
            if self._unsaved:
                self._news.set()

    async def _save(self, checkpoints: tuple[Checkpoint, ...]) -> None:
        self._unsent.difference_update(one.id for one in checkpoints)
        if checkpoints:
            await self.store.ask(SaveRooms(checkpoints), type(None), _PATIENCE_SECONDS)
        for one in checkpoints:
            if one.id in self._rooms:
                self._stored_left_unaware[one.id] = one.left_unaware
            if self._unsaved.get(one.id) is one:
                del self._unsaved[one.id]

    async def _save_last(self, request: SaveRooms) -> bool:
        try:
            await self.store.ask(request, type(None), _PATIENCE_SECONDS)
        except StoreError as problem:
            try:
                self._spool.add(request)
            except OSError as error:
                log.error(
                    "Cannot save the rooms, not even on disk: %s. %s", error.strerror, problem
                )
                return False
            log.warning("The rooms wait on disk for the next start. %s", problem)
        return True

    async def _keep_alive(self) -> None:
        while True:
            await asyncio.sleep(_KEEP_EVERY_SECONDS)
            with suppress(StoreError):
                await self.confirm()

    def _checkpoint(self, room: Room, *, released: bool = False) -> Checkpoint:
        room, match = without_spectators(room), room.match
        clients = [self._lobby.clients[member] for member in room.members]
        places = {one.id: Place(one.token_hash, one.first_release) for one in clients}
        players = [one for one in clients if room.depends_on(one.id)]
        proofs = (proof for one in players for proof in (one.token_hash, one.member.identity))
        return Checkpoint(
            room.id,
            room.code,
            self.process,
            self.next_serial(),
            FORMAT,
            save(SavedRoom(room, places)),
            match="" if match is None or room.between_matches else match.key,
            players=" ".join(proof.hex() for proof in proofs if proof),
            awaits_players=bool(room.awaited),
            pinned=any(one.first_release for one in players),
            released=released,
            left_unaware=room.left_unaware,
        )

    def _closed(self, room_id: str, code: str) -> Checkpoint:
        return Checkpoint(room_id, code, self.process, self.next_serial())
