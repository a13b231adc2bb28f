"""The life of a server's process."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from contextlib import suppress
from ipaddress import ip_address

from tailchase_server.bots.roster import Roster
from tailchase_server.cli.assembly import open_host_store, run_server
from tailchase_server.cli.logs import logging_to_stderr
from tailchase_server.cli.options import Options
from tailchase_server.net.session import SessionPolicy
from tailchase_server.room.policy import RoomPolicy

log = logging.getLogger(__name__)

_SPARE_FILES = 256


def host(options: Options) -> None:
    """Serve until told to stop: SIGTERM drains first, and Ctrl+C or a second signal does not."""
    allow_open_files(2 * options.max_connections + _SPARE_FILES)
    with logging_to_stderr(options.log_level, as_json=options.log_json):
        asyncio.run(_serve(options))


async def _serve(options: Options) -> None:
    loop = asyncio.get_running_loop()
    signals: asyncio.Queue[int] = asyncio.Queue()
    roster = Roster(options.bot, options.timeout_ms)
    async with (
        open_host_store(options) as (scores, site),
        run_server(options, roster, scores, site, RoomPolicy(), SessionPolicy()) as server,
    ):
        # Not before now, so that a signal can still end a wait for the database.
        for number in (signal.SIGINT, signal.SIGTERM):
            # Windows has no loop.add_signal_handler.
            signal.signal(number, lambda got, _: loop.call_soon_threadsafe(signals.put_nowait, got))
        print(invitation(options, server.port), flush=True)
        # What start-up built lives for ever, and scanning it would only delay ticks.
        gc.freeze()
        if await signals.get() == signal.SIGTERM:
            waits = [asyncio.create_task(server.drain()), asyncio.create_task(signals.get())]
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    log.info("Stopped.")


def invitation(options: Options, port: int) -> str:
    name, everywhere, local = options.host, not options.host, options.host == "localhost"
    with suppress(ValueError):
        everywhere, local = ip_address(name).is_unspecified, ip_address(name).is_loopback
    name = socket.gethostname() if everywhere else f"[{name}]" if ":" in name else name
    address = f"wss://{name}:{port}" if options.tls_cert else f"{name}:{port}"
    address = options.public_url or address
    password = " --password PASSWORD" if options.password else ""
    lines = ["Tailchase is serving. To join:", f"    tailchase --server {address}{password}"]
    if local and not options.public_url:
        lines.append("Only this machine can connect. Use --host 0.0.0.0 to let others in.")
    elif everywhere and not options.public_url:
        lines.append(f"Where the name {name} is not known, use this machine's IP address.")
    return "\n".join(lines)


def allow_open_files(wanted: int) -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if soft != resource.RLIM_INFINITY and soft < allowed:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
