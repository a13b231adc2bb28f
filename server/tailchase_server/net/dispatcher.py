"""What each message from a greeted client does."""

import time

from tailchase_server import metrics
from tailchase_server.net.addresses import TokenBuckets
from tailchase_server.net.bot_session import BotSession
from tailchase_server.net.connection import ClientConnection
from tailchase_server.net.services import Cluster, Ladder, SavedRooms, Scoreboard
from tailchase_server.play.client import Client
from tailchase_server.play.lobby import Lobby
from tailchase_server.play.moving import MovingError, SearchError
from tailchase_server.room.room import Room
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.daily.days import parse_day
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import decode_frequent, type_name
from tailchase_shared.protocol.dial_in import BotMove, BotReady, EnterBot, WithdrawBot
from tailchase_shared.protocol.ladder import LadderRequest
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.packing import MalformedError
from tailchase_shared.protocol.rooms import EMOTES
from tailchase_shared.token_bucket import TokenBucket

# For the requests that cost the server a snapshot or a search.
COSTLY_PER_SECOND = 2
COSTLY_BURST = 10
COSTLY = (
    m.Browse,
    m.Create,
    m.Quick,
    m.Join,
    m.Start,
    m.Configure,
    m.Resync,
    m.AskScores,
    m.AskBest,
    m.AskRanking,
    EnterBot,
)
# Wrong room codes from one connection. Its address has a limit too.
GUESSES_PER_SECOND = 0.2
GUESS_BURST = 5
EMOTES_PER_SECOND = 0.33
EMOTE_BURST = 3


