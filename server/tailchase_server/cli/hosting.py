"""The life of a server's process."""

import asyncio
import gc
import logging
import signal
import socket
from ipaddress import ip_address

from msgspec.structs import replace

from tailchase_server import event_loop
from tailchase_server.bots.roster import Roster
from tailchase_server.cli.assembly import open_host_store, run_server
from tailchase_server.cli.logs import logging_to_stderr
from tailchase_server.cli.open_files import connection_limits
from tailchase_server.cli.options import Options
from tailchase_server.net.session import SessionPolicy
from tailchase_server.room.policy import RoomPolicy

log = logging.getLogger(__name__)


def host(options: Options) -> None:
    """Serve until told to stop: SIGTERM drains first, and Ctrl+C or a second signal does not."""
    with logging_to_stderr(options.log_level, as_json=options.log_json):
        clients, sockets = connection_limits(options.max_connections)
        event_loop.run(_serve(replace(options, max_connections=clients), sockets))


async def _serve(options: Options, max_sockets: int) -> None:
    loop = asyncio.get_running_loop()
    signals: asyncio.Queue[int] = asyncio.Queue()
    roster = Roster(options.bot, options.timeout_ms)
    async with (
        open_host_store(options) as (scores, site, storage),
        run_server(
            options,
            roster,
            scores,
            site,
            RoomPolicy(),
            SessionPolicy(),
            storage_problems=lambda: storage.problems,
            max_sockets=max_sockets,
        ) as server,
    ):
        # Not before now, so that a signal can still end a wait for the database.
        for number in (signal.SIGINT, signal.SIGTERM):
            # Windows has no loop.add_signal_handler.
            signal.signal(number, lambda got, _: loop.call_soon_threadsafe(signals.put_nowait, got))
        print(invitation(options, server.address, server.port), flush=True)
        # What start-up built lives for ever, and scanning it would only delay ticks.
        gc.freeze()
        if await signals.get() == signal.SIGTERM:
            waits = [asyncio.create_task(server.drain()), asyncio.create_task(signals.get())]
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    log.info("Stopped.")


def invitation(options: Options, address: str, port: int) -> str:
    """How to join. It goes by the address that is bound, since a name may lead to loopback."""
    name, note = options.host, ""
    if ip_address(address).is_loopback:
        note = "Only this machine can connect. Use --host 0.0.0.0 to let others in."
    elif ip_address(address).is_unspecified:
        name = socket.gethostname()
        note = f"Where the name {name} is not known, use this machine's IP address."
        # On a player's machine, that name would mean their own.
        if name.partition(".")[0] == "localhost":
            name, note = "ADDRESS", "In place of ADDRESS, use this machine's IP address."
    scheme, name = "wss://" if options.tls_cert else "", f"[{name}]" if ":" in name else name
    server = options.public_url or f"{scheme}{name}:{port}"
    password = " --password PASSWORD" if options.password else ""
    lines = ["Tailchase is serving. To join:", f"    tailchase --server {server}{password}"]
    return "\n".join([*lines, note] if note and not options.public_url else lines)
