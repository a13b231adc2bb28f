"""A room's state, and what its members may do to it. `phases` takes it from phase to phase."""

import hashlib

from msgspec import Struct, field

from tailchase_server.room.match import Match
from tailchase_server.room.policy import RoomPolicy
from tailchase_server.room.seats import Member, Seat, bot_seats, person_seat
from tailchase_shared.game.board import Board
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import MAX_SNAKES
from tailchase_shared.game.turns import MAX_QUEUED_TURNS
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.names import name_key
from tailchase_shared.protocol.rooms import MAX_PLAYERS_PER_CLIENT, Phase, RoomOptions

_MAX_QUEUED_STEPS = 4
_MAX_BANS = 1000
_KEY_BYTES = 16
MAX_QUEUE = 64
_NEW_RULES = "Upgrade Tailchase to enter: those rules are new."
# No upgrade would help someone in a browser.
_DAILY_ONLY = "That is a daily run, which only an up-to-date terminal client can show."


class Room(Struct, eq=False):
    """Everything that decides what happens next in a room.

    Members are named by their ids. A transition that raises RefusedError or SettingsError has
    changed nothing.
    """

    code: str
    options: RoomOptions
    policy: RoomPolicy
    # Secret. Unless the options choose a seed, each round's is derived from this.
    entropy: int
    owner: Member
    speed: int
    # The seats that have no snake on the board, and wait for the next match.
    waiting: list[Seat]
    # With `winner_stays`: the seats of people for whom there is no place yet, first in line first.
    queue: list[Seat] = field(default_factory=list)
    # In the order they came, which is the order in which ownership passes on.
    members: dict[int, Member] = field(default_factory=dict)
    # Members whose connection is lost, and until when their place is held.
    held_until: dict[int, float] = field(default_factory=dict)
    # Members who want bots' reasoning, and for which seats.
    explaining: dict[int, tuple[int, ...]] = field(default_factory=dict)
    banned: list[str] = field(default_factory=list)
    phase: Phase = Phase.WAITING
    # When the phase ends, if a timer is running.
    phase_ends: float | None = None
    # The present match and round, or else the last ones.
    match: Match | None = None
    game: Game | None = None
    rounds_played: int = 0
    # Anyone who asks for a quick match may be sent here.
    quick: bool = False
    locked: bool = False
    paused: bool = False
    start_ordered: bool = False
    # The owner has stopped the start timer, so the queue alone does not run it.
    timer_stopped: bool = False
    # Ticks that the owner has asked for while paused.
    steps: int = 0
    # While the round waits for a bot to compile, the percentage that is done.
    compiled: int | None = None
    # A code is used again once its room has closed, and this is not. Only members learn it.
    id: str = ""
    # Its server has stopped it, not knowing whether another has taken it up.
    halted: bool = False
    # The players who have yet to come back after an interruption.
    awaited: set[int] = field(default_factory=set)
    # How many members have been removed while away. Their clients still have their tokens.
    left_unaware: int = 0
    # From an interruption until play goes on, the seconds of the next countdown.
    resume_countdown: float | None = None

    @classmethod
    def open(
        cls, code: str, options: RoomOptions, policy: RoomPolicy, entropy: int, owner: Member
    ) -> "Room":
        """A room that its owner has yet to join."""
        room = cls(code, options, policy, entropy, owner, options.speed, bot_seats(options, []))
        room.id = room.derive_key("room")
        return room

    def derive_key(self, purpose: str) -> str:
        """It cannot be guessed, and tells nothing about the seeds."""
        text = f"{self.entropy} {self.code} {purpose}"
        return hashlib.blake2b(text.encode(), digest_size=_KEY_BYTES).hexdigest()

    @property
    def seats(self) -> list[Seat]:
        """Seat i steers snake i. Seats beyond the board's snakes wait for the next match."""
        return self.waiting if self.match is None else self.match.seats + self.waiting

    @property
    def people(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.has_person]

    @property
    def free_seats(self) -> int:
        return self.options.people - len(self.people)

    @property
    def board(self) -> Board | None:
        return None if self.game is None else self.game.board

    @property
    def between_matches(self) -> bool:
        return self.phase in (Phase.WAITING, Phase.FINISHED)

    @property
    def on_hold(self) -> bool:
        """Nothing happens in it until this ends. `interruptions` begins it."""
        return self.halted or bool(self.awaited)

    @property
    def needed(self) -> set[int]:
        """The members without whom it should not go on after an interruption."""
        if self.between_matches:
            return {seat.member.id for seat in self.people if seat.member is not None}
        return self._playing()

    @property
    def next_in_line(self) -> list[Seat]:
        """Those in the queue who could play now."""
        return [seat for seat in self.queue if not seat.away]

    @property
    def warming_up(self) -> bool:
        """Whether it is a quick match that has found no second person yet."""
        return self.quick and sum(seat.member is not None for seat in self.seats) < 2

    def seats_of(self, member: int) -> list[Seat]:
        return [seat for seat in self.seats if seat.is_held_by(member)]

    def depends_on(self, member: int) -> bool:
        """Whether the member plays or owns it, so that their absence must be noticed soon."""
        return member == self.owner.id or bool(self.seats_of(member))

    def check_entry(self, member: Member, seats: int) -> None:
        """Raise RefusedError unless the member may come in and take that many seats."""
        outside = member.id not in self.members
        if outside and any(mark in self.banned for mark in _ban_marks(member)):
            raise RefusedError(Reason.KICKED, "You were removed from that room.")
        self.check_rules(member)
        if outside and self.locked:
            raise RefusedError(Reason.LOCKED, "That room is locked.")
        if not 0 <= seats <= MAX_PLAYERS_PER_CLIENT - len(self.seats_of(member.id)):
            raise _not_allowed(f"A client can take at most {MAX_PLAYERS_PER_CLIENT} seats.")
        if seats > self.free_seats and not (seats == 1 and self._may_queue(member.id)):
            raise RefusedError(Reason.FULL, "That room has no free seat, but you can watch.")

    def check_rules(self, member: Member) -> None:
        if self.options.settings.rules not in member.rules:
            raise RefusedError(Reason.VERSION, _DAILY_ONLY if self.options.is_daily else _NEW_RULES)

    def admits(self, member: Member) -> bool:
        """Whether the member could take a seat."""
        try:
            self.check_entry(member, 1)
        except RefusedError:
            return False
        return True

    def join(self, member: Member, seats: int, now: float) -> None:
        """Also how a spectator takes a seat or, if none is free, a place in the queue."""
        self.check_entry(member, seats)
        self.members[member.id] = member
        for _ in range(seats):
            if self.free_seats:
                self.waiting.append(person_seat(member, self.seats + self.queue))
            elif not self._queued(member.id):
                self.queue.append(person_seat(member, self.seats + self.queue))
        self.review_start_timer(now)

    def leave_queue(self, member: int, now: float) -> None:
        self.queue = [seat for seat in self.queue if not seat.is_held_by(member)]
        self.review_start_timer(now)

    def leave(self, member: int, now: float) -> None:
        del self.members[member]
        self.left_unaware += self.held_until.pop(member, None) is not None
        self.explaining.pop(member, None)
        own, match = self.seats_of(member), self.match
        if match is not None:
            match.give_up(member)
        for seat in own:
            seat.left = True
        if match is not None and member in self.awaited and not self.between_matches:
            # A match that has not begun can do without them, if enough others are left.
            match.void |= match.over or any(seat.performance.started for seat in own)
        self.awaited.discard(member)
        self.waiting = [seat for seat in self.waiting if not seat.left]
        self.leave_queue(member, now)
        self.fill_from_queue()
        if member == self.owner.id and self.members:
            present = [other for other in self.members if other not in self.held_until]
            seated = [other for other in present if self.seats_of(other)]
            self.owner = self.members[(seated or present or list(self.members))[0]]
        # Someone who waits for the next match could not end the pause.
        if self.options.people and not self._playing():
            self.paused = False
        self.review_start_timer(now)

    def drop(self, member: int, now: float) -> None:
        """The member's connection is lost. A seat, a place in the queue, or the room's ownership,
        is held for them for a while. Anyone else leaves."""
        own = self.seats_of(member) + self._queued(member)
        if not own and member != self.owner.id:
            self.leave(member, now)
            return
        self.held_until[member] = now + self.policy.seat_held
        for seat in own:
            seat.away = True
        if self.halted and member in self.needed:
            self.awaited.add(member)
        self.review_start_timer(now)

    def resume(self, member: int, now: float) -> None:
        self.held_until.pop(member, None)
        self.awaited.discard(member)
        for seat in self.seats_of(member) + self._queued(member):
            seat.away = False
        self.fill_from_queue()
        self.review_start_timer(now)

    def expire(self, now: float) -> list[int]:
        """Remove the members who have not come back in time, and return them."""
        if self.halted:
            return []
        gone = [member for member, until in self.held_until.items() if until <= now]
        for member in gone:
            self.leave(member, now)
        return gone

    def kick(self, owner: int, target: int, now: float) -> None:
        """Remove a member, and bar them from coming back."""
        self._check_owner(owner, "remove people")
        if target not in self.members or target == owner:
            raise _not_allowed("There is no such other person in the room.")
        self.banned = [*self.banned, *_ban_marks(self.members[target])][-_MAX_BANS:]
        rivals = [seat for seat in self.seats_of(target) if seat.performance.started]
        # Removing a rival must be no way to win a match, nor to get out of losing one.
        if self.match is not None and rivals and not self.between_matches:
            self.match.give_up(owner)
            for seat in rivals:
                seat.performance.removed = True
        self.leave(target, now)

    def turn(self, member: int, player: int, direction: Direction, tick: int | None = None) -> None:
        """A `tick` that has passed, or is over a second away, counts as none."""
        seats, board = self.seats, self.board
        own = [index for index, seat in enumerate(seats) if seat.is_held_by(member)]
        if not 0 <= player < len(own):
            raise _not_allowed("You have no such seat in this room.")
        index = own[player]
        # A stamped turn was made before its player saw the pause, and has been drawn.
        if board is None or index >= len(board.snakes) or (self.paused and tick is None):
            return
        seat = seats[index]
        if self.match is not None and not self.between_matches:
            seat.performance.steered = True
            seat.performance.accepted |= self.match.round == 1
        if self.phase is Phase.COUNTDOWN and not board.is_reversal(index, direction):
            # Before the start, a key chooses the first move, and a later key changes it.
            seat.turns.clear()
            seat.turns.push(board, index, direction)
        elif self.phase is Phase.PLAYING:
            near = tick is not None and tick <= board.tick + self.speed + MAX_QUEUED_TURNS
            seat.turns.push(board, index, direction, tick if near else None)

    def configure(self, member: int, options: RoomOptions, now: float) -> None:
        """Change what the next match is. The caller has checked that it can be played."""
        self.check_configure(member, options)
        self.options, self.quick, self.timer_stopped = options, False, False
        if self.match is None:
            self.speed = options.speed
            self.waiting = [*bot_seats(options, self.waiting), *self.people]
        if not options.people:
            self.speed = options.speed
        # Nobody else has agreed to these options yet, and everyone gets the time to read them.
        for seat in self.people + self.queue:
            seat.ready, seat.accepts = False, seat.is_held_by(member)
        if options.people:
            self.phase_ends = None
        self.fill_from_queue()
        if not options.winner_stays:
            self.queue = []
        self.review_start_timer(now)

    def check_configure(self, member: int, options: RoomOptions) -> None:
        self._check_owner(member, "change the match")
        if not self.between_matches:
            raise _not_allowed("The match can be changed once this one is over.")
        if bool(options.people) != bool(self.options.people):
            raise _not_allowed("A room stays either AI-only or with seats for people.")
        if options.people < (seated := len(self.people)):
            raise _not_allowed(f"{seated} seats are taken, so there must be at least that many.")
        for other in self.members.values():
            if options.settings.rules not in other.rules:
                raise _not_allowed(f"{other.name}'s Tailchase is too old for those rules.")

    def fill_from_queue(self) -> None:
        for seat in self.next_in_line[: self.free_seats]:
            self.queue.remove(seat)
            self.waiting.append(seat)

    def set_ready(self, member: int, ready: bool, now: float) -> None:
        """The owner's "not ready" speaks for everyone, which stops the start timer."""
        if self.between_matches:
            everyone = member == self.owner.id and not ready
            for seat in self.people if everyone else self.seats_of(member):
                seat.ready = ready
            self.timer_stopped = self.timer_stopped or everyone
            self.review_start_timer(now)

    def order_start(self, member: int) -> None:
        self._check_owner(member, "start the match")
        if self.options.people and not self.people:
            raise _not_allowed("Nobody has taken a seat yet.")
        if self.between_matches:
            self.start_ordered = True
            for seat in self.seats_of(member):
                seat.accepts = True

    def restart(self, member: int) -> None:
        """Start a daily run afresh. One that is under way is dropped, and has no result."""
        if not self.options.is_daily or not self.seats_of(member):
            raise _not_allowed("Only the player of a daily run can restart it.")
        if self.between_matches:
            self.start_ordered = True
        elif self.match is not None and self.phase is Phase.PLAYING and member in self._playing():
            self.match.restart_ordered = True
        self.paused = False

    def set_locked(self, member: int, locked: bool) -> None:
        self._check_owner(member, "lock the room")
        self.locked = locked

    def set_paused(self, member: int, paused: bool) -> None:
        if not self.options.people:
            self._check_owner(member, "pause")
        elif self._playing() != {member}:
            raise _not_allowed("You can pause only when nobody else plays.")
        self.paused, self.steps = paused, 0
        if paused and self.match is not None and self.phase is Phase.PLAYING:
            self.match.was_paused = True

    def step(self, member: int) -> None:
        self._check_ai_only(member, "step")
        self.paused, self.steps = True, min(self.steps + 1, _MAX_QUEUED_STEPS)

    def set_speed(self, member: int, speed: int) -> None:
        self._check_ai_only(member, "change the speed")
        self.options.check_speed(speed)
        self.speed = speed

    def explain(self, member: int, seats: tuple[int, ...]) -> None:
        """Choose the seats whose reasoning the member is sent."""
        if seats and self.options.people and not self.policy.show_plans:
            raise _not_allowed("A bot's plans stay hidden while people play against it.")
        self.explaining.pop(member, None)
        if wanted := tuple(seat for seat in range(MAX_SNAKES) if seat in seats):
            self.explaining[member] = wanted

    def review_start_timer(self, now: float) -> None:
        """It runs for as long as anyone is ready, or someone queues after a match."""
        if not self.options.people or not self.between_matches:
            return
        rotates = self.next_in_line and self.match and not self.timer_stopped
        if not (any(seat.ready for seat in self.people) or rotates):
            self.phase_ends = None
        elif self.phase_ends is None:
            self.phase_ends = now + self.policy.start_timer

    def _playing(self) -> set[int]:
        """The members who are in a match that is going on."""
        if self.match is None or self.between_matches:
            return set()
        return {seat.member.id for seat in self.match.contenders if seat.member is not None}

    def _queued(self, member: int) -> list[Seat]:
        return [seat for seat in self.queue if seat.is_held_by(member)]

    def _may_queue(self, member: int) -> bool:
        has_place = len(self.queue) < MAX_QUEUE or bool(self._queued(member))
        return self.options.winner_stays and has_place and not self.seats_of(member)

    def _check_owner(self, member: int, action: str) -> None:
        if member != self.owner.id:
            raise _not_allowed(f"Only the room's owner can {action}.")

    def _check_ai_only(self, member: int, action: str) -> None:
        if self.options.people:
            raise _not_allowed(f"You can {action} only in an AI-only room.")
        self._check_owner(member, action)


def _not_allowed(message: str) -> RefusedError:
    return RefusedError(Reason.NOT_ALLOWED, message)


def _ban_marks(member: Member) -> tuple[str, str]:
    """What a ban remembers. A class shares one address, so that counts only without an identity."""
    who = f"identity {member.identity.hex()}" if member.identity else f"address {member.address}"
    return f"name {name_key(member.name)}", who
