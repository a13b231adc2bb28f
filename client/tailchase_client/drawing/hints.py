"""The line of key hints at the bottom of a screen, and the hints that a room offers."""

from collections.abc import Iterable
from functools import lru_cache

from rich.text import Text

from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.room_scene import RoomScene
from tailchase_client.model.client_room import ClientRoom
from tailchase_shared.protocol.rooms import Phase

# A key and what it does.
Hint = tuple[str, str]
Hints = Iterable[Hint]


@lru_cache(maxsize=8)
def hint_line(hints: Hints, last: Hints, width: int, palette: Palette) -> Text:
    """As many of `hints` as fit, and then all of `last`."""

    def written(hint: Hint) -> Text:
        return Text.assemble((hint[0], "bold"), (f" {hint[1]}  ", palette.muted))

    line, end = Text(), Text().join(map(written, last))
    for hint in map(written, hints):
        if line.cell_len + hint.cell_len + end.cell_len - 2 <= width:
            line.append(hint)
    line.append(end).rstrip()
    return line


def room_hints(room: ClientRoom, scene: RoomScene, layout: str, *, practice: bool) -> Hints:
    bots, explaining = len(scene.explainable), scene.explaining and not scene.looking_back
    if room.ended is None:
        yield from _playing(room, layout) if room.options.people else _watching(room)
    if any(seat.fault for seat in room.state.seats):
        yield "X", "bot's error"
    if room.ended is None:
        # A letter that is steering a snake cannot also be a command.
        taken = layout if room.is_steering and not room.state.paused else ""
        if bots and "e" not in taken:
            yield "E", "hide AI" if explaining else "explain AI"
        if explaining and bots > 1 and "c" not in taken:
            yield "C", "next bot"
        if room.is_owner and not practice and "o" not in taken:
            yield "O", "manage room"
    if room.state.phase is Phase.FINISHED:
        yield "R", "last 5 seconds"
        yield "F", "keep replay"


def _playing(room: ClientRoom, layout: str) -> Hints:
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


def _watching(room: ClientRoom) -> Hints:
    if room.is_owner:
        yield _pause(room)
        if room.state.phase is not Phase.FINISHED:
            yield from ((".", "step"), ("+ -", "speed"))


def _pause(room: ClientRoom) -> Hint:
    return "P", "go on" if room.state.paused else "pause"
