"""The private server behind local play.

The client writes one line of JSON to its input: {"password", "bots": [SPEC...], "timeout_ms"}.
It answers with one line, {"port", "bots": [NAME...]} or {"error"}, and serves until its input
closes. So it cannot outlive the client, however that ends.
"""

import asyncio
import json
import signal
import sys
from itertools import count

import msgspec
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
from tailchase_shared.protocol.names import MAX_NAME_WIDTH
from tailchase_shared.protocol.rooms import MAX_SPEED

# The only player may be a suspended process, or on a sleeping laptop.
_PATIENT = Timing(silence=86_400, player_silence=86_400)


class _Order(msgspec.Struct):
    password: str
    bots: list[str]
    timeout_ms: int


def _name_bots(specs: list[str]) -> dict[str, str]:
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


async def _serve(order: _Order) -> None:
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
        _answer(port=server.port, bots=[names[spec] for spec in order.bots])
        await asyncio.to_thread(sys.stdin.buffer.read)
        # It is the player who has gone, not the server, so an unfinished match is theirs to lose.
        for member in [one for room in server.lobby.rooms for one in room.members.values()]:
            server.lobby.leave(member)


def _answer(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if order := sys.stdin.buffer.readline():
        try:
            with logging_to_stderr("warning", as_json=False):
                asyncio.run(_serve(msgspec.json.decode(order, type=_Order)))
        except TailchaseError as error:
            _answer(error=str(error))


if __name__ == "__main__":
    main()
