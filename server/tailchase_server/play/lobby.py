"""A server's rooms, and clients' comings and goings."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from random import Random
from typing import Protocol

from msgspec.structs import replace

from tailchase_server.play import briefing
from tailchase_server.play.client import Client, Connection, Interruption, new_member_id
from tailchase_server.play.codes import random_code
from tailchase_server.play.connected_bots import ConnectedBots
from tailchase_server.play.driver import RoomDriver
from tailchase_server.play.listing import Listing
from tailchase_server.play.offers import Offers
from tailchase_server.play.places import Places, is_saved_place_of
from tailchase_server.play.quotas import Quotas
from tailchase_server.play.room_index import RoomIndex
from tailchase_server.play.running_rooms import RunningRooms
from tailchase_server.play.seat_controllers import SeatControllers
from tailchase_server.play.tick_loop import AiBudget
from tailchase_server.room import interruptions
from tailchase_server.room.policy import RoomPolicy
from tailchase_server.room.result import FinishedMatch, take_result
from tailchase_server.room.room import Room
from tailchase_server.room.saving import SavedRoom, change_ids
from tailchase_shared.protocol.messages import Left, Notice, Reason, RefusedError
from tailchase_shared.protocol.rooms import Phase, RoomOptions

log = logging.getLogger(__name__)

QUICK_MATCH = RoomOptions(people=2, substitute="easy")
SHUTTING_DOWN = "The server is shutting down."
_FAULT = Left(Reason.FAILED, "The room ended because of a fault in the server.")
_QUEUED = "The room is full, so you are in the queue for a seat."
# Draws each room's code and entropy, which nobody may be able to guess. Tests replace it.
ROOM_RNG: Random = secrets.SystemRandom()


class Results(Protocol):
    """Where finished matches go."""

    def record(self, match: FinishedMatch, clients: Mapping[int, Client]) -> None:
        """Keep the result, and report it to those of its players who are among `clients`."""

    async def settle(self) -> None:
        """Wait until every result so far has been reported."""


class Lobby:
    """Opens, finds and closes rooms, and moves clients in and out of them.

    A client is in one room at most. A request that is refused leaves it where it was, and a fault
    in one room closes that room alone.
    """

    def __init__(
        self,
        policy: RoomPolicy,
        quotas: Quotas,
        controllers: SeatControllers,
        budget: AiBudget,
        results: Results,
        bots: ConnectedBots,
        code_suffix: str = "",
    ) -> None:
        """`code_suffix` is for a node of a site."""
        self._policy, self._quotas, self._results = policy, quotas, results
        self._controllers, self.budget, self.bots = controllers, budget, bots
        self.draining = False
        self.code_suffix = code_suffix
        # Those of saved rooms, which no new room may have.
        self.reserved_codes: Collection[str] = ()
        # Each is called when a room has opened, changed or gone.
        self.watchers: list[Callable[[Room], None]] = []
        self.index = RoomIndex(quotas.bot_use)
        self._running = RunningRooms(self.index, lambda room: self._close(room, _FAULT))
        self.listing = Listing(self.index, lambda: self.online, bots.describe)
        bots.watch(self.listing.changed)
        self.offers = Offers(self._seekers)
        # Those who are connected, or whose place is held.
        self.clients: dict[int, Client] = {}
        self._places = Places()

    @property
    def rooms(self) -> list[Room]:
        return [driver.room for driver in self._running.drivers.values()]

    @property
    def online(self) -> int:
        """How many clients there are, apart from bots."""
        return max(0, len(self.clients) - self.bots.connections)

    @property
    def space(self) -> int:
        """How many saved rooms may be taken up. The rush after a restart can look like overload."""
        return 0 if self.draining else self._quotas.space(self.index)

    @property
    def takes_rooms(self) -> bool:
        return self.space > 0 and not self._running.overload.refusing

    def find(self, code: str) -> Room | None:
        driver = self._running.drivers.get(code.strip().upper())
        return None if driver is None else driver.room

    def driver(self, room: Room) -> RoomDriver:
        return self._running.drivers[room.code]

    def connect(self, client: Client) -> None:
        self.check_open()
        self.clients[client.id] = client
        self.listing.changed()

    def disconnect(self, client: Client, *, on_purpose: bool) -> None:
        """Unless it was on purpose, the room may hold the client's place."""
        self.listing.remove(client)
        client.connection, room = None, client.room
        if room is None:
            self._forget(client)
        elif on_purpose:
            self.leave(client)
        else:
            room.drop(client.id, time.monotonic())
            self._see_off(room, [] if client.id in room.members else [client.id])

    def holds(self, token: str | None) -> bool:
        return self._places.find(token) is not None

    def resume(self, token: str, connection: Connection) -> Client | None:
        """Give the token's place to a new connection, even if the old one still looks open."""
        client = self._places.find(token)
        if client is None or client.room is None:
            return None
        old, client.connection, client.token = client.connection, connection, token
        if old is not None:
            old.refuse(RefusedError(Reason.REPLACED, "Your seat was resumed from elsewhere."))
        client.room.resume(client.id, time.monotonic())
        self.driver(client.room).changed()
        return client

    def create(
        self, client: Client, options: RoomOptions, seats: int, *, quick: bool = False
    ) -> Room:
        self.check_open()
        self._quotas.check_options(options)
        options = self.bots.respell(options)
        self._policy.check_options(options)
        self._quotas.check_capacity(self.index, client, options)
        self._running.overload.check()
        member = client.member
        room = Room.open(self._new_code(), options, self._policy, ROOM_RNG.getrandbits(63), member)
        room.quick = quick
        room.check_entry(member, seats)
        self._start(room)
        log.info("Room %s opened by %s from %s.", room.code, member.name, member.address)
        self.join(client, room, seats)
        return room

    def take_up(self, saved: SavedRoom, *, exact: bool, contested: bool) -> None:
        """Go on with a room that another process saved. It waits for its players."""
        room, entropy = saved.room, ROOM_RNG.getrandbits(63)
        # Each process counts its own members.
        ids = change_ids(room, lambda old: new_member_id())
        interruptions.take_up(room, self._policy, entropy, time.monotonic(), contested=contested)
        after = Interruption.STOP if exact else Interruption.CRASH
        # Whatever can fail comes first, so that a fault leaves nothing behind.
        places = {room.members[ids[old]]: place for old, place in saved.places.items()}
        for member, place in places.items():
            self.clients[member.id] = self._places.restore(member, room, place, after)
        driver = self._start(room)
        for member in places:
            driver.broadcaster.catch_up(self.clients[member.id])
        driver.changed()

    def hand_over(self, room: Room) -> None:
        """Another process has the room, or will. Its members reconnect to find it."""
        for client in self._stop(room):
            if client.connection is not None:
                client.connection.send_away()
        self._announce(room)

    def quick_match(self, client: Client) -> None:
        """Meet whoever else asked for one. Failing that, a bot steps in after a short wait."""
        for room in self.index.quick:
            if room is not client.room and room.admits(client.member):
                self.join(client, room, 1)
                return
        room = self.create(client, QUICK_MATCH, 1, quick=True)
        room.set_ready(client.id, True, time.monotonic())

    def join(self, client: Client, room: Room, seats: int) -> None:
        """Also how a spectator takes a seat."""
        self.check_open()
        if client.room is room:
            room.join(client.member, max(0, seats - client.regained_seats), time.monotonic())
            client.regained_seats = 0
        elif (former := self._former_self(client, room)) is not None:
            room.check_rules(client.member)
            self.leave(client)
            self._take_place_of(former, client, room)
            # A client comes in to watch first, and asks for seats if the board fits its screen.
            client.regained_seats = max(0, len(room.seats_of(client.id)) - seats)
        else:
            room.join(client.member, seats, time.monotonic())
            self.leave(client)
            self._places.give(client, room)
        self.driver(room).changed()
        self.listing.remove(client)
        self.show_room(client)
        if client.first_release and seats and not room.seats_of(client.id):
            client.send(Notice(_QUEUED))

    def show_room(self, client: Client) -> None:
        if (room := client.room) is not None:
            briefing.show_room(client, room, self.driver(room).broadcaster)

    def leave(self, client: Client) -> None:
        if (room := client.room) is not None:
            room.leave(client.id, time.monotonic())
            self._see_off(room, [client.id])

    def configure(self, owner: Client, room: Room, options: RoomOptions) -> None:
        # Those who were given a private room's code must not find it listed.
        options = replace(options, private=room.options.private)
        room.check_configure(owner.id, options)
        self._quotas.check_options(options)
        options = self.bots.respell(options)
        self._policy.check_options(options)
        self._quotas.check_bots(self.index.bots_without(room), options)
        room.configure(owner.id, options, time.monotonic())
        briefing.show_options(map(self.clients.__getitem__, room.members), options)
        self.offers.changed()
        self.driver(room).changed()

    def kick(self, owner: Client, room: Room, member: int) -> None:
        room.kick(owner.id, member, time.monotonic())
        target = self.clients[member]
        self._see_off(room, [member])
        target.send(Left(Reason.KICKED, "The room's owner removed you."))

    def check_open(self) -> None:
        if self.draining:
            raise RefusedError(Reason.SHUTDOWN, SHUTTING_DOWN)

    async def drain(self) -> None:
        """Open no more rooms and start no more matches. Returns when none is going on."""
        self.draining = True
        await self._running.drain()
        # A result that came after its room had gone would not be shown.
        await self._results.settle()

    async def close(self) -> None:
        self.draining = True
        tasks = self._running.tasks
        for room in self.rooms:
            self._close(room, Left(Reason.SHUTDOWN, SHUTTING_DOWN))
        await asyncio.gather(*tasks, return_exceptions=True)

    def _start(self, room: Room) -> RoomDriver:
        driver = RoomDriver(room, self._controllers, self.budget, self._changed, self._see_off)
        self._running.start(driver)
        self._announce(room)
        return driver

    def _former_self(self, client: Client, room: Room) -> Client | None:
        held = map(self.clients.__getitem__, room.held_until)
        return next((one for one in held if is_saved_place_of(one, client.member)), None)

    def _take_place_of(self, former: Client, client: Client, room: Room) -> None:
        self.driver(room).broadcaster.forget(former)
        self._release(former)
        change_ids(room, lambda old: client.id if old == former.id else old)
        room.resume(client.id, time.monotonic())
        self._places.give(client, room)
        client.result, client.interruption = former.result, former.interruption

    def _see_off(self, room: Room, members: list[int]) -> None:
        """Follow up a transition that took these members out of the room."""
        driver = self.driver(room)
        for member in members:
            driver.broadcaster.forget(self.clients[member])
            self._release(self.clients[member])
        if room.members:
            driver.changed()
        else:
            self._close(room, Left())

    def _close(self, room: Room, farewell: Left) -> None:
        clients = self._stop(room)
        self._hand_in_result(room)
        for client in clients:
            client.send(farewell)
        self._announce(room)
        log.info("Room %s closed.", room.code)

    def _stop(self, room: Room) -> Collection[Client]:
        """Returns those who were in it."""
        clients = self.driver(room).broadcaster.clients.values()
        self._running.stop(room)
        for client in clients:
            self._release(client)
        return clients

    def _changed(self, room: Room) -> None:
        self.index.changed(room)
        if room.phase is Phase.FINISHED:
            self._hand_in_result(room)
        self._announce(room)

    def _announce(self, room: Room) -> None:
        if room.quick:
            self.offers.changed()
        if not room.options.private:
            self.listing.changed()
        for watcher in self.watchers:
            watcher(room)

    def _seekers(self) -> Iterator[Client]:
        return map(self.clients.__getitem__, self.index.seekers.values())

    def _hand_in_result(self, room: Room) -> None:
        if (match := take_result(room)) is not None:
            self._results.record(match, self.clients)

    def _release(self, client: Client) -> None:
        self._places.release(client)
        if client.connection is None:
            self._forget(client)

    def _forget(self, client: Client) -> None:
        del self.clients[client.id]
        self.listing.changed()

    def _new_code(self) -> str:
        while True:
            code = random_code(ROOM_RNG) + self.code_suffix
            if code not in self._running.drivers and code not in self.reserved_codes:
                return code
