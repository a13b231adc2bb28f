"""What each message from a greeted client does."""

from tailchase_server import metrics
from tailchase_server.net.addresses import TokenBuckets
from tailchase_server.play.lobby import Lobby
from tailchase_server.play.member import Member
from tailchase_server.play.room import Room
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.settings import MAX_SNAKES
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.packing import MalformedError
from tailchase_shared.token_bucket import TokenBucket

# For the requests that cost the server a snapshot or a search.
COSTLY_PER_SECOND = 2
COSTLY_BURST = 10
COSTLY = (m.Browse, m.Create, m.Quick, m.Join, m.Start, m.Resync, m.AskScores)
# Wrong room codes from one connection. Its address has a limit too.
GUESSES_PER_SECOND = 0.2
GUESS_BURST = 5


class Requests:
    def __init__(self, member: Member, lobby: Lobby, guesses: TokenBuckets) -> None:
        self._member, self._lobby = member, lobby
        self._address_guesses = guesses
        self._guesses = TokenBucket(GUESSES_PER_SECOND, GUESS_BURST)
        self._costly = TokenBucket(COSTLY_PER_SECOND, COSTLY_BURST)

    def handle(self, message: m.Message) -> None:
        """A refusal is answered and the connection goes on. Raises MalformedError."""
        try:
            if isinstance(message, COSTLY) and not self._costly.take():
                raise RefusedError(Reason.TOO_FAST, "That is too many requests. Wait a moment.")
            site = self._lobby.venue.site
            if site is not None and (url := site.elsewhere(message)) is not None:
                self._member.send(m.Redirect(url))
            else:
                self._in_lobby(message)
        except RefusedError as refusal:
            self._decline(refusal.code, str(refusal))
        except SettingsError as error:
            self._decline(Reason.SETTINGS, str(error))

    def catch_up(self) -> None:
        """The client is reading again after falling behind."""
        if self._member.room is None:
            self._lobby.listing.changed()
        else:
            self._lobby.runner(self._member.room).audience.retry()

    def _decline(self, code: str, text: str) -> None:
        metrics.REFUSALS.labels(code).inc()
        self._member.send(m.Error(code, text))

    def _in_lobby(self, message: m.Message) -> None:
        member, lobby = self._member, self._lobby
        match message:
            case m.Turn() if member.room is not None:
                member.room.turn(member, message.player, message.direction)
            case m.Ping():
                member.send(m.Pong(message.id))
            case m.Browse():
                lobby.listing.add(member)
            case m.Create():
                lobby.create(member, message.options, message.seats)
            case m.Quick():
                lobby.quick_match(member)
            case m.Join():
                lobby.join(member, self._find(message.code), message.seats)
            case m.Leave():
                lobby.leave(member)
                member.send(m.Left())
            case m.AskScores():
                self._send_scores()
            case m.Hello():
                raise MalformedError("hello was already sent")
            case _ if member.room is not None:
                self._in_room(member.room, message)
            case _:
                raise RefusedError(Reason.NOT_ALLOWED, "You are not in a room.")

    def _in_room(self, room: Room, message: m.Message) -> None:
        member = self._member
        match message:
            case m.Ready():
                room.set_ready(member, message.ready)
            case m.Start():
                room.order_start(member)
            case m.Lock():
                room.set_locked(member, message.locked)
            case m.Kick():
                self._lobby.kick(member, room, message.member)
            case m.Pause():
                room.set_paused(member, message.paused)
            case m.Step():
                room.step(member)
            case m.Speed():
                room.set_speed(member, message.speed)
            case m.Explain():
                self._explain(room, message.seats)
            case m.Resync():
                self._lobby.runner(room).audience.catch_up(member)

    def _send_scores(self) -> None:
        if (scores := self._lobby.venue.scores) is None:
            self._member.send(m.Scores(problem="This server keeps no scores."))
        else:
            scores.send_scores(self._member)

    def _explain(self, room: Room, seats: tuple[int, ...]) -> None:
        if seats and room.options.people and not self._lobby.venue.practice:
            raise RefusedError(
                Reason.NOT_ALLOWED, "A bot's plans stay hidden while people play against it."
            )
        self._member.explaining = tuple(seat for seat in range(MAX_SNAKES) if seat in seats)
        self._lobby.runner(room).wake()

    def _find(self, code: str) -> Room:
        room = self._lobby.find(code)
        if room is not None and not room.options.private:
            return room
        # Once throttled, even a right guess gets this answer, or guessing would go on.
        allowances = (self._guesses, self._address_guesses[self._member.address])
        if not all(allowance.has() for allowance in allowances):
            raise RefusedError(Reason.TOO_FAST, "Too many wrong codes. Wait a few seconds.")
        if room is None:
            for allowance in allowances:
                allowance.take()
            raise RefusedError(Reason.NO_ROOM, f"There is no room with the code {code[:12]!r}.")
        return room
