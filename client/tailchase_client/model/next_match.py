"""What a member of a room can expect of its next match, and do about it."""

from itertools import pairwise

from msgspec.structs import replace

from tailchase_client.model.client_room import ClientRoom
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.messages import Feature
from tailchase_shared.protocol.rooms import DIFFICULTIES, Phase


def can_change(room: ClientRoom) -> bool:
    """An AI-only room leaves no time for it, and a change would end a quick match's search."""
    between = room.state.phase in (Phase.WAITING, Phase.FINISHED)
    suitable = room.options.people > 0 and not (room.state.warm_up or room.options.is_daily)
    return Feature.CONFIGURE in room.features and room.is_owner and between and suitable


def is_changed(room: ClientRoom) -> bool:
    """Whether the owner has changed the options since the match that has finished."""
    if room.state.phase is not Phase.FINISHED or room.board is None:
        return False
    # Someone who came after the change has only the old board to tell by.
    wanted = room.options.settings
    played = replace(wanted, wrap=wanted.wrap or rule_set(wanted.rules).wraps)
    return room.changed_after == room.state.match or room.board.settings != played


def next_level(room: ClientRoom) -> str | None:
    """The level to offer an owner who has just beaten the one below it, one against one."""
    options, state = room.options, room.state
    won = state.phase is Phase.FINISHED and room.you is not None and state.champion == room.you
    if not won or room.ended is not None or not can_change(room) or is_changed(room):
        return None
    if options.people != 1 or len(options.bots) != 1 or options.winner_stays:
        return None
    return dict(pairwise(DIFFICULTIES)).get(options.bots[0].lower())


def has_queue(room: ClientRoom) -> bool:
    return Feature.QUEUE in room.features and room.options.winner_stays


def queue_place(room: ClientRoom) -> int | None:
    """This client's place in the queue, from 1."""
    places = enumerate(room.state.queue, 1)
    return next((place for place, one in places if one.member == room.member), None)


def gives_up_seat(room: ClientRoom) -> bool:
    return room.you in room.state.giving_way


def can_take_offer(room: ClientRoom) -> bool:
    """Someone who is waiting already gains nothing from an offer of a person who is not."""
    offer = room.offer
    return offer.open and (offer.waiting or room.state.phase is not Phase.WAITING)
