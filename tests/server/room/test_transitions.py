"""Single transitions, with no clock."""

import pytest

from tailchase_server.arena.game import play_game
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_server.room import phases
from tailchase_server.room.result import take_result
from tailchase_server.room.views import room_state
from tailchase_shared.game.diff import Cause
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.messages import RefusedError
from tailchase_shared.protocol.rooms import MAX_DRAWS, Phase
from tests.rooms import ADA, BOB, CY, POLICY, begin_round, open_room, play_out, tick

DRAWN = GameSettings(rules="race", wrap=True, width=40, height=40, max_ticks=1)


def places(room, now=0):
    return {one.member.name: one.place for one in take_result(room).placings}


def test_a_full_room_starts_and_counts_down():
    room = open_room(ADA, people=2)
    assert not phases.advance(room, 1000)
    room.join(BOB, 1, 0)
    assert phases.advance(room, 1000)
    phases.bots_ready(room, 1001)
    assert room_state(room, 1002).wait_ms == 1000 * (POLICY.first_countdown - 1)
    assert not phases.advance(room, 1003.9)
    assert phases.advance(room, 1004)
    assert room.phase is Phase.PLAYING


def test_the_start_timer_runs_from_the_first_ready_for_as_long_as_anyone_is():
    room = open_room(ADA, BOB, CY, people=4)
    room.set_ready(BOB.id, True, 10)
    room.set_ready(CY.id, True, 20)
    assert phases.deadline(room) == 10 + POLICY.start_timer
    room.leave(BOB.id, 21)
    room.set_ready(CY.id, False, 22)
    assert phases.deadline(room) is None


def test_a_place_is_held_for_its_time_and_a_spectators_is_not():
    room = open_room(ADA, BOB, people=3)
    room.join(CY, 0, 0)
    for member in (ADA, BOB, CY):
        room.drop(member.id, 5)
    room.resume(BOB.id, 6)
    room.expire(4.9 + POLICY.seat_held)
    assert list(room.members) == [ADA.id, BOB.id]
    assert room.expire(5 + POLICY.seat_held) == [ADA.id]
    assert (list(room.members), room.owner) == ([BOB.id], BOB)


def test_ownership_passes_to_a_player_who_is_present():
    room = open_room(people=3)
    room.join(BOB, 0, 0)
    room.join(CY, 1, 0)
    room.leave(ADA.id, 0)
    assert room.owner == CY


def test_a_player_who_leaves_dies_on_the_next_tick_and_loses():
    room = open_room(ADA, BOB, people=2)
    now = begin_round(room)
    room.leave(ADA.id, now)
    assert tick(room).deaths[0].cause is Cause.LEFT
    phases.end_round(room, now)
    assert (room.phase, room.match.champion, room.seats[1].tally) == (Phase.FINISHED, 1, 1)


def test_those_who_leave_place_in_the_order_they_stayed_and_a_result_is_given_once():
    room = open_room(ADA, BOB, CY, people=3)
    now = begin_round(room)
    assert take_result(room) is None
    for member in (BOB, CY, ADA):
        room.leave(member.id, now)
    assert places(room, now) == {"ada": 1, "bob": 3, "cy": 2}
    assert take_result(room) is None


def test_leaving_in_the_countdown_costs_nothing():
    room = open_room(ADA, BOB, people=2)
    phases.advance(room, 0)
    phases.bots_ready(room, 0)
    room.leave(BOB.id, 1)
    phases.advance(room, 10)
    play_out(room, 10)
    assert (room.phase, take_result(room)) == (Phase.FINISHED, None)


def test_removing_a_rival_is_giving_up_and_bars_them():
    room = open_room(ADA, BOB, people=2)
    now = begin_round(room)
    room.kick(ADA.id, BOB.id, now)
    play_out(room, now)
    assert (room.match.champion, places(room, now)) == (None, {"ada": 2, "bob": 1})
    with pytest.raises(RefusedError, match="removed"):
        room.join(BOB, 0, 0)


def test_drawn_rounds_end_a_match():
    room, now = open_room(ADA, BOB, people=2, settings=DRAWN), 0
    for _ in range(MAX_DRAWS):
        assert room.phase is not Phase.FINISHED
        now = begin_round(room, phases.deadline(room) or now)
        play_out(room, now)
    assert (room.phase, places(room, now)) == (Phase.FINISHED, {"ada": 1, "bob": 1})


def test_a_pause_holds_back_the_next_match_of_an_ai_room():
    room = open_room(people=0, bots=("easy", "easy"))
    play_out(room, begin_round(room))
    room.set_paused(ADA.id, True)
    assert not phases.advance(room, 1000)
    room.set_paused(ADA.id, False)
    assert phases.advance(room, 1000)


def test_a_room_places_a_drawn_game_as_the_arena_scores_it():
    names, settings = ("greedy", "greedy", "easy"), GameSettings(width=11, height=11)
    room = open_room(people=0, bots=names, settings=settings, seed=19)
    begin_round(room)
    board = room.board
    bots = [built_in(name).create(board, i, room.game.bot_seed(i)) for i, name in enumerate(names)]
    while board.outcome is None:
        seated = zip(bots, board.snakes, strict=True)
        moves = [bot.decide(board, Limits()).move if its.alive else None for bot, its in seated]
        phases.tick(room, moves)
    scored = play_game(settings, list(map(built_in, names)), 19)
    assert [seat.points for seat in scored.seats] == [0, 0.5, 0.5]
    assert [one.place for one in take_result(room).placings] == [3, 1, 1]
