"""Rooms under random sequences of everything that members, bots and time can do."""

from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from tailchase_server.room import phases
from tailchase_server.room.result import take_result
from tailchase_server.room.views import room_state, room_summary
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.names import name_key
from tailchase_shared.protocol.rooms import Phase
from tests.rooms import MEMBERS, copy_of, open_room, saved, tick

ROOMS = [
    {"people": 2, "rounds": 1, "winner_stays": True},
    {"people": 2, "rounds": 2},
    {"people": 3, "bots": ("easy",), "substitute": "easy", "rounds": 1},
    {"people": 1, "speed_up": True, "settings": GameSettings(width=6, height=6, food=20)},
    {"people": 0, "bots": ("easy", "easy"), "settings": GameSettings("battlesnake", 7, 7)},
]
SEEDS, STEPS = range(25), 250


def changed(options, rng):
    if options.speed_up or options.snakes > 4:
        return options
    people = options.people and rng.choice([1, 2, 3])
    bots = tuple(rng.choices(["easy", "greedy"], k=min(rng.choice([1, 2]), 4 - people)))
    return replace(
        options, people=people, bots=bots, winner_stays=people > 0 and rng.random() < 0.8
    )


def act(room, rng, now):
    """A request by one member, who need not be allowed to make it."""
    member, other = rng.choice(MEMBERS), rng.choice(MEMBERS)
    flag = rng.random() < 0.7
    if member.id in room.held_until:
        return room.resume(member.id, now) if flag else room.expire(now)
    if member.id not in room.members:
        return room.join(member, rng.choice([0, 1, 1, 2]), now)
    return rng.choice(
        [
            lambda: room.join(member, 1, now),
            lambda: room.leave_queue(member.id, now),
            lambda: room.configure(member.id, changed(room.options, rng), now),
            lambda: room.leave(member.id, now),
            lambda: room.drop(member.id, now),
            lambda: rng.random() < 0.3 and room.kick(member.id, other.id, now),
            *[lambda: room.set_ready(member.id, flag, now)] * 3,
            lambda: room.order_start(member.id),
            lambda: room.set_locked(member.id, not flag),
            lambda: room.set_paused(member.id, not flag),
            lambda: room.step(member.id),
            lambda: room.set_speed(member.id, rng.randrange(2000)),
            lambda: room.explain(member.id, (0, 9)),
            *[lambda: room.turn(member.id, 0, rng.choice(DIRECTIONS), rng.randrange(9))] * 3,
        ]
    )()


def drive(room, now):
    """What a driver would do next."""
    if room.phase is Phase.PREPARING:
        phases.bots_ready(room, now)
    elif room.phase is not Phase.PLAYING:
        phases.advance(room, now)
    elif room.board.outcome is not None:
        phases.end_round(room, now)
    elif phases.may_tick(room):
        return tick(room)
    return None


def history(options, seed, between_steps):
    """After each step, the room and all that could be seen of it."""
    room, rng, now = open_room(**options), Random(seed), 0.0
    for _ in range(STEPS):
        room, now = between_steps(room), now + rng.choice([0, 0.1, 1, 10])
        before = saved(room)
        try:
            outcome = act(room, rng, now) if rng.random() < 0.4 else drive(room, now)
        except TailchaseError as refusal:
            outcome = str(refusal)
            assert saved(room) == before
        closing = not room.members
        result = take_result(room) if closing or room.phase is Phase.FINISHED else None
        board = room.board and room.board.snapshot()
        yield room, (outcome, result, board, room_state(room, now), room_summary(room))
        if closing:
            return


def check_legal(room):
    seats, board = room.seats, room.board
    present = [seat for seat in seats if not seat.left]
    assert not room.members or room.owner.id in room.members
    assert room.held_until.keys() | room.explaining.keys() <= room.members.keys()
    assert 0 <= room.free_seats <= room.options.people
    assert len({name_key(seat.name) for seat in present}) == len(present)
    assert not room.queue or room.options.winner_stays
    assert not (room.next_in_line and room.free_seats)
    for seat in room.people + room.queue:
        assert seat.member.id in room.members
        assert seat.away == (seat.member.id in room.held_until)
        assert len(room.seats_of(seat.member.id)) <= 2
    if room.options.people:
        timed = room.phase in (Phase.COUNTDOWN, Phase.ROUND_OVER)
        timed = timed or any(one.ready for one in room.people)
        assert (room.phase_ends is not None) == timed or (room.queue and room.between_matches)
        # Whoever paused is still there to end it.
        assert not room.paused or any(seat.has_person for seat in room.match.seats)
    # Or its driver would spin.
    assert (due := phases.deadline(room)) is None or phases.advance(copy_of(room), due)
    assert (board is None) == (room.match is None) == (room.phase is Phase.WAITING)
    if board is not None:
        assert len(board.snakes) == len({seat.colour for seat in room.match.seats})
        assert sum(seat.performance.wins for seat in room.match.everyone) <= room.match.round


@pytest.mark.parametrize("options", ROOMS)
def test_any_order_of_events_leaves_a_legal_room_and_no_result_twice(options):
    reached, results = set(), Counter()
    for seed in SEEDS:
        for room, (_, result, *_) in history(options, seed, lambda room: room):
            check_legal(room)
            reached.add(room.phase)
            if result is not None:
                results[seed, result.number] += 1
                assert min(one.place for one in result.placings) == 1
    assert reached >= {Phase.PREPARING, Phase.PLAYING, Phase.FINISHED}
    assert set(results.values()) == {1}


@pytest.mark.parametrize("options", ROOMS)
def test_a_room_that_is_saved_and_restored_at_every_step_plays_on_identically(options):
    for seed in SEEDS[:8]:
        kept = [seen for _, seen in history(options, seed, lambda room: room)]
        restored = [seen for _, seen in history(options, seed, copy_of)]
        assert restored == kept


@pytest.mark.parametrize(
    "options", [*ROOMS[1:3], {"people": 3, "bots": ("easy",) * 5, "rounds": 1}]
)
def test_a_colour_lasts_over_rematches_with_joins_and_leaves(options):
    options, most_matches = {**options, "settings": GameSettings(max_ticks=2)}, 0
    for seed in SEEDS:
        colours = {}
        for room, _ in history(options, seed, lambda room: room):
            for seat in room.match.seats if room.match else ():
                assert colours.setdefault(seat, seat.colour) == seat.colour
                most_matches = max(most_matches, room.match.number)
    assert most_matches >= 3
