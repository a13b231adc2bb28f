import gc
import sys

from tailchase_server.net import dispatcher, fair_queue
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tests.wire import until


async def test_memory_is_flat_over_2000_rooms(net, monkeypatch):
    monkeypatch.setattr(dispatcher, "COSTLY_BURST", 100)
    monkeypatch.setattr(fair_queue, "SHARE", 1)
    server = await net.serve(timing={"first_countdown": 0})

    async def churn(rooms):
        for _ in range(rooms // 100):
            eve = await net.dial()
            await eve.send(m.Hello(1, "eve"), *[m.Create(RoomOptions(speed=60))] * 100)
            await eve.settle()
            assert sum(isinstance(one, m.Joined) for one in eve.heard) == 100
            await eve.socket.close()
            del eve.heard[:], eve.unread[:]
        await until(lambda: not server.lobby.rooms)
        gc.collect()
        return sys.getallocatedblocks()

    before = await churn(200)
    # The test's own clients account for a few thousand. A room is hundreds.
    assert await churn(2000) - before < 6000
