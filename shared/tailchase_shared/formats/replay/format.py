"""The layout of a replay file: a signature, a version, then compressed blocks."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.packing import MalformedError, pack, plain, typed, unpack

Value = TypeVar("Value")

SUFFIX = ".tailchase"
SIGNATURE = b"TAILCHASE\x1a"
VERSION = 1
MAX_FILE_BYTES = 256 << 20
MAX_BLOCK_BYTES = 1 << 20
MAX_BLOCKS = 250_000
MAX_TICK = 2**32 - 1
# A seek replays at most this many diffs.
TICKS_PER_SNAPSHOT = 1024
# What those diffs may inflate to in all: twice what the largest board could need.
MAX_BYTES_PER_SNAPSHOT = 64 << 20

_VERSION = struct.Struct("<H")
# Kind, first tick, number of ticks, stored size, inflated size.
_HEADER = struct.Struct("<BIIII")
_CHECKSUM = struct.Struct("<I")
OPENING = SIGNATURE + _VERSION.pack(VERSION)


class ReplayError(TailchaseError):
    """A replay that cannot be played or written."""


class Player(Struct, frozen=True, omit_defaults=True):
    name: str
    colour: int
    bot: bool = False


class GameInfo(Struct, frozen=True, omit_defaults=True):
    # One a snake.
    players: tuple[Player, ...]
    speed: int
    # Unix time, if known.
    started: int | None = None
    seed: int | None = None
    # The seat of the person who recorded it.
    own_seat: int | None = None

    @property
    def distinct_names(self) -> list[str]:
        """The players' names, numbered where several share one."""
        names = [player.name for player in self.players]
        return [
            f"{name} {names[: seat + 1].count(name)}" if names.count(name) > 1 else name
            for seat, name in enumerate(names)
        ]


class Kind(IntEnum):
    """What a block holds."""

    GAME = 1
    SNAPSHOT = 2
    TICKS = 3
    # Ticks of which the last holds a death or an ending, so that finding one inflates nothing.
    FATAL_TICKS = 4
    REASONING = 5
    END = 6


class Block(NamedTuple):
    """A block that passed its checksum. `read` inflates it, never beyond the size it states."""

    kind: int
    tick: int
    ticks: int
    stored: memoryview
    size: int

    def read(self, kind: type[Value]) -> Value:
        try:
            inflater = zlib.decompressobj()
            data = inflater.decompress(self.stored, self.size + 1)
            if len(data) != self.size or not inflater.eof:
                raise ReplayError("It is damaged: a block does not have the size it states.")
            return typed(unpack(data, for_display=True), kind)
        except (zlib.error, MalformedError):
            raise ReplayError("It is damaged: a block cannot be read.") from None


def write_block(kind: Kind, tick: int, ticks: int, value: object) -> bytes:
    if tick + ticks > MAX_TICK:
        raise ReplayError(f"A replay cannot go beyond tick {MAX_TICK:,}.")
    data = pack(value)
    stored = zlib.compress(data)
    block = _HEADER.pack(kind, tick, ticks, len(stored), len(data)) + stored
    return block + _CHECKSUM.pack(zlib.crc32(block))


def read_blocks(data: bytes) -> Iterator[Block]:
    """The blocks up to the first that is cut short or fails its checksum. Inflates nothing."""
    _check_opening(data)
    view, start = memoryview(data), len(OPENING)
    for _ in range(MAX_BLOCKS):
        body = start + _HEADER.size
        if body > len(data):
            return
        kind, tick, ticks, stored, size = _HEADER.unpack_from(data, start)
        end = body + stored
        if data[end : end + _CHECKSUM.size] != _CHECKSUM.pack(zlib.crc32(view[start:end])):
            return
        if size > MAX_BLOCK_BYTES:
            raise ReplayError(f"A block in it inflates to more than {MAX_BLOCK_BYTES >> 20} MiB.")
        yield Block(kind, tick, ticks, view[body:end], size)
        start = end + _CHECKSUM.size
    raise ReplayError(f"It has more than {MAX_BLOCKS:,} blocks.")


def with_names(data: bytes, names: Sequence[str]) -> bytes:
    """A replay of one game, with other names for its players. Raises ReplayError."""
    block = next(read_blocks(data), None)
    if block is None:
        raise ReplayError("It holds no game.")
    game = block.read(GameInfo)
    players = tuple(replace(one, name=name) for one, name in zip(game.players, names, strict=True))
    rest = len(OPENING) + _HEADER.size + len(block.stored) + _CHECKSUM.size
    renamed = write_block(Kind.GAME, block.tick, 0, plain(replace(game, players=players)))
    return OPENING + renamed + data[rest:]


def _check_opening(data: bytes) -> None:
    if not data.startswith(SIGNATURE) or len(data) < len(OPENING):
        raise ReplayError("It is not a Tailchase replay.")
    (version,) = _VERSION.unpack_from(data, len(SIGNATURE))
    if version > VERSION:
        raise ReplayError(
            f"It is in replay format {version}, and this Tailchase reads up to {VERSION}: "
            "upgrade Tailchase."
        )
