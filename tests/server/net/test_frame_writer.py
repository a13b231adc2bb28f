"""What goes below websockets' own calls, read back by websockets' own client."""

import asyncio
import socket

import pytest
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.frames import Frame, Opcode

from tailchase_server.net import frame_writer as module
from tailchase_server.net.frame_writer import MAX_BUFFERED_BYTES, FrameWriter, header
from tests.wire import until

SIZES = [0, 1, 125, 126, 127, 65_535, 65_536]
CHUNK = bytes(1000)


@pytest.fixture
async def ends():
    """A frame writer, and the client at its other end."""
    opened = asyncio.Queue()

    async def keep(writer):
        opened.put_nowait(writer)
        await writer.wait_closed()

    async with serve(
        keep, "127.0.0.1", 0, create_connection=FrameWriter, compression=None
    ) as server:
        raw = socket.socket()
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 8192)
        raw.connect(server.sockets[0].getsockname())
        client = await connect("ws://127.0.0.1", sock=raw, max_queue=None)
        yield await opened.get(), client
        client.transport.abort()


def fill(writer, client):
    """Stop the client reading, and return how many chunks the writer then takes."""
    client.transport.pause_reading()
    return next(count for count in range(10_000) if not writer.offer(CHUNK))


@pytest.mark.parametrize("size", SIZES)
def test_a_header_is_what_websockets_would_write(size):
    assert header(size) + bytes(size) == Frame(Opcode.BINARY, bytes(size)).serialize(mask=False)


async def test_frames_of_every_size_arrive_in_order_among_websockets_own(ends):
    writer, client = ends
    for size in SIZES:
        await until(lambda: writer.writable)
        assert writer.offer(b"o" * size)
        writer.deliver(b"d" * size)
        await writer.send(b"s")
        assert [await client.recv() for _ in range(3)] == [b"o" * size, b"d" * size, b"s"]


async def test_offers_are_declined_while_the_reader_is_behind_and_none_taken_is_lost(ends):
    writer, client = ends
    caught_up = asyncio.Event()
    writer.on_writable = caught_up.set
    taken = fill(writer, client)
    assert taken * len(CHUNK) < 200_000
    assert not writer.writable
    writer.deliver(b"last")
    client.transport.resume_reading()
    assert [await client.recv() for _ in range(taken + 1)] == [CHUNK] * taken + [b"last"]
    await caught_up.wait()
    assert writer.offer(b"again")


async def test_an_outlet_takes_nothing_once_its_connection_is_lost(ends):
    writer, client = ends
    assert writer.outlet.offer(b"early")
    client.transport.abort()
    await writer.wait_closed()
    assert not writer.outlet.offer(b"late")


async def test_deliveries_to_a_reader_that_stopped_end_the_connection(ends):
    writer, client = ends
    fill(writer, client)
    for _ in range(MAX_BUFFERED_BYTES // len(CHUNK) + 10):
        writer.deliver(CHUNK)
        assert writer.transport.get_write_buffer_size() <= MAX_BUFFERED_BYTES
    await writer.wait_closed()


async def test_a_prod_is_answered(ends):
    writer, _ = ends
    events = []
    writer.process_event = events.append
    writer.send_ping()
    await until(lambda: [event.opcode for event in events] == [Opcode.PONG])


async def test_nothing_follows_the_close_frame(ends):
    writer, client = ends
    writer.deliver(b"why")
    writer.hang_up(1001)
    assert not writer.offer(b"late")
    writer.deliver(b"late")
    assert [frame async for frame in client] == [b"why"]
    assert client.close_code == 1001


async def test_hanging_up_does_not_wait_for_a_reader_that_stopped(ends, monkeypatch):
    monkeypatch.setattr(module, "_CLOSE_SECONDS", 0.01)
    writer, client = ends
    fill(writer, client)
    writer.hang_up(1008)
    await until(writer.connection_lost_waiter.done)
