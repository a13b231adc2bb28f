"""The transitions that a server's own troubles bring about.

An interrupted room is on hold until its players are back or their time is up. A round then goes on
from the same tick, after a countdown.
"""

from tailchase_server.room.policy import RoomPolicy
from tailchase_server.room.room import Room
from tailchase_shared.protocol.rooms import Phase


def take_up(room: Room, policy: RoomPolicy, entropy: int, now: float, *, contested: bool) -> None:
    """Fit a restored room to this server and its clock. None of its members is connected yet."""
    # Play may have gone on after the room was saved, and its seeds and keys must not come again.
    room.policy, room.entropy, room.halted = policy, entropy, False
    # Whoever had dropped out by themselves is not waited for.
    room.awaited |= room.needed - room.held_until.keys()
    _stop_round(room, policy.takeover_countdown if contested else policy.resume_countdown)
    room.phase_ends = None
    if room.phase is Phase.ROUND_OVER or (room.phase is Phase.FINISHED and not room.options.people):
        room.phase_ends = now + policy.between_rounds
    if room.match is not None and room.phase is Phase.FINISHED:
        # The result may have been lost with the server. Its key keeps it from counting twice.
        room.match.result_taken = False
    for member in list(room.members):
        room.drop(member, now)


def halt(room: Room, since: float) -> None:
    """The server's trouble may have begun at `since`. Whoever dropped out earlier is not waited
    for."""
    room.halted = True
    cutoff = since + room.policy.seat_held
    room.awaited |= room.needed & {one for one, until in room.held_until.items() if until >= cutoff}
    _stop_round(room, room.policy.resume_countdown)


def end_halt(room: Room, now: float) -> None:
    room.halted = False
    room.held_until = dict.fromkeys(room.held_until, now + room.policy.seat_held)


def _stop_round(room: Room, countdown: float) -> None:
    room.resume_countdown, room.compiled = max(countdown, room.resume_countdown or 0), None
    if room.phase in (Phase.COUNTDOWN, Phase.PLAYING):
        room.phase, room.phase_ends = Phase.PREPARING, None
    for seat in room.seats:
        seat.turns.clear()
        seat.busy = False
