"""Matches in which the server made a built-in bot miss its moves."""

import pytest

from tailchase_server.room import phases
from tailchase_shared.game.settings import GameSettings
from tests.rooms import ADA, begin_round, open_room, tick
from tests.wire import ENDLESS


def starved(missed, *, built_in=True, settings=ENDLESS):
    room = open_room(ADA, bots=("hard",), settings=settings)
    begin_round(room)
    while room.board.outcome is None and room.board.tick < 200:
        if room.board.tick in missed:
            phases.note_fault(room, 1, "Late.", late=True, built_in=built_in)
        tick(room)
    return room.match.starved


@pytest.mark.parametrize(
    ("missed", "expected"),
    [(range(0, 200, 50), False), (range(4), False), (range(5), True), (range(0, 200, 10), True)],
)
def test_a_few_misses_are_borne_and_many_are_not(missed, expected):
    assert starved(missed) == expected


def test_one_miss_just_before_a_bots_death_is_enough():
    # Both snakes run straight on, and are dead within three ticks of the fifth.
    walled = GameSettings(width=9, height=9)
    assert (starved([0], settings=walled), starved([5], settings=walled)) == (False, True)


def test_someone_elses_bot_is_late_by_its_own_fault():
    assert not starved(range(200), built_in=False)
