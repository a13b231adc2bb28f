"""Turns that name their tick."""

import pytest

from tailchase_server.room import phases
from tailchase_shared.game.geometry import Direction
from tests.rooms import ADA, begin_round, open_room, tick
from tests.wire import ENDLESS

UP, RIGHT, DOWN, LEFT = Direction


def moves(*turns, played=10):
    """The six moves after these turns arrive on the board of tick `played`, heading right."""
    room = open_room(ADA, settings=ENDLESS)
    begin_round(room)
    for _ in range(played):
        tick(room)
    for direction, stamp in turns:
        room.turn(ADA.id, 0, direction, stamp)
    return "".join(tick(room).moves[0].name[0] for _ in range(6))


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([(UP, 13)], "RRUUUU"),
        ([(UP, 12), (LEFT, 15)], "RUUULL"),
        ([(UP, 12), (LEFT, 12)], "RULLLL"),
        ([(UP, 13), (LEFT, 11)], "RRUUUU"),
        ([(UP, 11), (RIGHT, 12), (UP, 13), (RIGHT, 14), (DOWN, 15)], "URURDD"),
        ([(UP, 11), (RIGHT, 11), (UP, 11), (LEFT, 11)], "URUUUU"),
        ([(UP, 12), (DOWN, 14)], "RUUUUU"),
    ],
)
def test_a_turn_is_held_for_its_tick(turns, expected):
    assert moves(*turns) == expected


@pytest.mark.parametrize("stamp", [None, 10, 3, -1, 22, 2**63])
def test_a_stamp_that_has_passed_or_is_far_ahead_counts_as_none(stamp):
    assert moves((UP, stamp)) == "UUUUUU"


def test_a_stamped_turn_that_crosses_a_pause_is_kept():
    room = open_room(ADA, settings=ENDLESS)
    begin_round(room)
    room.set_paused(ADA.id, True)
    room.turn(ADA.id, 0, DOWN)
    room.turn(ADA.id, 0, UP, 2)
    room.set_paused(ADA.id, False)
    assert [tick(room).moves[0] for _ in range(2)] == [RIGHT, UP]


def test_a_stamp_in_the_countdown_chooses_the_first_move():
    room = open_room(ADA, settings=ENDLESS)
    phases.advance(room, 0)
    phases.bots_ready(room, 0)
    room.turn(ADA.id, 0, UP, 5)
    phases.advance(room, 10)
    assert tick(room).moves == (UP,)
