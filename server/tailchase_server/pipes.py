"""How a server talks to its child processes: msgpack, each message after its length."""

import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

import msgspec

if TYPE_CHECKING:
    from asyncio import StreamReader

_LENGTH = struct.Struct("<I")


def framed(message: object) -> bytes:
    data = msgspec.msgpack.encode(message)
    return _LENGTH.pack(len(data)) + data


async def read_frame(pipe: "StreamReader") -> bytes:
    """Raises EOFError once the child has ended."""
    return await pipe.readexactly(*_LENGTH.unpack(await pipe.readexactly(_LENGTH.size)))


def frames(pipe: BinaryIO) -> Iterator[bytes]:
    """Until the server ends. One that is killed may leave half a frame, which is dropped."""
    while len(header := pipe.read(_LENGTH.size)) == _LENGTH.size:
        (size,) = _LENGTH.unpack(header)
        if len(frame := pipe.read(size)) == size:
            yield frame
