"""A room's state and what its members may do to it. Nothing here sends or sleeps."""

import time
from collections.abc import Callable
from itertools import islice

from tailchase_server.play.member import Member
from tailchase_server.play.seats import Seat, Seating
from tailchase_server.play.series import Series
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.messages import Reason, RefusedError, RoomState
from tailchase_shared.protocol.names import name_key
from tailchase_shared.protocol.rooms import (
    MAX_PLAYERS_PER_CLIENT,
    Phase,
    RoomOptions,
    RoomSummary,
    Spectator,
)

_SPECTATORS_NAMED = 32
_MAX_QUEUED_STEPS = 4
_MAX_BANS = 1000


class Room:
    def __init__(self, code: str, options: RoomOptions, owner: Member) -> None:
        self.code, self.options = code, options
        # In the order they came, which is the order in which ownership passes on.
        self.members: dict[int, Member] = {}
        self.owner = owner
        self.seating = Seating(options)
        self.phase = Phase.WAITING
        # When the phase ends, by time.monotonic(), if a timer is running.
        self.phase_ends: float | None = None
        self.board: Board | None = None
        self.series: Series | None = None
        self.champion: Seat | None = None
        self.matches = self.round = 0
        self.speed = options.speed
        self.locked = self.paused = self.start_ordered = False
        self.steps = 0
        self._banned: dict[object, None] = {}
        self.on_change: Callable[[], None] = _nobody_listens

    @property
    def between_matches(self) -> bool:
        return self.phase in (Phase.WAITING, Phase.FINISHED)

    def check_entry(self, member: Member, seats: int) -> None:
        """Raise RefusedError unless the member may come in and take that many seats."""
        outside = member.room is not self
        if outside and any(mark in self._banned for mark in _marks(member)):
            raise RefusedError(Reason.KICKED, "You were removed from that room.")
        if outside and self.locked:
            raise RefusedError(Reason.LOCKED, "That room is locked.")
        if not 0 <= seats <= MAX_PLAYERS_PER_CLIENT - len(self.seating.of(member)):
            raise RefusedError(
                Reason.NOT_ALLOWED, f"A client can take at most {MAX_PLAYERS_PER_CLIENT} seats."
            )
        if seats > self.seating.free:
            raise RefusedError(Reason.FULL, "That room has no free seat, but you can watch.")

    def admits(self, member: Member) -> bool:
        """Whether the member could take a seat."""
        try:
            self.check_entry(member, 1)
        except RefusedError:
            return False
        return True

    def admit(self, member: Member, seats: int) -> None:
        self.members[member.id] = member
        member.room = self
        for _ in range(seats):
            self.seating.take(member)
        self.on_change()

    def remove(self, member: Member) -> None:
        del self.members[member.id]
        member.room, member.explaining = None, ()
        self.seating.vacate(member)
        if member is self.owner and self.members:
            present = [other for other in self.members.values() if other.line is not None]
            seated = [other for other in present if self.seating.of(other)]
            self.owner = (seated or present or list(self.members.values()))[0]
        # Someone who waits for the next match could not end the pause.
        if self.options.people and not self._people_playing():
            self.paused = False
        self.on_change()

    def close(self) -> list[Member]:
        """Empty the room, and return those who were in it."""
        members, self.members = list(self.members.values()), {}
        for member in members:
            member.room, member.explaining = None, ()
        self.on_change = _nobody_listens
        return members

    def ban(self, owner: Member, member_id: int) -> Member:
        """Bar a member from coming back, and return them for removal."""
        self._check_owner(owner, "remove people")
        target = self.members.get(member_id)
        if target is None or target is owner:
            raise RefusedError(Reason.NOT_ALLOWED, "There is no such other person in the room.")
        self._banned |= dict.fromkeys(_marks(target))
        while len(self._banned) > _MAX_BANS:
            del self._banned[next(iter(self._banned))]
        removed = self.seating.of(target)
        # Removing a rival must be no way to win a match, nor to get out of losing one.
        if self.series and not self.between_matches and set(removed) & set(self.series.starters):
            self.seating.give_up(owner)
            for seat in removed:
                seat.removed = True
        return target

    def turn(self, member: Member, player: int, direction: Direction) -> None:
        own = self.seating.of(member)
        if not 0 <= player < len(own):
            raise RefusedError(Reason.NOT_ALLOWED, "You have no such seat in this room.")
        seat, board = own[player], self.board
        index = self.seating.seats.index(seat)
        if board is None or index >= len(board.snakes) or self.paused:
            return
        if self.phase is Phase.COUNTDOWN and not board.is_reversal(index, direction):
            # Before the start, a key chooses the first move, and a later key changes it.
            seat.turns.clear()
            seat.turns.push(board, index, direction)
        elif self.phase is Phase.PLAYING:
            seat.turns.push(board, index, direction)

    def set_ready(self, member: Member, ready: bool) -> None:
        """The owner's "not ready" speaks for everyone, which stops the start timer."""
        if self.between_matches:
            everyone = member is self.owner and not ready
            for seat in self.seating.people if everyone else self.seating.of(member):
                seat.ready = ready
            self.on_change()

    def order_start(self, member: Member) -> None:
        self._check_owner(member, "start the match")
        if self.options.people and not self.seating.people:
            raise RefusedError(Reason.NOT_ALLOWED, "Nobody has taken a seat yet.")
        self.start_ordered = self.between_matches
        self.on_change()

    def set_locked(self, member: Member, locked: bool) -> None:
        self._check_owner(member, "lock the room")
        self.locked = locked
        self.on_change()

    def set_paused(self, member: Member, paused: bool) -> None:
        if not self.options.people:
            self._check_owner(member, "pause")
        elif {seat.member for seat in self._people_playing()} != {member}:
            raise RefusedError(Reason.NOT_ALLOWED, "You can pause only when nobody else plays.")
        self.paused, self.steps = paused, 0
        self.on_change()

    def step(self, member: Member) -> None:
        self._check_ai_only(member, "step")
        self.paused, self.steps = True, min(self.steps + 1, _MAX_QUEUED_STEPS)
        self.on_change()

    def set_speed(self, member: Member, speed: int) -> None:
        self._check_ai_only(member, "change the speed")
        self.options.check_speed(speed)
        self.speed = speed
        self.on_change()

    def view(self) -> RoomState:
        seats, ends = self.seating.seats, self.phase_ends
        seated = {seat.member for seat in self.seating.people}
        watching = (Spectator(m.id, m.name) for m in self.members.values() if m not in seated)
        return RoomState(
            phase=self.phase,
            seats=tuple(seat.view() for seat in seats),
            owner=self.owner.id,
            speed=self.speed,
            spectators=len(self.members) - len(seated),
            watching=tuple(islice(watching, _SPECTATORS_NAMED)),
            match=self.matches,
            round=self.round,
            wins_needed=1 if self.series is None else self.series.wins_needed,
            champion=seats.index(self.champion) if self.champion in seats else None,
            wait_ms=None if ends is None else max(0, round((ends - time.monotonic()) * 1000)),
            locked=self.locked,
            paused=self.paused,
        )

    def summary(self) -> RoomSummary:
        settings, people = self.options.settings, self.seating.people
        # People first, since a narrow lobby shows only the first names.
        seats = sorted(self.seating.seats, key=lambda seat: seat.member is None)
        return RoomSummary(
            code=self.code,
            rules=settings.rules,
            width=settings.width,
            height=settings.height,
            speed=self.speed,
            phase=self.phase,
            players=tuple(seat.name for seat in seats if not seat.left),
            people=self.options.people,
            free_seats=self.options.people - len(people),
            spectators=len(self.members) - len({seat.member for seat in people}),
            locked=self.locked,
        )

    def _people_playing(self) -> list[Seat]:
        if self.series is None or self.between_matches:
            return []
        return [seat for seat in self.series.contenders if seat.member is not None]

    def _check_owner(self, member: Member, action: str) -> None:
        if member is not self.owner:
            raise RefusedError(Reason.NOT_ALLOWED, f"Only the room's owner can {action}.")

    def _check_ai_only(self, member: Member, action: str) -> None:
        if self.options.people:
            raise RefusedError(Reason.NOT_ALLOWED, f"You can {action} only in an AI-only room.")
        self._check_owner(member, action)


def _nobody_listens() -> None:
    pass


def _marks(member: Member) -> tuple[object, ...]:
    """What a ban remembers. A class shares one address, so that counts only without an identity."""
    return ("name", name_key(member.name)), member.identity or ("address", member.address)
