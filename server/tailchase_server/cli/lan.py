"""The server behind "Host a game", which is open to the local network.

The client runs it as a child process and sends one `Host`. It has the defaults of
`tailchase-server`, and serves until its input closes, so it cannot outlive the client.
"""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import suppress

from tailchase_server import event_loop
from tailchase_server.bots.roster import Roster
from tailchase_server.cli.assembly import open_host_store, run_server
from tailchase_server.cli.logs import logging_to_stderr
from tailchase_server.cli.open_files import connection_limits
from tailchase_server.cli.options import Options, private_options
from tailchase_server.net.session import SessionPolicy
from tailchase_server.play.client import Client
from tailchase_server.play.lobby import Lobby
from tailchase_server.room.policy import RoomPolicy
from tailchase_shared.errors import TailchaseError
from tailchase_shared.process import Parent
from tailchase_shared.protocol.local import CountGuests, Failed, Guests, Host, Started
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.rooms import Phase
from tailchase_shared.sockets import socket_problem

_EVERY_ADDRESS = "0.0.0.0"
_PORTS_IN_ORDER = 10


def free_port(usual: int) -> int:
    """The usual port, or one soon after it, or else any. Raises TailchaseError.

    Players' identities depend on the port, so it should be the same from one day to the next.
    """
    for port in range(usual, usual + _PORTS_IN_ORDER):
        with suppress(OSError):
            return _try_port(port)
    try:
        return _try_port(0)
    except OSError as error:
        raise TailchaseError(
            f"No port could be opened: {socket_problem(error)}. Check your firewall, and try again."
        ) from None


def _try_port(port: int) -> int:
    # macOS and Windows would share the port with a server on loopback, which the host's own client
    # would then reach instead.
    for address in ("127.0.0.1", _EVERY_ADDRESS):
        with socket.create_server((address, port)) as trial:
            port = trial.getsockname()[1]
    return port


def _count_guests(lobby: Lobby, host: int | None) -> Guests:
    """Those whose place is held count too: a phone drops its connection whenever it is locked."""
    playing = [client for client in lobby.clients.values() if _is_playing(client)]
    return Guests(max(0, len(lobby.clients) - 1), sum(client.id != host for client in playing))


def _is_playing(client: Client) -> bool:
    room = client.room
    if room is None or room.phase in (Phase.WAITING, Phase.FINISHED):
        return False
    return bool(room.seats_of(client.id))


async def _serve(order: Host, parent: Parent, questions: Iterator[CountGuests]) -> None:
    clients, sockets = connection_limits(Options().max_connections)
    options = private_options(
        host=_EVERY_ADDRESS, port=free_port(order.port), max_connections=clients
    )
    roster = Roster(options.bot, options.timeout_ms)
    async with (
        open_host_store(options, roster, saves_rooms=False) as storage,
        run_server(
            options, roster, storage, RoomPolicy(), SessionPolicy(), max_sockets=sockets
        ) as server,
    ):
        parent.send(Started(server.port, ()))
        while (question := await asyncio.to_thread(next, questions, None)) is not None:
            parent.send(_count_guests(server.lobby, question.host))
        await storage.scores.settle()
        farewell = RefusedError(Reason.HOST_LEFT, f"{order.name} has stopped hosting.")
        for connection in server.admission.connections:
            connection.refuse(farewell)


def main() -> None:
    parent = Parent()
    if (order := next(parent.messages(Host), None)) is not None:
        try:
            with logging_to_stderr("warning", as_json=False):
                event_loop.run(_serve(order, parent, parent.messages(CountGuests)))
        except TailchaseError as error:
            parent.send(Failed(str(error)))


if __name__ == "__main__":
    main()