class Dispatcher:
    """Hands one connection's requests to the lobby, its room, its bot or the ladder. A request that
    is refused is answered with an error, and the connection goes on."""

    def __init__(
        self,
        connection: ClientConnection,
        client: Client,
        lobby: Lobby,
        scores: Scoreboard,
        cluster: Cluster | None,
        ladder: Ladder | None,
        saved: SavedRooms | None,
        address_guesses: TokenBuckets,
    ) -> None:
        self._client, self._lobby, self._scores, self._cluster = client, lobby, scores, cluster
        self._ladder, self._saved, self._address_guesses = ladder, saved, address_guesses
        self._bot = BotSession(connection, client.member, lobby.bots, scores, ladder, self._decline)
        self._guesses = TokenBucket(GUESSES_PER_SECOND, GUESS_BURST)
        self._emotes = TokenBucket(EMOTES_PER_SECOND, EMOTE_BURST)
        self._costly = TokenBucket(COSTLY_PER_SECOND, COSTLY_BURST)
        # It answers the present `join`, unless the room turns out to be here or on another node.
        self._failed_search: SearchError | None = None

    def handle(self, message: m.Message) -> None:
        """Raises MalformedError."""
        if isinstance(message, BotMove | BotReady):
            self._bot.link.receive(message)
            return
        try:
            if isinstance(message, COSTLY):
                self._check_rate()
            if (url := self._elsewhere(message)) is not None:
                self._client.send(m.Redirect(url))
            elif isinstance(message, EnterBot | WithdrawBot):
                self._bot.request(message)
            else:
                self._in_lobby(message)
        except RefusedError as refusal:
            self._decline(message, refusal.code, str(refusal))
        except SettingsError as error:
            self._decline(message, Reason.SETTINGS, str(error))

    def shortcut(self, frame: bytes) -> bool:
        """Handle a ping or a turn, which nearly all messages are, and say whether it was one."""
        client, message = self._client, decode_frequent(frame)
        if isinstance(message, m.Ping):
            client.send(m.Pong(message.id))
        elif message is not None:
            self.handle(message)
        return message is not None

    async def prepare_for(self, request: m.Message) -> bool:
        """Learn where a costly request belongs. Returns False if that has answered it."""
        self._failed_search = None
        if isinstance(request, m.Join) and self._saved is not None and self._may_search():
            try:
                moved = await self._saved.by_code(request.code, self._client.member.identity)
            except SearchError as error:
                moved, self._failed_search = None, error
            except MovingError as error:
                self._costly.take()
                self._decline(request, error.code, str(error))
                return False
            if moved is not None:
                self._costly.take()
                self._client.send(m.Redirect(moved.url))
                return False
        if self._cluster is not None:
            await self._cluster.prepare_for(request)
        return True

    async def ask_ladder(self, request: LadderRequest) -> None:
        try:
            self._check_rate()
            if (url := self._elsewhere(request)) is not None:
                self._client.send(m.Redirect(url))
            elif self._ladder is None:
                raise RefusedError(Reason.NOT_ALLOWED, "This server runs no ladder.")
            else:
                await self._ladder.handle(self._client, request)
        except RefusedError as refusal:
            self._decline(request, refusal.code, str(refusal))

    async def close(self) -> None:
        """The connection has ended."""
        await self._bot.close()

    def catch_up(self) -> None:
        """The client is reading again after falling behind."""
        if self._ladder is not None:
            self._ladder.catch_up(self._client)
        if self._client.room is None:
            self._lobby.listing.changed()
        else:
            self._lobby.driver(self._client.room).broadcaster.retry()

    def _check_rate(self) -> None:
        if not self._costly.take():
            raise RefusedError(Reason.TOO_FAST, "That is too many requests. Wait a moment.")

    def _elsewhere(self, request: m.Message) -> str | None:
        """The node of the site that should serve the request, unless it is this one."""
        if isinstance(request, EnterBot | LadderRequest) and self._ladder is not None:
            return self._ladder.elsewhere()
        if self._cluster is None:
            return None
        if isinstance(request, m.Create) and any(map(self._lobby.bots.find, request.options.bots)):
            return None
        return self._cluster.elsewhere(request)

    def _decline(self, request: m.Message, code: str, text: str) -> None:
        metrics.REFUSALS.labels(code).inc()
        self._client.send(m.Error(code, text, request=type_name(request)))

    def _in_lobby(self, message: m.Message) -> None:
        client, lobby = self._client, self._lobby
        match message:
            case m.Turn() if client.room is not None:
                client.room.turn(client.id, message.player, message.direction, message.tick)
            case m.Ping():
                client.send(m.Pong(message.id))
            case m.Browse():
                lobby.listing.add(client)
            case m.Create():
                lobby.create(client, message.options, message.seats)
            case m.Quick():
                lobby.quick_match(client)
            case m.Join():
                lobby.join(client, self._find(message.code), message.seats)
            case m.Leave():
                lobby.leave(client)
                client.send(m.Left())
            case m.AskScores() | m.AskRanking():
                self._look_up(message)
            case m.Hello():
                raise MalformedError("hello was already sent")
            case _ if client.room is not None:
                self._in_room(client.room, message)
            case _:
                raise RefusedError(Reason.NOT_ALLOWED, "You are not in a room.")

    def _look_up(self, request: m.AskScores | m.AskRanking) -> None:
        if isinstance(request, m.AskScores):
            self._scores.send_scores(self._client)
        else:
            self._scores.send_ranking(self._client, parse_day(request.day).isoformat())

    def _in_room(self, room: Room, message: m.Message) -> None:
        client, driver = self._client, self._lobby.driver(room)
        match message:
            case m.Resync():
                driver.broadcaster.catch_up(client)
            case m.Explain():
                room.explain(client.id, message.seats)
                driver.wake()
            case m.AskBest():
                self._scores.send_best(client, room)
            case m.Kick():
                self._lobby.kick(client, room, message.member)
            case m.Configure():
                self._lobby.configure(client, room, message.options)
            case m.Restart():
                self._lobby.check_open()
                room.restart(client.id)
                driver.changed()
            case m.Emote():
                self._check_emote(message.emote)
                driver.broadcaster.emote(client.member, message.emote)
            case _:
                _change_room(room, client.id, message)
                driver.changed()

    def _check_emote(self, emote: str) -> None:
        if emote not in EMOTES:
            raise RefusedError(Reason.NOT_ALLOWED, "There is no such emote.")
        if not self._emotes.take():
            raise RefusedError(Reason.TOO_FAST, "That is too many emotes. Wait a moment.")

    def _guess_buckets(self) -> tuple[TokenBucket, TokenBucket]:
        return self._guesses, self._address_guesses[self._client.member.address]

    def _may_search(self) -> bool:
        return all(bucket.has() for bucket in (self._costly, *self._guess_buckets()))

    def _find(self, code: str) -> Room:
        room = self._lobby.find(code)
        if room is not None and not room.options.private:
            return room
        # Once throttled, even a right guess gets this answer, or guessing would go on.
        buckets = self._guess_buckets()
        if not all(bucket.has() for bucket in buckets):
            raise RefusedError(Reason.TOO_FAST, "Too many wrong codes. Wait a few seconds.")
        if room is None:
            for bucket in buckets:
                bucket.take()
            missing = f"There is no room with the code {code[:12]!r}."
            raise self._failed_search or RefusedError(Reason.NO_ROOM, missing)
        return room


def _change_room(room: Room, member: int, message: m.Message) -> None:
    match message:
        case m.Ready():
            room.set_ready(member, message.ready, time.monotonic())
        case m.Start():
            room.order_start(member)
        case m.Queue(queued=True):
            room.join(room.members[member], 1, time.monotonic())
        case m.Queue():
            room.leave_queue(member, time.monotonic())
        case m.Lock():
            room.set_locked(member, message.locked)
        case m.Pause():
            room.set_paused(member, message.paused)
        case m.Step():
            room.step(member)
        case m.Speed():
            room.set_speed(member, message.speed)
