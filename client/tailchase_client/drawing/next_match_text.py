"""Words about a room's next match: what it is, when it starts, and who plays in it."""

import math
from collections.abc import Iterator

from rich.text import Text

from tailchase_client.drawing.captions import DOT, fitting, rules_title
from tailchase_client.drawing.palettes import Palette
from tailchase_client.model import next_match
from tailchase_client.model.client_room import ClientRoom
from tailchase_shared.game.maps import map_name
from tailchase_shared.protocol.rooms import Phase, RoomOptions

_FREE_TO_LEAVE = "leaving the bot costs nothing"
_QUEUE_NAMED = 3


def start_timer(room: ClientRoom) -> str | None:
    seconds, state = room.seconds_left, room.state
    if seconds is None or state.paused or state.phase is Phase.ROUND_OVER:
        return None
    return f"Starting in {max(1, math.ceil(seconds))} s"


def option_parts(options: RoomOptions) -> Iterator[str]:
    settings = options.settings
    yield f"{rules_title(settings.rules)} {settings.size}"
    yield f"speed {options.speed}"
    if settings.walls:
        yield f"{map_name(settings.width, settings.height, settings.walls) or 'custom'} map"
    if settings.wrap:
        yield "edges wrap"
    if settings.food > 1:
        yield f"{settings.food} food"
    if options.snakes > 1:
        yield f"first to win {options.rounds}"
    if options.winner_stays:
        yield "winner stays on"


def coming_up(room: ClientRoom, palette: Palette, width: int) -> Text:
    """One line for beside the board, with as much as fits."""
    if room.ended is not None or not room.options.people:
        return Text()
    if room.state.warm_up and room.free_seats:
        return fitting(_search(room, palette), width)
    timer = start_timer(room) if room.state.phase is Phase.FINISHED else None
    parts = [Text(timer or ""), *queue_parts(room, palette), *map(Text, _rematch(room))]
    return fitting(filter(None, parts), width)


def queue_parts(room: ClientRoom, palette: Palette) -> list[Text]:
    queue, place = room.state.queue, next_match.queue_place(room)
    if not queue:
        idle = next_match.has_queue(room) and room.state.phase is not Phase.FINISHED
        return [Text("Winner stays on: nobody is in the queue", palette.muted)] * idle
    names = ["you" if one.member == room.member else one.name for one in queue]
    strong = f"bold {palette.accent}"
    parts = [Text("You are up next", strong) if place == 1 else Text(f"Up next: {names[0]}")]
    if place is not None and place > 1:
        parts.insert(0, Text(f"You are number {place} in the queue", strong))
    if next_match.gives_up_seat(room):
        parts.append(Text("you give up your seat", strong))
    if later := names[1:_QUEUE_NAMED]:
        more = f" and {len(names) - _QUEUE_NAMED} more" if len(names) > _QUEUE_NAMED else ""
        parts.append(Text(f"then {', '.join(later)}{more}", palette.muted))
    return parts


def waiting_note(room: ClientRoom) -> str:
    """What a room's card says at its foot."""
    timer = start_timer(room)
    if room.state.hold is not None:
        return room.state.hold
    if room.state.warm_up:
        who = room.offer.name or "Someone"
        if next_match.can_take_offer(room):
            return f"{who} wants to play. Tab accepts."
        search = (
            f"{who} has been asked to join you" if room.offer.open else "Nobody else is here yet"
        )
        return (
            f"{search}. Enter plays a bot while you wait, and {_FREE_TO_LEAVE}. "
            f"{f'{timer}.' if timer else ''}"
        )
    if timer is not None:
        return DOT.join(filter(None, [timer, _unaccepted(room)]))
    if room.state.phase is Phase.FINISHED or not room.free_seats:
        return "The match has been changed. It starts when the players accept."
    return "The match starts when every seat is taken."


def _search(room: ClientRoom, palette: Palette) -> list[Text]:
    free, offer = Text(_FREE_TO_LEAVE, palette.muted), room.offer
    if not offer.open:
        return [Text("Looking for a person", palette.muted), free]
    wish = "wants to play" if offer.waiting else "is looking too"
    call = f" {offer.name or 'Someone'} {wish}: Tab "
    return [Text(call, f"bold reverse {palette.good}"), free]


def _rematch(room: ClientRoom) -> Iterator[str]:
    """Who is waiting for whom to agree to a rematch."""
    people = [seat for seat in room.state.seats if seat.member is not None and not seat.left]
    ready = [seat for seat in people if seat.ready]
    if room.state.phase is not Phase.FINISHED:
        return
    if 0 < len(ready) < len(people) and not room.state.queue:
        if any(seat.member == room.member for seat in ready):
            yield f"waiting for {', '.join(seat.name for seat in people if not seat.ready)}"
        else:
            yield f"{ready[0].name} wants a rematch"
    yield _unaccepted(room)


def _unaccepted(room: ClientRoom) -> str:
    """A warning for a player whom the timer is about to put in a match."""
    accepted = any(room.state.seats[seat].ready for seat in room.own_snakes)
    due = room.state.phase is Phase.FINISHED and room.seconds_left is not None
    plays = due and room.own_snakes and not next_match.gives_up_seat(room)
    # The first release, which names no features, rates a rematch either way.
    return "rated only if you accept" if plays and not accepted and room.features else ""
