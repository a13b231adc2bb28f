"""The line of key hints at the bottom of a screen, and the hints that a room offers."""

from collections.abc import Iterable
from functools import lru_cache

from rich.text import Text

from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.room_scene import RoomScene
from tailchase_client.model import next_match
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


def room_hints(
    room: ClientRoom, scene: RoomScene, layout: str, emotes: Hints, *, practice: bool, coach: bool
) -> Hints:
    bots, explaining = len(scene.explainable), scene.explaining and not scene.looking_back
    # An owner has the most keys, and needs shorter words for all of them to fit 80 columns.
    brief = next_match.can_change(room) and room.state.phase is Phase.FINISHED
    if room.ended is None:
        yield from _playing(room, layout) if room.options.people else _watching(room)
        yield from emotes
    if coach and room.state.phase is Phase.FINISHED:
        yield "A", "analyse"
    if any(seat.fault for seat in room.state.seats):
        yield "X", "bot's error"
    if room.ended is None:
        # A letter that is steering a snake cannot also be a command.
        taken = layout if room.is_steering and not room.state.paused else ""
        if bots and "e" not in taken:
            yield "E", "hide AI" if explaining else "explain" if brief else "explain AI"
        if explaining and bots > 1 and "c" not in taken:
            yield "C", "next bot"
        if room.is_owner and not practice and "o" not in taken:
            yield "O", "manage" if brief else "manage room"
    if room.state.phase is Phase.FINISHED:
        yield "R", "recap" if brief else "last 5 s"
        yield "F", "keep" if brief else "keep replay"
    if room.ended is None and not practice and not room.is_steering:
        yield "I", "invite"
    if next_match.next_level(room) is not None:
        # The card of figures offers it too, so it can be the first to go.
        yield "N", "next level"


def _playing(room: ClientRoom, layout: str) -> Hints:
    phase, can_start = room.state.phase, room.is_owner or room.own_seats
    if next_match.can_take_offer(room):
        yield "Tab", f"play {room.offer.name or 'them'}"
    if phase is Phase.WAITING and room.state.warm_up:
        yield "Enter", "play a bot while you wait"
    elif phase is Phase.WAITING and can_start:
        yield "Enter", "start now" if room.is_owner else "ready"
    elif phase is Phase.FINISHED and can_start:
        yield "Enter", _next_match(room)
    elif room.own_snakes:
        yield f"Arrows {'and' if len(room.own_snakes) > 1 else 'or'} {layout.upper()}", "steer"
    if room.can_pause:
        yield _pause(room)
    if room.free_seats > 0 and not room.own_seats:
        yield "T", "take a seat"
    elif next_match.has_queue(room) and not room.own_seats:
        yield "T", "leave queue" if next_match.queue_place(room) else "join queue"
    if next_match.can_change(room):
        yield "M", "change" if phase is Phase.FINISHED else "change match"


def _next_match(room: ClientRoom) -> str:
    if not room.state.queue and not next_match.is_changed(room):
        return "rematch"
    if not room.own_seats:
        return "start now"
    return "ready" if next_match.gives_up_seat(room) else "accept"


def _watching(room: ClientRoom) -> Hints:
    if room.is_owner:
        yield _pause(room)
        if room.state.phase is not Phase.FINISHED:
            yield from ((".", "step"), ("+ -", "speed"))


def _pause(room: ClientRoom) -> Hint:
    return "P", "go on" if room.state.paused else "pause"
