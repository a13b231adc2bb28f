"""A server's rooms, and members' comings and goings."""

import asyncio
import logging
import secrets
from collections.abc import Iterator
from functools import partial

from tailchase_server import metrics
from tailchase_server.play.codes import random_code
from tailchase_server.play.listing import Listing
from tailchase_server.play.member import Line, Member
from tailchase_server.play.quotas import check_capacity, check_options
from tailchase_server.play.room import Room
from tailchase_server.play.runner import Runner
from tailchase_server.play.venue import Venue
from tailchase_shared.protocol.messages import Joined, Left, Reason, RefusedError
from tailchase_shared.protocol.rooms import Phase, RoomOptions, RoomSummary

log = logging.getLogger(__name__)

QUICK_MATCH = RoomOptions(people=2, substitute="easy")
SHUTTING_DOWN = "The server is shutting down."


class Lobby:
    def __init__(self, venue: Venue) -> None:
        self.venue = venue
        self._runners: dict[str, Runner] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._by_token: dict[str, Member] = {}
        self._held: dict[Member, asyncio.TimerHandle] = {}
        # Of the public rooms that have not changed since they were last listed.
        self._summaries: dict[str, RoomSummary] = {}
        self.listing = Listing(self.public_rooms)

    @property
    def rooms(self) -> list[Room]:
        return [runner.room for runner in self._runners.values()]

    def public_rooms(self) -> Iterator[RoomSummary]:
        for room in self.rooms:
            if not room.options.private:
                if room.code not in self._summaries:
                    self._summaries[room.code] = room.summary()
                yield self._summaries[room.code]

    def quick_rooms(self) -> Iterator[Room]:
        """The quick matches that have not begun."""
        rooms = self.rooms
        return (one for one in rooms if one.options is QUICK_MATCH and one.phase is Phase.WAITING)

    def find(self, code: str) -> Room | None:
        runner = self._runners.get(code.strip().upper())
        return None if runner is None else runner.room

    def runner(self, room: Room) -> Runner:
        return self._runners[room.code]

    def create(self, member: Member, options: RoomOptions, seats: int) -> Room:
        self._check_open()
        check_options(self.venue, options)
        check_capacity(self.venue, self.rooms, member, options)
        room = Room(self._new_code(), options, member)
        room.check_entry(member, seats)
        runner = self._runners[room.code] = Runner(self.venue, room, partial(self._changed, room))
        self._tasks[room.code] = asyncio.create_task(self._run(runner))
        metrics.ROOMS.inc()
        log.info("Room %s opened by %s from %s.", room.code, member.name, member.address)
        self.join(member, room, seats)
        return room

    def quick_match(self, member: Member) -> None:
        """Meet whoever else asked for one. Failing that, a bot steps in after a short wait."""
        for room in self.quick_rooms():
            if room is not member.room and room.admits(member):
                self.join(member, room, 1)
                return
        self.create(member, QUICK_MATCH, 1).set_ready(member, True)

    def join(self, member: Member, room: Room, seats: int) -> None:
        """Also how a spectator takes a seat. If refused, the member stays where they were."""
        self._check_open()
        room.check_entry(member, seats)
        if member.room is not room:
            self.leave(member)
            member.token = secrets.token_urlsafe(24)
            self._by_token[member.token] = member
        room.admit(member, seats)
        self.listing.remove(member)
        self.welcome_back(member)

    def welcome_back(self, member: Member) -> None:
        """Tell a member which room they are in, and how things stand there."""
        if (room := member.room) is not None:
            member.send(Joined(room.code, member.id, member.token, room.options))
            self.runner(room).audience.catch_up(member)
            if (last := member.result) and (last.code, last.match) == (room.code, room.matches):
                member.send(last)

    def leave(self, member: Member, farewell: Left | None = None) -> None:
        room = member.room
        if room is None:
            return
        self._release(member)
        self.runner(room).audience.forget(member)
        room.remove(member)
        if farewell is not None:
            member.send(farewell)
        if not room.members:
            self._close(room, Left())

    def kick(self, owner: Member, room: Room, member_id: int) -> None:
        target = room.ban(owner, member_id)
        self.leave(target, Left(Reason.KICKED, "The room's owner removed you."))

    def drop(self, member: Member) -> None:
        """The member's connection is lost. A seat, or a room's ownership, waits for them."""
        member.line, room = None, member.room
        if room is not None and (room.seating.of(member) or room.owner is member):
            loop = asyncio.get_running_loop()
            self._held[member] = loop.call_later(self.venue.timing.seat_held, self.leave, member)
            room.on_change()
        else:
            self.leave(member)

    def holds(self, token: str | None) -> bool:
        return token in self._by_token

    def resume(self, token: str, line: Line) -> Member | None:
        """Give the token's place to a new connection, even if the old one still looks open."""
        member = self._by_token.get(token)
        if member is None or member.room is None:
            return None
        if (timer := self._held.pop(member, None)) is not None:
            timer.cancel()
        old, member.line = member.line, line
        if old is not None:
            old.refuse(RefusedError(Reason.REPLACED, "Your seat was resumed from elsewhere."))
        member.room.on_change()
        return member

    async def drain(self) -> None:
        """Open no more rooms and start no more matches. Returns when all have ended."""
        self.venue.draining = True
        for runner in self._runners.values():
            runner.wake()
        if self._tasks:
            await asyncio.wait(self._tasks.values())

    async def close(self) -> None:
        tasks = list(self._tasks.values())
        for room in self.rooms:
            self._close(room, Left(Reason.SHUTDOWN, SHUTTING_DOWN))
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, runner: Runner) -> None:
        farewell = Left(Reason.SHUTDOWN, SHUTTING_DOWN)
        try:
            await runner.run()
        except Exception:
            log.exception("Room %s failed.", runner.room.code)
            metrics.ROOM_FAILURES.inc()
            farewell = Left(Reason.FAILED, "The room ended because of a fault in the server.")
        self._close(runner.room, farewell)

    def _close(self, room: Room, farewell: Left) -> None:
        runner = self._runners.pop(room.code)
        runner.settle()
        runner.audience.state.cancel()
        self._tasks.pop(room.code).cancel()
        for member in room.close():
            self._release(member)
            member.send(farewell)
        metrics.ROOMS.dec()
        self._changed(room)
        log.info("Room %s closed.", room.code)

    def _changed(self, room: Room) -> None:
        self._summaries.pop(room.code, None)
        self.listing.changed()
        if self.venue.site is not None and not room.options.private:
            self.venue.site.room_changed(room)

    def _release(self, member: Member) -> None:
        del self._by_token[member.token]
        if (timer := self._held.pop(member, None)) is not None:
            timer.cancel()

    def _check_open(self) -> None:
        if self.venue.draining:
            raise RefusedError(Reason.SHUTDOWN, SHUTTING_DOWN)

    def _new_code(self) -> str:
        while True:
            code = random_code() + ("" if self.venue.site is None else self.venue.site.mark)
            if code not in self._runners:
                return code
