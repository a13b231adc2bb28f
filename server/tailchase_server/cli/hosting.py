"""The life of a server's process."""

import asyncio
import gc
import logging
import signal

from msgspec.structs import replace

from tailchase_server import event_loop
from tailchase_server.bots.roster import Roster
from tailchase_server.cli.assembly import open_host_store, run_server
from tailchase_server.cli.invitation import invitation
from tailchase_server.cli.logs import logging_to_stderr
from tailchase_server.cli.open_files import connection_limits
from tailchase_server.cli.options import Options
from tailchase_server.net.session import SessionPolicy
from tailchase_server.room.policy import RoomPolicy

log = logging.getLogger(__name__)

# With Python's own, the mere ebb and flow of a full server's objects sets off collections that find
# nothing, and make ticks late.
_COLLECTOR_THRESHOLDS = (20_000, 3, 5)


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
        open_host_store(options, roster) as storage,
        run_server(
            options, roster, storage, RoomPolicy(), SessionPolicy(), max_sockets=max_sockets
        ) as server,
    ):
        # Not before now, so that a signal can still end a wait for the database.
        for number in (signal.SIGINT, signal.SIGTERM):
            # Windows has no loop.add_signal_handler.
            signal.signal(number, lambda got, _: loop.call_soon_threadsafe(signals.put_nowait, got))
        print(invitation(options, server.address, server.port, server.ssh_port), flush=True)
        # What start-up built lives for ever, and scanning it would only delay ticks.
        gc.freeze()
        gc.set_threshold(*_COLLECTOR_THRESHOLDS)
        if await signals.get() == signal.SIGTERM:
            waits = [asyncio.create_task(server.drain()), asyncio.create_task(signals.get())]
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    log.info("Stopped.")
