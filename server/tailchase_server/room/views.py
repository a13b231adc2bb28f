"""A room as clients see it: from inside, and from the lobby."""

from itertools import islice

from tailchase_server.room.phases import giving_way
from tailchase_server.room.room import Room
from tailchase_server.room.seats import Seat
from tailchase_shared.protocol.messages import RoomState
from tailchase_shared.protocol.rooms import RoomSummary, SeatView, Spectator

_SPECTATORS_NAMED = 32


def room_state(room: Room, now: float) -> RoomState:
    match, ends, seated = room.match, room.phase_ends, _seated(room)
    ends = None if room.on_hold else ends
    watching = (Spectator(m.id, m.name) for m in room.members.values() if m.id not in seated)
    return RoomState(
        phase=room.phase,
        seats=tuple(_seat_view(seat, room) for seat in room.seats),
        owner=room.owner.id,
        speed=room.speed,
        spectators=len(room.members) - len(seated),
        watching=tuple(islice(watching, _SPECTATORS_NAMED)),
        match=match.number if match else 0,
        round=match.round if match else 0,
        wins_needed=(match.wins_needed if match else None) or 1,
        champion=match.champion if match else None,
        wait_ms=None if ends is None else max(0, round((ends - now) * 1000)),
        locked=room.locked,
        paused=room.paused,
        queue=tuple(Spectator(seat.member.id, seat.name) for seat in room.queue if seat.member),
        giving_way=tuple(sorted(map(room.seats.index, giving_way(room)))),
        warm_up=room.warming_up or bool(match and match.warm_up and not room.between_matches),
        compiled=room.compiled,
        hold=_why_on_hold(room),
        void=match is not None and match.void,
    )


def _why_on_hold(room: Room) -> str | None:
    if not room.on_hold:
        return None
    names = [seat.name for seat in room.people if seat.member and seat.member.id in room.awaited]
    if not names:
        return "Waiting for the server to reach the rest of its site."
    who = names[0] if len(names) == 1 else f"{len(names)} players"
    limit = "" if room.halted else f" up to {room.policy.seat_held:g} s"
    return f"Waiting{limit} for {who} to come back."


def room_summary(room: Room) -> RoomSummary:
    settings = room.options.settings
    # People first, since a narrow lobby shows only the first names.
    seats = sorted(room.seats, key=lambda seat: seat.member is None)
    return RoomSummary(
        code=room.code,
        rules=settings.rules,
        width=settings.width,
        height=settings.height,
        speed=room.speed,
        phase=room.phase,
        players=tuple(seat.name for seat in seats if not seat.left),
        people=room.options.people,
        free_seats=room.free_seats,
        spectators=len(room.members) - len(_seated(room)),
        locked=room.locked,
        queue=len(room.queue) if room.options.winner_stays else None,
    )


def _seated(room: Room) -> set[int]:
    return {seat.member.id for seat in room.people if seat.member is not None}


def _seat_view(seat: Seat, room: Room) -> SeatView:
    is_awaited = seat.member is not None and seat.member.id in room.awaited
    return SeatView(
        name=seat.name,
        colour=seat.colour,
        member=None if seat.member is None else seat.member.id,
        wins=seat.performance.wins,
        tally=seat.tally,
        ready=seat.ready,
        stand_in=seat.away and not (seat.left or is_awaited),
        left=seat.left,
        faults=seat.faults,
        fault=seat.fault,
        busy=seat.busy,
    )
