"""Writing a room out and reading it back. The copy plays on exactly as the original would.

What is written is a stored format, so the structs in it only gain fields with defaults. Raise
FORMAT when an earlier release would play a room wrongly for not knowing one.
"""

import zlib
from collections.abc import Callable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tailchase_server.room.room import Room
from tailchase_server.room.seats import Member
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.game import Game, SavedGame

FORMAT = 1


class Place(Struct, frozen=True):
    """What it takes to give a member's place back to their client."""

    token_hash: bytes
    first_release: bool


class SavedRoom(Struct, frozen=True):
    """Its times are on the clock that drove it, and its seeds are secret."""

    room: Room
    # By member.
    places: dict[int, Place]


def save(saved: SavedRoom) -> bytes:
    # zlib is here for its checksum. Most of a room is its random state, which does not shrink.
    return zlib.compress(msgspec.msgpack.encode(saved, enc_hook=Game.save), zlib.Z_NO_COMPRESSION)


def restore(data: bytes) -> SavedRoom:
    """Raises TailchaseError if the data is no room."""
    try:
        return msgspec.msgpack.decode(zlib.decompress(data), type=SavedRoom, dec_hook=_restore_game)
    except (zlib.error, msgspec.DecodeError) as error:
        raise TailchaseError(f"It is damaged ({error}).") from None


def without_spectators(room: Room) -> Room:
    """A shallow copy with only the members whose place would be held. There may be thousands of
    others, and they join again by themselves."""
    held = {room.owner.id, *(seat.member.id for seat in room.people + room.queue if seat.member)}
    members = {number: member for number, member in room.members.items() if number in held}
    # Someone who has lost their place in the queue while away is only a spectator too.
    held_until = {number: until for number, until in room.held_until.items() if number in held}
    return replace(room, members=members, held_until=held_until, explaining={})


def change_ids(room: Room, new_id: Callable[[int], int]) -> dict[int, int]:
    """Renumber its members, past and present. Returns each one's new id, by the old."""
    seats = room.seats + room.queue + (room.match.departed if room.match else [])
    known = {room.owner.id, *room.members, *(seat.member.id for seat in seats if seat.member)}
    ids = {old: new_id(old) for old in known}

    def renumbered(member: Member) -> Member:
        return replace(member, id=ids[member.id])

    room.owner = renumbered(room.owner)
    room.members = {ids[old]: renumbered(member) for old, member in room.members.items()}
    room.held_until = {ids[old]: until for old, until in room.held_until.items()}
    room.awaited = {ids[old] for old in room.awaited}
    for seat in seats:
        seat.member = seat.member and renumbered(seat.member)
    return ids


def _restore_game(kind: type, saved: object) -> Game:
    return Game.restore(msgspec.convert(saved, SavedGame))
