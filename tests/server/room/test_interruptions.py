"""A room that is saved and taken up, or halted, with no server."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from tailchase_server.room import interruptions, phases
from tailchase_server.room.result import take_result
from tailchase_server.room.saving import change_ids, restore, without_spectators
from tailchase_server.room.views import room_state
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.rooms import Phase
from tests.rooms import (
    ADA,
    BOB,
    CY,
    DI,
    POLICY,
    begin_round,
    copy_of,
    open_room,
    play_out,
    saved,
    tick,
)

FORMAT_1 = Path(__file__).with_name("format_1.room")


def in_mid_round(**options):
    room = open_room(ADA, BOB, **{"people": 2, "rounds": 1, **options})
    begin_round(room)
    tick(room)
    return room


def taken_up(room, *, contested=False):
    copy = copy_of(without_spectators(room))
    interruptions.take_up(copy, POLICY, 8, 100, contested=contested)
    return copy


def count_down(room, now):
    """Returns how long that took."""
    phases.bots_ready(room, now)
    ends = phases.deadline(room)
    assert phases.advance(room, ends) and room.phase is Phase.PLAYING
    return ends - now


def finish(room):
    play_out(room, 0)
    while room.phase is not Phase.FINISHED:
        play_out(room, begin_round(room, phases.deadline(room)))


@pytest.mark.parametrize(("contested", "seconds"), [(False, 3), (True, 7)])
def test_a_round_waits_for_its_players_and_goes_on_from_its_tick(contested, seconds):
    room = in_mid_round()
    room.join(CY, 0, 0)
    room.turn(ADA.id, 0, Direction.UP)
    copy = taken_up(room, contested=contested)
    assert (list(copy.members), copy.seats[0].turns.next) == ([ADA.id, BOB.id], None)
    assert room_state(copy, 100).hold == "Waiting up to 30 s for 2 players to come back."
    copy.resume(ADA.id, 101)
    assert room_state(copy, 101).hold == "Waiting up to 30 s for bob to come back."
    copy.resume(BOB.id, 102)
    assert (copy.on_hold, count_down(copy, 102)) == (False, seconds)
    assert (copy.board.snapshot(), copy.match.key) == (room.board.snapshot(), room.match.key)
    finish(copy)
    assert not take_result(copy).void


@pytest.mark.parametrize("dropped_before", [False, True])
def test_a_match_is_void_only_if_the_interruption_cost_it_a_player(dropped_before):
    room = in_mid_round()
    if dropped_before:
        room.drop(BOB.id, 0)
    copy = taken_up(taken_up(room))
    copy.resume(ADA.id, 101)
    assert copy.on_hold != dropped_before
    assert (copy.expire(129), copy.expire(130), copy.on_hold) == ([], [BOB.id], False)
    count_down(copy, 130)
    finish(copy)
    assert take_result(copy).void != dropped_before
    state = room_state(copy, 130)
    ending = state.void, state.champion, state.seats[0].tally
    assert ending == ((False, 0, 1) if dropped_before else (True, None, 0))


def test_a_finished_match_is_handed_in_again_and_the_next_has_a_key_of_its_own():
    room = in_mid_round()
    finish(room)
    result, copy = take_result(room), taken_up(room)
    assert take_result(copy) == result
    copy.order_start(ADA.id)
    assert not phases.advance(copy, 101)
    copy.resume(ADA.id, 101)
    copy.expire(130)
    assert not copy.match.void
    room.order_start(ADA.id)
    assert phases.advance(copy, 130) and phases.advance(room, 130)
    assert len({result.key, room.match.key, copy.match.key}) == 3


def test_a_halted_room_lets_no_place_expire_and_then_waits_afresh():
    room = in_mid_round()
    interruptions.halt(room, 0)
    assert not phases.round_goes_on(room)
    assert "site" in room_state(room, 0).hold
    room.drop(BOB.id, 1)
    assert room.expire(1000) == []
    interruptions.end_halt(room, 1000)
    assert (room.on_hold, room.expire(1029), room.expire(1030)) == (True, [], [BOB.id])
    assert (room.on_hold, room.match.void) == (False, True)


@pytest.mark.parametrize(("dropped_at", "awaited"), [(9, set()), (10, {BOB.id})])
def test_a_halt_does_not_excuse_a_player_who_had_dropped_out_before(dropped_at, awaited):
    room = in_mid_round()
    room.drop(BOB.id, dropped_at)
    interruptions.halt(room, since=10)
    assert room.awaited == awaited


def test_someone_who_lost_their_place_in_the_queue_while_away_is_not_saved():
    room = open_room(ADA, people=1, winner_stays=True)
    room.join(BOB, 1, 0)
    room.drop(BOB.id, 0)
    room.configure(ADA.id, replace(room.options, winner_stays=False), 0)
    copy = taken_up(room)
    assert change_ids(copy, lambda old: old + 10) == {ADA.id: ADA.id + 10}


def test_new_ids_change_nothing_else():
    room = in_mid_round(winner_stays=True)
    room.join(CY, 1, 0)
    room.join(DI, 1, 0)
    room.leave(BOB.id, 0)
    room = taken_up(room)
    before = saved(room)
    assert change_ids(room, lambda old: old + 10) == {1: 11, 2: 12, 3: 13, 4: 14}
    assert (room.owner.id, room.awaited, list(room.held_until)) == (11, {11}, [11, 13, 14])
    assert [seat.member.id for seat in room.seats + room.queue] == [11, 12, 13, 14]
    change_ids(room, lambda old: old - 10)
    assert saved(room) == before


def test_any_damage_is_noticed():
    data = saved(in_mid_round())
    flipped = (data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in range(7, len(data), 37))
    for damaged in (b"", b"no room", data[:-9], *flipped):
        with pytest.raises(TailchaseError, match="damaged"):
            restore(damaged)


def test_a_room_saved_in_format_1_plays_on():
    stored = restore(FORMAT_1.read_bytes())
    room = stored.room
    assert [(seat.name, seat.tally, seat.performance.wins) for seat in room.seats] == [
        ("ada", 2, 1),
        ("bob", 0, 0),
        ("easy", 1, 0),
    ]
    assert (room.board.tick, room.queue[0].name, len(room.banned)) == (1, "cy", 2)
    assert (stored.places[ADA.id].token_hash, stored.places[BOB.id].first_release) == (b"a", True)
    play_out(room, 10)
    assert room.match.rounds_ended == 1
