"""What a server's ssh gateway and the client's session host say on their pipes."""

from msgspec import Struct

# The module that the gateway runs as a child process.
SESSION_HOST_MODULE = "tailchase_client.cli.ssh"
# Columns and rows that hold the largest board at the largest scale. A client uses no more, since
# its memory grows with its window, and a terminal can claim any size.
LARGEST_WINDOW = 640, 320


class Relay(Struct, frozen=True):
    """How a session reaches its server on behalf of a player."""

    # The path of a Unix socket, on which the server believes `player_address`.
    socket: str
    player_address: str
    # None for a guest.
    secret: bytes | None


class OpenSession(Struct, frozen=True):
    # The path of a pseudo-terminal.
    terminal: str
    # Those that describe the player's terminal.
    variables: dict[str, str]
    name: str
    # The server's address as other players would type it. It is shown, and never dialled.
    server: str
    relay: Relay


class SessionOpened(Struct, frozen=True):
    """A session now holds the terminal, or else none ever will."""
