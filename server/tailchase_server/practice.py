"""The private server behind local play.

The client runs it as a child process and sends one `Start`. It answers, and then serves until its
input closes, so it cannot outlive the client.
"""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import count

from rich.cells import set_cell_size

from tailchase_server.bots.catalog import BUILT_IN
from tailchase_server.bots.specs import probe, resolve
from tailchase_server.logs import logging_to_stderr
from tailchase_server.net.server import Server
from tailchase_server.options import Options
from tailchase_server.play.venue import Timing, Venue
from tailchase_server.store.opening import open_store
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.settings import MAX_SNAKES
from tailchase_shared.process import Parent
from tailchase_shared.protocol.local import Failed, Start, Started
from tailchase_shared.protocol.names import MAX_NAME_WIDTH
from tailchase_shared.protocol.rooms import MAX_SPEED

# The only player may be a suspended process, or on a sleeping laptop.
_PATIENT = Timing(silence=86_400, player_silence=86_400)


def _name_bots(specs: Sequence[str]) -> dict[str, str]:
    """A name for each spec, by which the client can then ask for it."""
    names: dict[str, str] = {}
    for spec in dict.fromkeys(specs):
        kind = resolve(spec)
        probe(kind)
        taken = {*BUILT_IN, *(name.lower() for name in names.values())} if kind.external else ()
        stem = set_cell_size(kind.name.replace("=", "-"), MAX_NAME_WIDTH - 2).strip()
        numbered = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        names[spec] = next(name for name in numbered if name.lower() not in taken)
    return names


async def _serve(order: Start, parent: Parent, messages: Iterator[Start]) -> None:
    names = _name_bots(order.bots)
    options = Options(
        port=0,
        password=order.password,
        bot=tuple(f"{name}={spec}" for spec, name in names.items() if name not in BUILT_IN),
        timeout_ms=order.timeout_ms,
        max_ai_moves=MAX_SPEED * MAX_SNAKES,
    )
    venue = Venue(options, _PATIENT, practice=True)
    async with open_store(venue), Server(venue) as server:
        parent.send(Started(server.port, tuple(names[spec] for spec in order.bots)))
        await asyncio.to_thread(next, messages, None)
        # It is the player who has gone, not the server, so an unfinished match is theirs to lose.
        for member in [one for room in server.lobby.rooms for one in room.members.values()]:
            server.lobby.leave(member)


def main() -> None:
    parent = Parent()
    messages = parent.messages(Start)
    if (order := next(messages, None)) is not None:
        try:
            with logging_to_stderr("warning", as_json=False):
                asyncio.run(_serve(order, parent, messages))
        except TailchaseError as error:
            parent.send(Failed(str(error)))


if __name__ == "__main__":
    main()
