"""The messages of protocol version 1, which docs/internals/protocol.md specifies.

A released message only ever gains fields with defaults. Both sides ignore unknown fields, and
clients ignore unknown messages.
"""

from enum import StrEnum

from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.protocol import dial_in, ladder
from tailchase_shared.protocol.base import Message as Message
from tailchase_shared.protocol.reasoning import Explanation
from tailchase_shared.protocol.rooms import (
    BotInfo,
    ConnectedBotInfo,
    Phase,
    RoomOptions,
    RoomSummary,
    SeatView,
    Spectator,
)
from tailchase_shared.protocol.scores import HighScore, PastMatch, Rating, Record, ScoreTable

PROTOCOL_VERSION = 1
DEFAULT_PORT = 8765
# How long a seat waits for its player to reconnect.
RECONNECT_SECONDS = 30
# The rule sets that every client knows.
FIRST_RULES = (
    "survival",
    "race",
    "battlesnake",
    "battlesnake-wrapped",
    "battlesnake-constrictor",
    "battlesnake-royale",
)


class Hello(Message, frozen=True):
    version: int
    name: str
    password: str | None = None
    secret: bytes | None = None
    resume: str | None = None
    # The rule sets that the client can show. Empty means FIRST_RULES.
    rules: tuple[str, ...] = ()


class Browse(Message, frozen=True):
    pass


class Create(Message, frozen=True):
    options: RoomOptions
    # How many seats this client takes: 0 to watch, 2 for two people at one keyboard.
    seats: int = 1
    # Open it on this node of the site, and do not redirect.
    stay: bool = False


class Quick(Message, frozen=True):
    stay: bool = False


class Join(Message, frozen=True):
    code: str
    seats: int = 1


class Leave(Message, frozen=True):
    pass


class Turn(Message, frozen=True):
    direction: Direction
    # Which of this client's own seats.
    player: int = 0
    # The tick whose move it should be. The server holds it until then.
    tick: int | None = None


class Ready(Message, frozen=True):
    ready: bool = True


class Start(Message, frozen=True):
    pass


class Lock(Message, frozen=True):
    locked: bool


class Kick(Message, frozen=True):
    member: int


class Pause(Message, frozen=True):
    paused: bool


class Step(Message, frozen=True):
    pass


class Speed(Message, frozen=True):
    speed: int


class Explain(Message, frozen=True):
    seats: tuple[int, ...]


class Resync(Message, frozen=True):
    pass


class Ping(Message, frozen=True):
    id: int


class AskScores(Message, frozen=True):
    pass


class AskBest(Message, frozen=True):
    pass


class Configure(Message, frozen=True):
    options: RoomOptions


class Queue(Message, frozen=True):
    queued: bool = True


class Emote(Message, frozen=True):
    # A key of EMOTES.
    emote: str


class Restart(Message, frozen=True):
    pass


class AskRanking(Message, frozen=True):
    # YYYY-MM-DD.
    day: str


class Feature(StrEnum):
    """What a server can do beyond the first release. A client sends only what its server names."""

    STAMPS = "stamps"
    CONFIGURE = "configure"
    QUEUE = "queue"
    EMOTES = "emotes"
    OFFERS = "offers"
    BEST = "best"
    DAILY = "daily"
    # It serves the browser client, so its rooms have links.
    PAGE = "page"
    # Bots may connect to it, and be named in rooms.
    DIAL_IN = "dial_in"
    LADDER = "ladder"


class Welcome(Message, frozen=True):
    version: int
    name: str
    bots: tuple[BotInfo, ...]
    # A private server for one player, where a bot's plans may be seen during play.
    practice: bool = False
    # Each is a Feature, though later servers may know more of them.
    features: tuple[str, ...] = ()
    # The hello's token has got its place back, and `joined` follows.
    resumed: bool = False


class Rooms(Message, frozen=True):
    rooms: tuple[RoomSummary, ...]
    total: int
    # How many clients are connected, to the whole site.
    online: int | None = None
    # Those that have dialled in. A room's options can name them as they do the welcome's.
    bots: tuple[ConnectedBotInfo, ...] = ()


class Joined(Message, frozen=True):
    code: str
    member: int
    token: str
    options: RoomOptions


class RoomState(Message, frozen=True):
    phase: Phase
    # Seat i steers snake i. Seats beyond the board's snakes wait for the next match.
    seats: tuple[SeatView, ...]
    owner: int
    speed: int
    spectators: int = 0
    # The first few of them.
    watching: tuple[Spectator, ...] = ()
    # Both count from 1.
    match: int = 0
    round: int = 0
    wins_needed: int = 1
    # The seat that won the match, once finished.
    champion: int | None = None
    # Until the next phase, where a timer is running.
    wait_ms: int | None = None
    locked: bool = False
    paused: bool = False
    # Those who wait for a seat, first in line first.
    queue: tuple[Spectator, ...] = ()
    # The seats that will go to the queue when the next match starts.
    giving_way: tuple[int, ...] = ()
    # A quick match in which only a bot is the rival so far. Leaving it costs nothing.
    warm_up: bool = False
    # While the round waits for a bot to compile, the percentage that is done.
    compiled: int | None = None
    # Why nothing is happening, after the server was interrupted.
    hold: str | None = None
    # The match has no winner, because a player did not come back after an interruption.
    void: bool = False


