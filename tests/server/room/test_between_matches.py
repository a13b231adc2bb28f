"""Changing the match, and the queue."""

import pytest
from msgspec.structs import replace

from tailchase_server.room import phases
from tailchase_server.room.result import take_result
from tailchase_server.room.views import room_state
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.messages import RefusedError
from tests.rooms import ADA, BOB, CY, DI, POLICY, begin_round, open_room, play_out, tick


def names(room):
    state = room_state(room, 0)
    return [seat.name for seat in state.seats], [one.name for one in state.queue]


def play_match(room, winner, now=0):
    """Everyone but the winner steers into the nearest wall."""
    now = begin_round(room, phases.deadline(room) or now)
    for seat, snake in zip(room.match.seats, room.board.snakes, strict=True):
        if seat.member is not None:
            room.turn(seat.member.id, 0, snake.heading)
    while room.board.outcome is None:
        for seat, snake in zip(room.match.seats, room.board.snakes, strict=True):
            if seat.member == winner:
                room.turn(winner.id, 0, Direction((snake.heading + 1) % 4))
        tick(room)
    phases.end_round(room, now)
    assert room.match.seats[room.match.champion].member == winner
    return now


def evening(*people):
    settings = GameSettings(width=20, height=20)
    return open_room(*people, people=2, rounds=1, winner_stays=True, settings=settings)


def test_the_winner_stays_and_the_loser_goes_to_the_end_of_the_queue():
    room, seen = evening(ADA, BOB, CY, DI), []
    for winner in (BOB, BOB, DI, ADA):
        now = play_match(room, winner)
        assert phases.deadline(room) == now + POLICY.start_timer
        seen.append(names(room))
    assert seen == [
        (["ada", "bob"], ["cy", "di"]),
        (["bob", "cy"], ["di", "ada"]),
        (["bob", "di"], ["ada", "cy"]),
        (["di", "ada"], ["cy", "bob"]),
    ]
    assert room.queue[1].tally == 2


def test_the_next_match_waits_only_for_the_winner_and_is_accepted_by_queueing():
    room = evening(ADA, BOB, CY)
    now = play_match(room, BOB)
    assert room_state(room, now).giving_way == (0,)
    room.set_ready(BOB.id, True, now)
    begin_round(room, now)
    assert [seat.performance.accepted for seat in room.seats] == [True, True]


def test_the_owner_can_stop_the_queues_timer_for_one_match():
    room = evening(ADA, BOB, CY)
    now = play_match(room, BOB)
    assert room_state(room, now).giving_way == (0,)
    room.set_ready(ADA.id, False, now)
    room.join(DI, 1, now)
    assert phases.deadline(room) is None
    room.set_ready(BOB.id, True, now)
    now = play_match(room, BOB)
    assert phases.deadline(room) == now + POLICY.start_timer


def test_someone_who_is_away_keeps_their_place_and_is_passed_over():
    room = evening(ADA, BOB, CY, DI)
    room.drop(CY.id, 0)
    play_match(room, ADA)
    play_match(room, ADA)
    assert names(room) == (["ada", "di"], ["cy", "bob"])


def test_a_seat_that_is_left_goes_to_the_queue():
    room = evening(ADA, BOB, CY, DI)
    room.join(CY, 1, 0)
    room.leave_queue(DI.id, 0)
    room.leave(ADA.id, 0)
    assert names(room) == (["bob", "cy"], [])


def test_a_freed_seat_passes_over_someone_who_is_away_and_is_theirs_on_return():
    room = evening(ADA, BOB, CY, DI)
    room.drop(CY.id, 0)
    room.leave(ADA.id, 0)
    room.leave(BOB.id, 0)
    assert names(room) == (["di"], ["cy"])
    room.resume(CY.id, 1)
    assert names(room) == (["di", "cy"], [])


def test_idle_people_neither_block_the_queue_nor_rotate_for_ever():
    room = evening(ADA, BOB, CY)
    begin_round(room)
    play_out(room, 0)
    while (now := phases.deadline(room)) is not None:
        begin_round(room, now)
        play_out(room, now)
    assert (room.match.number, names(room)) == (2, (["bob", "cy"], []))


@pytest.mark.parametrize("round_", [1, 2])
def test_steering_accepts_a_match_only_in_its_first_round(round_):
    room = open_room(ADA, BOB, people=3, settings=GameSettings(max_ticks=1))
    room.configure(ADA.id, replace(room.options, people=2), 0)
    assert not phases.advance(room, 1000)
    room.order_start(ADA.id)
    now = begin_round(room)
    if round_ == 2:
        play_out(room, now)
        begin_round(room, phases.deadline(room))
    room.turn(BOB.id, 0, Direction.UP)
    assert [seat.performance.accepted for seat in room.seats] == [True, round_ == 1]


def test_a_change_gives_the_queue_its_whole_time_again():
    room = evening(ADA, BOB, CY)
    now = play_match(room, ADA) + POLICY.start_timer - 0.01
    room.configure(ADA.id, replace(room.options, speed=60), now)
    assert (phases.deadline(room), room.queue[0].accepts) == (now + POLICY.start_timer, False)


@pytest.mark.parametrize("stays", [True, False])
def test_a_warm_up_is_one_whoever_comes_in_meanwhile(stays):
    room = open_room(ADA, people=2, substitute="easy", settings=GameSettings(max_ticks=1))
    room.quick = True
    room.order_start(ADA.id)
    now = begin_round(room)
    room.join(BOB, 1, now)
    if not stays:
        room.leave(ADA.id, now)
    play_out(room, now)
    while not room.between_matches:
        play_out(room, begin_round(room, phases.deadline(room)))
    result = take_result(room)
    assert result.warm_up if stays else result is None


def test_new_options_hold_from_the_next_match_and_keep_tallies_and_colours():
    room = open_room(ADA, bots=("easy",), rounds=1, settings=GameSettings(width=20, height=20))
    now = play_match(room, ADA)
    result, easy = take_result(room), room.seats[1]
    options = replace(room.options, settings=GameSettings("race"), bots=("hard", "easy"), speed=20)
    room.configure(ADA.id, options, now)
    assert result.options != options and len(room.seats) == 2
    room.order_start(ADA.id)
    begin_round(room, now)
    assert (names(room)[0], room.speed) == (["ada", "hard", "easy"], 20)
    assert (room.board.settings.rules, room.seats[0].tally) == ("race", 1)
    assert room.seats[2] is easy and easy.colour == 1


def test_more_seats_go_to_the_queue_and_nobody_is_ready_for_new_options():
    room = evening(ADA, BOB, CY, DI)
    room.set_ready(BOB.id, True, 0)
    room.configure(ADA.id, replace(room.options, people=3), 0)
    assert (names(room), phases.deadline(room)) == ((["ada", "bob", "cy"], ["di"]), None)


@pytest.mark.parametrize(
    ("member", "change", "words"),
    [
        (BOB, {}, "Only the room's owner"),
        (ADA, {"people": 1}, "2 seats are taken"),
        (ADA, {"people": 0}, "AI-only"),
        (ADA, {"settings": GameSettings("sprint")}, "too old"),
    ],
)
def test_changes_that_are_refused(member, change, words):
    room = open_room(ADA, BOB, people=3)
    with pytest.raises(RefusedError, match=words):
        room.configure(member.id, replace(room.options, **change), 0)


def test_a_match_that_is_going_on_cannot_be_changed():
    room = open_room(ADA)
    begin_round(room)
    with pytest.raises(RefusedError, match="once this one is over"):
        room.configure(ADA.id, room.options, 0)
