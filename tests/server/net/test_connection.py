"""The shortcut for small messages, which must never change what is received, or in what order."""

import asyncio
from random import Random

import pytest
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.frames import Frame, Opcode

from tailchase_server.net.connection import FRAME_BURST, ClientConnection
from tests.wire import until


def masked(payload, opcode=Opcode.BINARY, *, fin=True):
    return Frame(opcode, payload, fin).serialize(mask=True)


class Reader:
    """Takes the messages that start with `q` by the shortcut. Tests choose how reads are cut."""

    def __init__(self):
        self.connection, self.messages, self.shortcuts = None, [], 0

    async def run(self, connection):
        self.connection = connection
        while True:
            message = await connection.next_message(self._shortcut)
            await asyncio.sleep(0)
            self.messages.append(message)

    def _shortcut(self, message):
        if quick := message.startswith(b"q"):
            self.messages.append(message)
            self.shortcuts += 1
        return quick

    async def feed(self, *reads):
        for data in reads:
            self.connection.data_received(data)
        for _ in range(4):
            await asyncio.sleep(0)


@pytest.fixture
async def reader():
    reader = Reader()
    async with (
        serve(
            reader.run, "127.0.0.1", 0, create_connection=ClientConnection, compression=None
        ) as server,
        connect(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"),
    ):
        await until(lambda: reader.connection)
        yield reader


@pytest.mark.parametrize("seed", range(3))
async def test_messages_come_whole_and_in_order_however_the_reads_are_cut(reader, seed):
    rng, sent = Random(seed), []
    for number in range(80):
        message = rng.choice([b"q", b"q", b"s"]) + bytes([number]) * rng.choice([1, 1, 1, 200])
        frames = [masked(message)]
        if rng.random() < 0.2:
            frames = [masked(message[:1], fin=False), masked(message[1:], Opcode.CONT)]
        data = b"".join(frames)
        cut = rng.choice([len(frames[0]), len(data), len(data), rng.randrange(1, len(data))])
        sent.append(message)
        for piece in filter(None, [data[:cut], data[cut:]]):
            reader.connection.data_received(piece)
        if rng.random() < 0.7:
            await reader.feed()
    await until(lambda: len(reader.messages) >= len(sent))
    assert reader.messages == sent
    assert reader.shortcuts > 5


async def test_a_payload_that_looks_like_a_frame_is_not_taken_for_one(reader):
    inner = masked(b"q")
    await reader.feed(bytes([0x82, 0x80 | len(inner), 0, 0, 0, 0]), inner)
    assert (reader.messages, reader.shortcuts) == ([inner], 0)


async def test_nothing_overtakes_a_message_whose_last_fragment_has_just_come(reader):
    await reader.feed(masked(b"s1") + masked(b"s", fin=False))
    await reader.feed(masked(b"2", Opcode.CONT), masked(b"q3"))
    await until(lambda: len(reader.messages) == 3)
    assert reader.messages == [b"s1", b"s2", b"q3"]


async def test_the_rate_limit_holds_for_the_shortcut_too(reader):
    while not reader.connection.refused and reader.shortcuts < 100 * FRAME_BURST:
        reader.connection.data_received(masked(b"q"))
    assert reader.connection.refused
    taken = reader.shortcuts
    await reader.feed(masked(b"q"))
    assert reader.shortcuts == taken > FRAME_BURST / 2