class BoardState(Message, frozen=True):
    snapshot: Snapshot


class Ticks(Message, frozen=True, array_like=True):
    # The board's tick, and now and then its checksum, after the last diff.
    tick: int
    diffs: tuple[Diff, ...]
    checksum: int | None = None


class Reasoning(Message, frozen=True):
    explanation: Explanation


class Pong(Message, frozen=True):
    id: int


class Left(Message, frozen=True):
    """The client is no longer in its room. `code` is a Reason, unless it asked to leave."""

    code: str | None = None
    message: str = ""


class Scores(Message, frozen=True):
    tables: tuple[ScoreTable, ...] = ()
    # The asker's own.
    records: tuple[Record, ...] = ()
    ratings: tuple[Rating, ...] = ()
    recent: tuple[PastMatch, ...] = ()
    # Why there are none.
    problem: str | None = None


class Result(Message, frozen=True):
    """What came of a match for this client's first seat. It follows the match's end."""

    code: str
    match: int
    # It is on the server's disk or in its database.
    saved: bool = False
    # Why it counts for less than usual, or not yet.
    note: str = ""
    # The most food in one round, and their high score in this category, this match included.
    score: int = 0
    best: int | None = None
    personal_best: bool = False
    rating: int | None = None
    rating_change: int | None = None
    # After a daily run, the place of their best that day.
    rank: int | None = None


class Ranking(Message, frozen=True):
    """Each player's best daily run of one day. A score is a number of ticks."""

    day: str
    runs: tuple[HighScore, ...] = ()
    players: int = 0
    # Why there are none.
    problem: str | None = None


class Best(Message, frozen=True):
    """The asker's high score in the category of their room's match."""

    code: str
    match: int
    # None if they have none, or if such a match sets no high score.
    score: int | None = None


class Redirect(Message, frozen=True):
    """The last request is for another node of the site. Nothing was done here."""

    url: str


class Nodes(Message, frozen=True):
    """The live nodes of the site, this one first. Sent after the welcome, and when they change."""

    urls: tuple[str, ...]


class Configured(Message, frozen=True):
    options: RoomOptions


class Emoted(Message, frozen=True):
    member: int
    name: str
    emote: str


class Offer(Message, frozen=True):
    """Whether someone else wants a quick match too. `quick` takes it up."""

    open: bool
    # None if they are on another node.
    name: str | None = None
    # They are waiting now, and not playing a bot, so the match would start at once.
    waiting: bool = False


class Notice(Message, frozen=True):
    message: str


class Error(Message, frozen=True):
    # A Reason, though later servers may know more of them.
    code: str
    message: str
    # The server closes the connection after this.
    fatal: bool = False
    # The type of the message that is refused, unless this is fatal.
    request: str | None = None


FROM_CLIENT: dict[str, type[Message]] = {
    "hello": Hello,
    "browse": Browse,
    "create": Create,
    "quick": Quick,
    "join": Join,
    "leave": Leave,
    "turn": Turn,
    "ready": Ready,
    "start": Start,
    "lock": Lock,
    "kick": Kick,
    "pause": Pause,
    "step": Step,
    "speed": Speed,
    "explain": Explain,
    "resync": Resync,
    "ping": Ping,
    "ask_scores": AskScores,
    "configure": Configure,
    "queue": Queue,
    "emote": Emote,
    "ask_best": AskBest,
    "restart": Restart,
    "ask_ranking": AskRanking,
    **dial_in.FROM_CLIENT,
    **ladder.FROM_CLIENT,
}
FROM_SERVER: dict[str, type[Message]] = {
    "welcome": Welcome,
    "rooms": Rooms,
    "joined": Joined,
    "room": RoomState,
    "board": BoardState,
    "ticks": Ticks,
    "reasoning": Reasoning,
    "pong": Pong,
    "left": Left,
    "scores": Scores,
    "result": Result,
    "ranking": Ranking,
    "redirect": Redirect,
    "nodes": Nodes,
    "configured": Configured,
    "emoted": Emoted,
    "offer": Offer,
    "best": Best,
    "notice": Notice,
    "error": Error,
    **dial_in.FROM_SERVER,
    **ladder.FROM_SERVER,
}


class Reason(StrEnum):
    """Why a server refuses something."""

    MALFORMED = "malformed"
    VERSION = "version"
    PASSWORD = "password"
    NAME = "name"
    TOO_SLOW = "too_slow"
    TOO_FAST = "too_fast"
    TOO_BIG = "too_big"
    FULL = "full"
    ORIGIN = "origin"
    SETTINGS = "settings"
    NO_ROOM = "no_room"
    LOCKED = "locked"
    KICKED = "kicked"
    NOT_ALLOWED = "not_allowed"
    SEAT_GONE = "seat_gone"
    REPLACED = "replaced"
    SHUTDOWN = "shutdown"
    HOST_LEFT = "host_left"
    FAILED = "failed"


class RefusedError(TailchaseError):
    """A request that a server turns down."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
