"""The keys that the room screen offers."""

from collections.abc import Iterator

from tailchase_client.room import Room
from tailchase_client.screens.page import Hint
from tailchase_shared.protocol.rooms import Phase


def room_hints(
    room: Room, layout: str, *, practice: bool, bots: int, explaining: bool
) -> Iterator[Hint]:
    """`bots` is how many can show their reasoning."""
    if room.ended is None:
        yield from _playing(room, layout) if room.options.people else _watching(room)
    if any(seat.fault for seat in room.state.seats):
        yield "X", "traceback"
    if room.ended is None:
        # While it steers, a letter does nothing else.
        taken = layout if room.is_steering and not room.state.paused else ""
        if bots and "e" not in taken:
            yield "E", "hide AI" if explaining else "explain AI"
        if explaining and bots > 1 and "c" not in taken:
            yield "C", "next bot"
        if room.is_owner and not practice and "o" not in taken:
            yield "O", "manage"
    if room.state.phase is Phase.FINISHED:
        yield "R", "last 5 seconds"
        yield "F", "keep replay"


def _playing(room: Room, layout: str) -> Iterator[Hint]:
    phase, can_start = room.state.phase, room.is_owner or room.own_seats
    if phase is Phase.WAITING and can_start:
        yield "Enter", "start now" if room.is_owner else "ready"
    elif phase is Phase.FINISHED and can_start:
        yield "Enter", "rematch"
    elif room.own_snakes:
        yield f"Arrows {'and' if len(room.own_snakes) > 1 else 'or'} {layout.upper()}", "steer"
    if room.can_pause:
        yield _pause(room)
    if room.free_seats > 0 and not room.own_seats:
        yield "T", "take a seat"


def _watching(room: Room) -> Iterator[Hint]:
    if room.is_owner and room.state.phase is not Phase.FINISHED:
        yield from (_pause(room), (".", "step"), ("+ -", "speed"))


def _pause(room: Room) -> Hint:
    return "P", "go on" if room.state.paused else "pause"
