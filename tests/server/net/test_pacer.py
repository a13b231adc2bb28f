"""The order in which new connections start."""

import asyncio

from tailchase_server.net.pacer import Pacer


async def test_a_burst_from_one_address_does_not_keep_another_waiting():
    pacer, started = Pacer(), []

    async def connect(address):
        await pacer.turn(address)
        started.append(address)

    await asyncio.gather(*map(connect, "aaaab"))
    await connect("c")
    assert "".join(started) == "abaaac"
