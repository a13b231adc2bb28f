"""The transitions that time and play bring about. The architecture page draws them.

Whoever drives a room calls `advance` after every change and at `deadline`. In a round they call
`bots_ready` once, `tick` while `round_goes_on`, and then `end_round`.
"""

from random import Random

from tailchase_server.room.match import Match, place
from tailchase_server.room.room import Room
from tailchase_server.room.seats import Performance, Seat, line_up
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.game import Game
from tailchase_shared.game.rules.base import Moves
from tailchase_shared.game.settings import MAX_SEED
from tailchase_shared.protocol.rooms import MAX_SPEED_WITH_PEOPLE, Phase

_FOOD_PER_SPEED_UP = 3
# Once every person is out, the bots finish up to this many times faster.
_HURRY = 4
# A bot that misses a move follows its last plan, so a few misses hardly weaken it.
_MISSES_ALLOWED = 4
_MISSES_ALLOWED_PER_TICK = 0.02
_DECISIVE_TICKS = 3
_FAULT_LINES = 20
_FAULT_WIDTH = 200


def deadline(room: Room) -> float | None:
    """When `advance` next has something to do, unless a member acts first."""
    return None if room.on_hold or (room.paused and room.between_matches) else room.phase_ends


def advance(room: Room, now: float) -> bool:
    """Go on to the next phase if it is due, and say whether it was."""
    if room.on_hold:
        return False
    before, ends = room.phase, deadline(room)
    timed_out = ends is not None and now >= ends
    if room.between_matches:
        if _may_start(room, timed_out):
            _start_match(room)
    elif timed_out and room.phase is Phase.COUNTDOWN:
        _begin_round(room)
    elif timed_out and _match(room).over:
        _finish_match(room, now)
    elif timed_out:
        _set_up_round(room)
    return room.phase is not before


def note_compiled(room: Room, percent: int) -> None:
    """A bot is being compiled. That is news only while the round waits for it."""
    if room.phase is Phase.PREPARING:
        room.compiled = max(percent, room.compiled or 0)


def bots_ready(room: Room, now: float) -> None:
    """The round's bots have loaded. People now get a countdown."""
    room.compiled = None
    if room.resume_countdown is not None:
        room.phase, room.phase_ends = Phase.COUNTDOWN, now + room.resume_countdown
        return
    if not room.options.people:
        _begin_round(room)
        return
    match, policy = _match(room), room.policy
    seconds = policy.first_countdown if match.round == 1 else policy.countdown
    if room.options.is_daily and match.number > 1:
        seconds = policy.restart_countdown
    room.phase, room.phase_ends = Phase.COUNTDOWN, now + seconds


def round_goes_on(room: Room) -> bool:
    assert room.board is not None
    return room.phase is Phase.PLAYING and room.board.outcome is None and not _match(room).restarts


def may_tick(room: Room) -> bool:
    return not room.paused or room.steps > 0


def tick(room: Room, moves: Moves) -> Diff:
    """Play one tick. The move of a seat whose player has left is ignored."""
    assert room.game is not None
    match, board, moves = _match(room), room.game.board, list(moves)
    for index, seat in enumerate(match.seats):
        if seat.left:
            moves[index] = None
        elif seat.away and board.snakes[index].alive:
            seat.performance.stand_in_seconds += 1 / room.speed
    diff = room.game.advance(moves)
    match.starved = match.starved or _starves(match, board, diff)
    room.steps = max(0, room.steps - 1)
    if diff.outcome is not None:
        match.score_round(board, diff)
    if room.options.speed_up:
        faster = room.options.speed + board.snakes[0].score // _FOOD_PER_SPEED_UP
        room.speed = min(faster, MAX_SPEED_WITH_PEOPLE)
    return diff


def note_fault(room: Room, index: int, fault: str, *, late: bool, built_in: bool) -> None:
    """A bot's move has failed. A traceback says more than the late moves that may follow it."""
    seat = _match(room).seats[index]
    seat.faults += 1
    if built_in and room.options.people and room.board is not None:
        seat.missed_tick = room.board.tick
    if room.policy.show_faults and not (late and seat.fault):
        seat.fault = tuple(line[:_FAULT_WIDTH] for line in fault.splitlines()[-_FAULT_LINES:])


def note_challenge(room: Room) -> None:
    """One of the match's bots has dialled in, so anyone may be steering it."""
    _match(room).challenge = True


def note_busy(seat: Seat, busy: bool) -> None:
    """The round has begun or ceased to wait for this seat's bot to finish another game."""
    seat.busy = busy


