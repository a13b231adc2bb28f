"""Members, and the seats from which they and the bots steer."""

from itertools import count

from msgspec import Struct, field

from tailchase_shared.game.settings import MAX_SNAKES
from tailchase_shared.game.turns import TurnQueue
from tailchase_shared.protocol.names import name_key
from tailchase_shared.protocol.rooms import RoomOptions


class Member(Struct, frozen=True):
    """A person, whether they play or watch."""

    id: int
    name: str
    # The hash of their secret, if they gave one.
    identity: bytes | None
    address: str
    # The rule sets that their client can show.
    rules: frozenset[str]


class Performance(Struct):
    """How a seat has done in the present match."""

    # Still there at the first tick. Leaving before it costs nothing.
    started: bool = False
    # They asked for this match, or played in its first round, and were not just still seated.
    accepted: bool = False
    steered: bool = False
    wins: int = 0
    # Its shares of the rounds that it drew.
    draw_points: float = 0.0
    # The most food in one round.
    best_score: int = 0
    stand_in_seconds: float = 0.0
    # Counts up from 1 as people leave or remove a rival. `removed` marks that rival.
    gave_up: int | None = None
    removed: bool = False


class Seat(Struct, eq=False):
    name: str
    colour: int
    # Exactly one of these two is set.
    member: Member | None = None
    bot: str | None = None
    # A bot in a person's empty seat, which it gives up when one comes.
    substitute: bool = False
    turns: TurnQueue = field(default_factory=TurnQueue)
    performance: Performance = field(default_factory=Performance)
    # Matches won in this room.
    tally: int = 0
    ready: bool = False
    # Taking a seat accepts the next match as it then is, and so does starting or changing it.
    accepts: bool = True
    # Its player's connection is lost. This stays set if they never come back.
    away: bool = False
    left: bool = False
    # A bot's failed moves in this round, and the lines of the last fault.
    faults: int = 0
    fault: tuple[str, ...] = ()
    # The last tick on which the server made a built-in bot miss its move.
    missed_tick: int | None = None
    # A connected bot that is finishing another game.
    busy: bool = False

    @property
    def has_person(self) -> bool:
        return self.member is not None and not self.left

    def is_held_by(self, member: int) -> bool:
        return self.member is not None and self.member.id == member and not self.left


def bot_seats(options: RoomOptions, others: list[Seat]) -> list[Seat]:
    """A seat for each of the options' bots. One that is among `others` keeps the seat it has."""
    spare = [seat for seat in others if seat.bot is not None and not seat.substitute]
    kept = {}
    for index, bot in enumerate(options.bots):
        if seat := next((seat for seat in spare if seat.bot == bot), None):
            spare.remove(seat)
            kept[index] = seat
    staying = [seat for seat in others if seat not in spare]
    for index, bot in enumerate(options.bots):
        if index not in kept:
            # The first colours are left for people.
            colour = _free_colour(staying, first=options.people + index)
            kept[index] = Seat(_free_name(bot, staying), colour, bot=bot)
            staying.append(kept[index])
    return [kept[index] for index in sorted(kept)]


def person_seat(member: Member, others: list[Seat]) -> Seat:
    return Seat(_free_name(member.name, others), _free_colour(others), member)


def line_up(seats: list[Seat], options: RoomOptions) -> list[Seat]:
    """Everyone who plays the next match, people first, each ready to begin it."""
    people = [seat for seat in seats if seat.has_person]
    substitutes = [seat for seat in seats if seat.substitute and seat.bot == options.substitute]
    substitutes, bots = substitutes[: options.people - len(people)], bot_seats(options, seats)
    # Those who came last give way, if they found every colour in use.
    newest_first = [*seats, *(seat for seat in bots if seat not in seats)][::-1]
    seats = [*people, *substitutes, *bots]
    while (bot := options.substitute) and len(seats) < options.snakes:
        seats.append(Seat(_free_name(bot, seats), _free_colour(seats), bot=bot, substitute=True))
    for seat in filter(seats.__contains__, newest_first):
        if sum(other.colour == seat.colour for other in seats) > 1:
            seat.colour = _free_colour(seats)
    for seat in seats:
        seat.performance = Performance(accepted=seat.accepts or seat.ready)
        seat.ready = seat.accepts = False
    return seats


def _free_name(name: str, seats: list[Seat]) -> str:
    used = {name_key(seat.name) for seat in seats if not seat.left}
    numbered = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(candidate for candidate in numbered if name_key(candidate) not in used)


def _free_colour(seats: list[Seat], first: int = 0) -> int:
    used = {seat.colour for seat in seats}
    return next((colour for colour in (first, *range(MAX_SNAKES)) if colour not in used), 0)
