"""What the server asks of the store about saved rooms, and what comes back."""

from msgspec import Struct

# A saved room that no server has run for this long is deleted.
KEEP_SECONDS = 600.0
# How long a room with a player of the first release waits for its own node to restart.
PINNED_SECONDS = 20.0


class Process(Struct, frozen=True):
    """A running server. A room belongs to one at a time."""

    # Random, so it tells apart the processes that have had one address.
    run: str
    # A node's public URL, or else the machine's name and the host and port that it listens on.
    address: str


class Checkpoint(Struct, frozen=True):
    """A room at one moment. These wait on disk too, so it only gains fields with defaults."""

    id: str
    code: str
    process: Process
    # A process counts these up, so that a late one cannot replace a newer one.
    serial: int
    # Only the server reads the state, which is None once the room has closed.
    format: int = 0
    state: bytes | None = None
    # The key of the result that its unfinished match will have.
    match: str = ""
    # The hashes of its players' tokens and secrets, in hexadecimal.
    players: str = ""
    # Some of them have yet to come back to it.
    awaits_players: bool = False
    # One of them has a client of the first release, which resumes only where it was.
    pinned: bool = False
    # The process has stopped the room for good, so any other may take it up.
    released: bool = False
    # The room's count of members who have left without knowing it.
    left_unaware: int = 0


class SaveRooms(Struct, frozen=True, tag=True):
    """Answered with None. The checkpoint of a room that is now another process's is ignored."""

    checkpoints: tuple[Checkpoint, ...]


class KeepRooms(Struct, frozen=True, tag=True):
    """Keeps these from expiring. Answered with the ids of those that another process has taken."""

    run: str
    ids: tuple[str, ...]


class ReadCodes(Struct, frozen=True, tag=True):
    """Answered with the codes of all saved rooms that have this length and ending."""

    length: int
    ending: str


class FindSeat(Struct, frozen=True, tag=True):
    """Answered with the code of a saved room that waits for this player, or an empty one."""

    run: str
    identity: bytes


class Wanted(Struct, frozen=True):
    """A room, by its id or else its code."""

    id: str = ""
    code: str = ""
    # The hashes of the token and the secret of the client who wants it.
    token: bytes | None = None
    identity: bytes | None = None


class FindRooms(Struct, frozen=True, tag=True):
    """Takes those that the asking process may take. Answered with a Whereabouts for each."""

    asker: Process
    serial: int
    # The latest that the asker can read.
    format: int
    # How many more rooms the asker could run.
    space: int
    wanted: tuple[Wanted, ...]


class Taken(Struct, frozen=True, tag=True):
    id: str
    code: str
    state: bytes
    # It was saved as it stopped. Otherwise play went on after this checkpoint.
    exact: bool
    # Its node may be cut off and still alive, and then needs time to notice and stop it.
    contested: bool


class Elsewhere(Struct, frozen=True, tag=True):
    code: str
    url: str


class NotYet(Struct, frozen=True, tag=True):
    """It may not be taken by this process or for this client, but that can change in seconds."""


class TooNew(Struct, frozen=True, tag=True):
    """It is left for a server of the release that saved it."""

    id: str
    code: str
    format: int


# None if there is no such room.
Whereabouts = Taken | Elsewhere | NotYet | TooNew | None
RoomRequest = SaveRooms | KeepRooms | ReadCodes | FindSeat | FindRooms
