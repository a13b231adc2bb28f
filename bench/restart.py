"""How long a full server's restart interrupts its matches: `python -m bench.restart`.

Each player is the real client's session. They share one process, so their rooms tick slowly.
"""

import asyncio
import statistics
import time
from contextlib import ExitStack
from tempfile import TemporaryDirectory

import typer

from bench.served import PLENTY, serving
from tailchase_client.net.connection import Status
from tailchase_client.net.session import Session
from tailchase_server.cli.open_files import allow_open_files
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.net.handshake import Login
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.address import Address
from tailchase_shared.protocol.rooms import RoomOptions
from tests.stores import free_port

# Snakes that go straight on never meet anything here.
DUEL = RoomOptions(GameSettings("race", wrap=True, max_ticks=1_000_000), people=2, speed=1)
_PATIENCE_SECONDS = 60


async def open_duel(port):
    ada, bob = [await Session(Login(Address("127.0.0.1", port), name)).open() for name in "ab"]
    room = await ada.enter([m.Create(DUEL)])
    await bob.enter([m.Join(room.code)])
    return ada, bob


async def next_tick(room):
    """Its number, and when it came."""
    ticked = asyncio.get_running_loop().create_future()
    room.on_tick = lambda: ticked.done() or ticked.set_result((room.board.tick, time.monotonic()))
    return await asyncio.wait_for(ticked, _PATIENCE_SECONDS)


async def restart(count, folder):
    port = free_port()
    flags = f"--port={port}", f"--data-dir={folder}", f"--max-rooms-per-client={PLENTY}"
    flags += ("--no-precompile",)
    with ExitStack() as running:
        running.enter_context(serving(*flags))
        duels = [await open_duel(port) for _ in range(count)]
        rooms = [ada.room for ada, _ in duels]
        await asyncio.gather(*map(next_tick, rooms))

        began = time.monotonic()
        await asyncio.to_thread(running.close)
        stopped = time.monotonic()
        while any(ada.connection.status is Status.CONNECTED for ada, _ in duels):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        last, coming = [room.board.tick for room in rooms], asyncio.gather(*map(next_tick, rooms))
        await asyncio.to_thread(running.enter_context, serving(*flags))
        started, ticks = time.monotonic(), await coming
        await asyncio.gather(*(session.close() for duel in duels for session in duel))
    exact = sum(tick == before + 1 for (tick, _), before in zip(ticks, last, strict=True))
    breaks = [at - began for _, at in ticks]
    print(
        f"{count} rooms: stopped in {stopped - began:.1f} s, started in {started - stopped:.1f} s. "
        f"From SIGTERM to the next tick: median {statistics.median(breaks):.1f} s, "
        f"longest {max(breaks):.1f} s. {exact} went on from their very tick."
    )


def main(rooms: int = 800):
    allow_open_files(PLENTY)
    with TemporaryDirectory() as folder:
        asyncio.run(restart(rooms, folder))


if __name__ == "__main__":
    typer.run(main)
