"""The private server behind local play.

The client runs it as a child process and sends one `Start`. It answers, and then serves until its
input closes, so it cannot outlive the client.
"""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import count

from msgspec.structs import replace
from rich.cells import set_cell_size

from tailchase_server import event_loop
from tailchase_server.bots.catalog import BUILT_IN
from tailchase_server.bots.roster import Roster
from tailchase_server.bots.specs import resolve
from tailchase_server.cli.assembly import open_local_store, run_server
from tailchase_server.cli.logs import logging_to_stderr
from tailchase_server.cli.options import private_options
from tailchase_server.controllers.factory import probe
from tailchase_server.net.session import SessionPolicy
from tailchase_server.room.policy import RoomPolicy
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.settings import MAX_SNAKES
from tailchase_shared.process import Parent
from tailchase_shared.protocol.local import Failed, Start, Started
from tailchase_shared.protocol.names import MAX_NAME_WIDTH
from tailchase_shared.protocol.rooms import MAX_SPEED

ROOM_POLICY = RoomPolicy(show_plans=True, show_faults=True)
# The only player may be a suspended process, or on a sleeping laptop.
SESSION_POLICY = SessionPolicy(practice=True, silence=86_400, player_silence=86_400)


async def _name_bots(specs: Sequence[str]) -> dict[str, str]:
    """A name for each spec, by which the client can then ask for it."""
    names: dict[str, str] = {}
    for spec in dict.fromkeys(specs):
        kind = await probe(resolve(spec))
        taken = {*BUILT_IN, *(name.lower() for name in names.values())} if kind.external else ()
        stem = set_cell_size(kind.name.replace("=", "-"), MAX_NAME_WIDTH - 2).strip()
        numbered = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        names[spec] = next(name for name in numbered if name.lower() not in taken)
    return names


async def _serve(order: Start, parent: Parent, messages: Iterator[Start]) -> None:
    names = await _name_bots(order.bots)
    options = private_options(
        port=0,
        no_web=True,
        password=order.password,
        bot=tuple(f"{name}={spec}" for spec, name in names.items() if name not in BUILT_IN),
        timeout_ms=order.timeout_ms,
        max_ai_moves=MAX_SPEED * MAX_SNAKES,
    )
    roster = Roster(options.bot, options.timeout_ms)
    rooms = replace(ROOM_POLICY, opening=order.opening)
    async with (
        open_local_store(options, roster, resumed=order.opening is not None) as storage,
        run_server(options, roster, storage, rooms, SESSION_POLICY) as server,
    ):
        parent.send(Started(server.port, tuple(names[spec] for spec in order.bots)))
        await asyncio.to_thread(next, messages, None)
        # It is the player who has gone, not the server, so an unfinished match is theirs to lose.
        for client in list(server.lobby.clients.values()):
            server.lobby.leave(client)


def main() -> None:
    parent = Parent()
    messages = parent.messages(Start)
    if (order := next(messages, None)) is not None:
        try:
            with logging_to_stderr("warning", as_json=False):
                event_loop.run(_serve(order, parent, messages))
        except TailchaseError as error:
            parent.send(Failed(str(error)))


if __name__ == "__main__":
    main()
