"""What a client and its local server say on their pipes, before any socket is open."""

from msgspec import Struct

# The module that the client runs as a child process.
SERVER_MODULE = "tailchase_server.cli.local"


class Start(Struct, frozen=True):
    """The client's only message. The server then runs until its input closes."""

    password: str
    # Names of built-in bots, Python files or URLs.
    bots: tuple[str, ...]
    timeout_ms: int


class Started(Struct, frozen=True, tag=True):
    port: int
    # For each bot in the request, the name by which a room can ask for it.
    bots: tuple[str, ...]


class Failed(Struct, frozen=True, tag=True):
    message: str


Answer = Started | Failed
