"""Writing a room out and reading it back. The copy plays on exactly as the original would."""

import msgspec

from tailchase_server.room.room import Room
from tailchase_shared.game.game import Game, SavedGame


def save(room: Room) -> bytes:
    """Its times are on the clock that drove it, and its seeds are secret."""
    return msgspec.msgpack.encode(room, enc_hook=Game.save)


def restore(data: bytes) -> Room:
    """Raises msgspec.DecodeError or TailchaseError if the data is no room."""
    return msgspec.msgpack.decode(data, type=Room, dec_hook=_restore_game)


def _restore_game(kind: type, saved: object) -> Game:
    return Game.restore(msgspec.convert(saved, SavedGame))
