"""What a client and the servers that it starts say on their pipes."""

from msgspec import Struct

from tailchase_shared.game.snapshot import Snapshot

# The modules that the client runs as child processes: for local play, and to host a game.
SERVER_MODULE = "tailchase_server.cli.local"
LAN_SERVER_MODULE = "tailchase_server.cli.lan"


class Start(Struct, frozen=True):
    """The only message to the local server, which then runs until its input closes."""

    password: str
    # Names of built-in bots, Python files or URLs.
    bots: tuple[str, ...]
    timeout_ms: int
    # A position to play on from. It comes by the pipe, so no socket can give a server a board.
    opening: Snapshot | None = None


class Started(Struct, frozen=True, tag=True):
    port: int
    # For each bot in the request, the name by which a room can ask for it.
    bots: tuple[str, ...]


class Failed(Struct, frozen=True, tag=True):
    message: str


class Host(Struct, frozen=True):
    """The first message to a hosted server, which then runs until its input closes."""

    # The host's, for telling guests who has left.
    name: str
    # Another is taken if this one is in use.
    port: int


class CountGuests(Struct, frozen=True):
    """Every later message to a hosted server. It is answered with `Guests`."""

    # The host's member id, if they are in a room.
    host: int | None


class Guests(Struct, frozen=True, tag=True):
    connected: int
    # How many of those have a seat in a running match.
    playing: int


Answer = Started | Failed
LanAnswer = Started | Failed | Guests
