"""What the server asks of the store's process, and what comes back."""

from msgspec import Struct

from tailchase_server.store.ladder_messages import LadderRead, LadderWrite, LeaseRequest, ReadSeason
from tailchase_server.store.results import MatchResult
from tailchase_server.store.room_messages import FindSeat, RoomRequest
from tailchase_shared.protocol.rooms import ConnectedBotInfo, RoomSummary
from tailchase_shared.protocol.scores import Category

# A node that has not written for this long is out of the directory.
SILENCE_SECONDS = 7.0


class Setup(Struct, frozen=True):
    """The process's first input. It goes through the pipe so that no process list shows a URL."""

    # The SQLite file, which is used unless there is a URL.
    file: str
    url: str = ""
    # Whether a database that does not exist is made. If not, it has gone missing.
    create: bool = True


class Open(Struct, frozen=True, tag=True):
    """Answered with Opened."""

    public_url: str = ""


class Opened(Struct, frozen=True):
    name: str
    spool: str
    private_key: bytes
    # With a public URL, the node's number.
    node: int | None


class CheckWriting(Struct, frozen=True, tag=True):
    """Answered with None, if the database takes writes."""


class File(Struct, frozen=True, tag=True):
    """Answered with a Receipt for each entrant."""

    result: MatchResult


class ReadScores(Struct, frozen=True, tag=True):
    """Answered with a frame that is ready to send."""

    name: str
    identity: bytes | None
    # The built-in bots' names that the host's own bots have.
    replaced: frozenset[str] = frozenset()


class ReadBest(Struct, frozen=True, tag=True):
    """Answered with the person's high score, or 0."""

    name: str
    identity: bytes | None
    category: Category


class ReadRanking(Struct, frozen=True, tag=True):
    """Answered with a Ranking."""

    day: str
    name: str
    identity: bytes | None


class CheckName(Struct, frozen=True, tag=True):
    """Answered with whether the name is someone else's."""

    name: str
    identity: bytes | None


class ClaimName(Struct, frozen=True, tag=True):
    """Answered with whether the name is now this identity's."""

    name: str
    identity: bytes


class Status(Struct):
    """Nodes of different releases read each other's, so it only gains fields with defaults."""

    # Rooms, plus the people in them.
    load: int = 0
    public_rooms: int = 0
    takes_rooms: bool = False
    # Someone there is waiting for a quick match.
    quick: bool = False
    # Someone there wants one, and may be playing a bot meanwhile.
    seeking: bool = False
    online: int = 0
    # Those that can be challenged there.
    bots: tuple[ConnectedBotInfo, ...] = ()


class Heartbeat(Struct, frozen=True, tag=True):
    """A node's sign of life. Answered with a Directory."""

    node: int
    run: str
    status: Status
    changed: tuple[RoomSummary, ...] = ()
    closed: tuple[str, ...] = ()
    # `changed` is all the rooms that it lists.
    whole: bool = False
    # A process that has just started replaces whichever had its address before.
    first: bool = False


class Retire(Struct, frozen=True, tag=True):
    node: int
    run: str


class Peer(Struct, frozen=True):
    node: int
    url: str
    status: Status


class Directory(Struct, frozen=True):
    """The other live nodes, and the best of their rooms."""

    peers: tuple[Peer, ...] = ()
    rooms: tuple[RoomSummary, ...] = ()
    # The address of the node that runs the ladder, if one does.
    ladder: str = ""


Request = (
    Open
    | CheckWriting
    | File
    | ReadScores
    | ReadBest
    | ReadRanking
    | CheckName
    | ClaimName
    | Heartbeat
    | Retire
    | RoomRequest
    | LeaseRequest
    | LadderWrite
    | LadderRead
)


def lane(request: Request) -> str:
    """Each lane is served in order, and none waits for another."""
    if isinstance(request, ReadScores | ReadBest | ReadRanking | CheckName | FindSeat):
        return "reading"
    if isinstance(request, RoomRequest):
        return "rooms"
    # The ladder is loaded after every write before it, even one that outlasted its patience.
    if isinstance(request, LadderWrite) or request == ReadSeason():
        return "ladder filing"
    if isinstance(request, LadderRead):
        return "ladder reading"
    return "directory" if isinstance(request, Heartbeat | Retire | LeaseRequest) else "filing"


class Reply(Struct, frozen=True):
    # The request's.
    number: int
    # In msgpack.
    answer: bytes = b""
    problem: str | None = None
    # The problem is a LadderRefusedError.
    refused: bool = False


# What the process sends: a reply, a warning for the server's log, or None as a sign of life.
Output = Reply | str | None
