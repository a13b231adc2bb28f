"""Whether a new room may open."""

import math
from collections.abc import Collection

from tailchase_server.play.member import Member
from tailchase_server.play.room import Room
from tailchase_server.play.venue import Venue
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.rooms import RoomOptions

# An external bot has a process to itself, so it counts as this many.
EXTERNAL_BOT_WEIGHT = 8
# Each move costs the server's loop some time, and nothing slows a room with people. So there a bot
# counts once for each this many ticks a second.
TICKS_PER_BOT = 10


def check_options(venue: Venue, options: RoomOptions) -> None:
    """Raise SettingsError unless every line-up these options allow can be played."""
    options.check()
    for name in options.bots:
        for snakes in {options.snakes, len(options.bots) + min(options.people, 1)}:
            venue.roster[name].kind.check(options.settings, snakes)
    if options.substitute is not None:
        if not options.people:
            raise SettingsError("A room without seats for people needs no substitute.")
        venue.roster[options.substitute].kind.check(options.settings, options.snakes)


def check_capacity(
    venue: Venue, rooms: Collection[Room], creator: Member, options: RoomOptions
) -> None:
    """Raise RefusedError if the room would pass a limit of the server."""
    limits = venue.options
    if len(rooms) >= limits.max_rooms:
        raise _full(f"The server has its limit of {limits.max_rooms} rooms.")
    # A room counts against its present owner, since nobody can close one that they have left.
    owners = [room.owner for room in rooms if room.owner is not creator]
    if sum(owner.address == creator.address for owner in owners) >= limits.max_rooms_per_address:
        raise _full(f"Your address has its limit of {limits.max_rooms_per_address} rooms.")
    own = sum(owner.identity == creator.identity for owner in owners)
    if creator.identity is not None and own >= limits.max_rooms_per_client:
        raise _full(f"You have your limit of {limits.max_rooms_per_client} rooms open.")
    if _bots(venue, options):
        _check_bots(venue, [options, *(room.options for room in rooms)])


def _check_bots(venue: Venue, rooms: list[RoomOptions]) -> None:
    limit = venue.options.max_bots
    ai_only = sum(_bots(venue, room) for room in rooms if not room.people)
    if sum(_bots(venue, room) for room in rooms) > limit or ai_only > limit // 2:
        raise _full("The server has no AI time to spare for another room.")


def _bots(venue: Venue, options: RoomOptions) -> int:
    substitutes = [options.substitute] * (options.people - 1) if options.substitute else []
    kinds = (venue.roster[name].kind for name in (*options.bots, *substitutes))
    weight = math.ceil(options.speed / TICKS_PER_BOT) if options.people else 1
    return sum(EXTERNAL_BOT_WEIGHT if kind.external else weight for kind in kinds)


def _full(message: str) -> RefusedError:
    return RefusedError(Reason.FULL, f"{message} Join one, or try again later.")
