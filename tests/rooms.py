"""Rooms without a server: the time is whatever the test says."""

from tailchase_server.room import phases
from tailchase_server.room.policy import RoomPolicy
from tailchase_server.room.room import Room
from tailchase_server.room.saving import SavedRoom, restore, save
from tailchase_server.room.seats import Member
from tailchase_shared.game.rules import known_rules
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.rooms import Phase, RoomOptions

POLICY = RoomPolicy()
SMALL = GameSettings(width=9, height=9, max_ticks=12)
ADA, BOB, CY, DI = MEMBERS = [
    Member(number, name, name.encode(), f"192.0.2.{number}", frozenset(known_rules()))
    for number, name in enumerate(("ada", "bob", "cy", "di"), 1)
]


def open_room(*players, **options):
    """Ada owns it, and watches unless she is among the players."""
    room = Room.open("BCDFG", RoomOptions(**{"settings": SMALL, **options}), POLICY, 7, ADA)
    room.join(ADA, 0, 0)
    for player in players:
        room.join(player, 1, 0)
    return room


def saved(room):
    return save(SavedRoom(room, {}))


def copy_of(room):
    return restore(saved(room)).room


def begin_round(room, now=0):
    """From a round that is due to its first tick. Returns the time then."""
    assert phases.advance(room, now)
    phases.bots_ready(room, now)
    if room.phase is Phase.COUNTDOWN:
        now = phases.deadline(room)
        assert phases.advance(room, now)
    assert room.phase is Phase.PLAYING
    return now


def tick(room):
    """Everyone plays their queued turn, or goes straight."""
    seated = enumerate(room.match.seats)
    return phases.tick(room, [seat.turns.pop(room.board, index) for index, seat in seated])


def play_out(room, now):
    while room.board.outcome is None:
        tick(room)
    phases.end_round(room, now)