def note_explained(room: Room) -> None:
    """A member has been shown a bot's reasoning, which can help only if people are playing."""
    _match(room).explained = room.options.people > 0


def only_bots_live(room: Room) -> bool:
    board, seats = room.board, _match(room).seats
    assert board is not None
    return board.outcome is None and all(seats[index].bot for index in board.living())


def hurry(room: Room, limit: int) -> None:
    """Only bots are left in a round that had people: play it out faster, up to `limit`."""
    usual = room.options.speed
    room.speed = max(usual, min(usual * _HURRY, limit, MAX_SPEED_WITH_PEOPLE))


def end_round(room: Room, now: float) -> None:
    match = _match(room)
    if match.over:
        _finish_match(room, now)
        # A run can end on the very tick after its player asked for the next.
        room.start_ordered = match.restarts
    elif match.restarts:
        _start_match(room)
    else:
        room.phase, room.phase_ends = Phase.ROUND_OVER, now + room.policy.between_rounds


def giving_way(room: Room) -> list[Seat]:
    """Those who give their seats to the queue after this match, the worst placed first.
    Among equals, whoever has sat longest goes."""
    match = room.match
    if match is None or not room.between_matches:
        return []
    champion = None if match.champion is None else match.seats[match.champion]
    losers = [seat for seat in match.seats if seat.has_person and seat is not champion]
    losers.sort(key=lambda seat: -place(seat, match.seats))
    return losers[: len(room.next_in_line)]


def _starves(match: Match, board: Board, diff: Diff) -> bool:
    """Whether missed moves have become many, or may just have cost a bot its life."""
    for index, seat in enumerate(match.seats):
        if seat.missed_tick is not None and board.tick - seat.missed_tick <= _DECISIVE_TICKS:
            many = seat.faults > _MISSES_ALLOWED + _MISSES_ALLOWED_PER_TICK * board.tick
            if many or any(death.seat == index for death in diff.deaths):
                return True
    return False


def _match(room: Room) -> Match:
    assert room.match is not None
    return room.match


def _may_start(room: Room, timed_out: bool) -> bool:
    if not room.options.people:
        return room.phase is Phase.WAITING or timed_out or room.start_ordered
    people = room.people
    if room.phase is Phase.WAITING:
        complete = room.free_seats == 0 and all(seat.accepts or seat.ready for seat in people)
    else:
        going = giving_way(room)
        agreed = all(seat.ready or seat in going for seat in people)
        complete = agreed and any(seat.ready for seat in people)
    return bool(people) and (complete or timed_out or room.start_ordered)


def _start_match(room: Room) -> None:
    options, going = room.options, giving_way(room)
    coming = room.next_in_line[: len(going)]
    seats = line_up([*(seat for seat in room.seats if seat not in going), *coming], options)
    # Someone who never steered only watches from now on, or idle people would rotate for ever.
    going = [seat for seat in going if seat.performance.steered]
    room.queue = [*(seat for seat in room.queue if seat not in coming), *going]
    for seat in going:
        # Staying in the queue accepts the match that comes of it.
        seat.ready, seat.accepts, seat.performance = False, True, Performance()
    number = 1 if room.match is None else room.match.number + 1
    wins_needed = options.rounds if options.people and len(seats) > 1 else None
    room.match = Match(number, room.derive_key(f"match {number}"), seats, wins_needed)
    room.waiting, room.start_ordered = [], False
    room.match.warm_up, room.timer_stopped = room.warming_up, False
    _set_up_round(room)


def _set_up_round(room: Room) -> None:
    match, options = _match(room), room.options
    match.set_up_round()
    if options.seed is None:
        seed = Random(f"{room.entropy} round {room.rounds_played}").randrange(MAX_SEED)
    else:
        seed = options.seed + room.rounds_played
    room.rounds_played += 1
    room.game = _new_game(room, len(match.seats), seed)
    if options.people:
        room.speed = options.speed
    room.phase, room.phase_ends = Phase.PREPARING, None


def _new_game(room: Room, snakes: int, seed: int) -> Game:
    options, opening = room.options, room.policy.opening
    if opening is not None:
        return Game.resume(opening, seed)
    return Game(options.settings, snakes, seed, bots_only=not options.people, fits=options.snakes)


def _begin_round(room: Room) -> None:
    _match(room).begin_round()
    room.phase, room.phase_ends, room.resume_countdown = Phase.PLAYING, None, None


def _finish_match(room: Room, now: float) -> None:
    _match(room).finish()
    room.phase, room.phase_ends = Phase.FINISHED, None
    if room.options.people:
        room.paused = False
        room.review_start_timer(now)
    else:
        room.phase_ends = now + room.policy.between_ai_matches
