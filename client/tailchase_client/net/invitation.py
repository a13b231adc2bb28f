"""What a player passes on so that others can join them."""

from typing import NamedTuple

from tailchase_client.net.connection import Connection
from tailchase_shared.links import page_link, terminal_command
from tailchase_shared.protocol.messages import Feature


class Invitation(NamedTuple):
    # Empty if the server serves no page.
    link: str
    command: str
    # Whether the address works on this computer alone.
    loopback: bool


def invitation(connection: Connection, code: str = "") -> Invitation:
    """The ways into the room with that code or, without one, into the server's lobby."""
    address = connection.login.hosted_at or connection.login.address
    link = page_link(address.url, code) if Feature.PAGE in connection.welcome.features else ""
    return Invitation(link, terminal_command(str(address), code), address.is_loopback)
