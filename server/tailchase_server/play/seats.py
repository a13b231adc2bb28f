"""Who sits where in a room."""

from dataclasses import dataclass, field
from itertools import count

from tailchase_server.play.member import Member
from tailchase_shared.game.settings import MAX_SNAKES
from tailchase_shared.game.turns import TurnQueue
from tailchase_shared.protocol.names import name_key
from tailchase_shared.protocol.rooms import RoomOptions, SeatView

_moments = count(1)


@dataclass(eq=False, slots=True)
class Seat:
    name: str
    colour: int
    # Exactly one of these two is set.
    member: Member | None = None
    bot: str | None = None
    # A bot in a person's empty seat, which it gives up when one comes.
    substitute: bool = False
    turns: TurnQueue = field(default_factory=TurnQueue)
    wins: int = 0
    tally: int = 0
    ready: bool = False
    left: bool = False
    # Its player left by not coming back, and not by choice.
    lost: bool = False
    # In this match.
    stand_in_seconds: float = 0.0
    best_score: int = 0
    # Orders those who left, or removed a rival. `removed` is that rival.
    gave_up_at: int | None = None
    removed: bool = False
    faults: int = 0
    fault: tuple[str, ...] = ()

    @property
    def away(self) -> bool:
        return self.member is not None and self.member.line is None and not self.left

    def view(self) -> SeatView:
        return SeatView(
            self.name,
            self.colour,
            None if self.member is None else self.member.id,
            self.wins,
            self.tally,
            self.ready,
            self.away,
            self.left,
            self.faults,
            self.fault,
        )


class Seating:
    """Seat i steers snake i, so the seats on the board keep their order until the next line-up."""

    def __init__(self, options: RoomOptions) -> None:
        self._options = options
        self.seats: list[Seat] = []
        # How many of the seats have a snake on the board.
        self._on_board = 0
        for index, bot in enumerate(options.bots):
            self.seats.append(Seat(self._free_name(bot), options.people + index, bot=bot))

    @property
    def people(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.member is not None and not seat.left]

    @property
    def free(self) -> int:
        return self._options.people - len(self.people)

    def of(self, member: Member) -> list[Seat]:
        return [seat for seat in self.seats if seat.member is member and not seat.left]

    def take(self, member: Member) -> None:
        self.seats.append(Seat(self._free_name(member.name), self._free_colour(), member))

    def give_up(self, member: Member) -> None:
        moment = next(_moments)
        for seat in self.of(member):
            seat.gave_up_at = seat.gave_up_at or moment

    def vacate(self, member: Member) -> None:
        self.give_up(member)
        for seat in self.of(member):
            seat.left, seat.lost = True, seat.away
            if self.seats.index(seat) >= self._on_board:
                self.seats.remove(seat)

    def line_up_match(self) -> list[Seat]:
        """Everyone who plays the next match, people first."""
        substitutes = [seat for seat in self.seats if seat.substitute][: self.free]
        bots = [seat for seat in self.seats if seat.bot is not None and not seat.substitute]
        self.seats = [*self.people, *substitutes, *bots]
        while (bot := self._options.substitute) and len(self.seats) < self._options.snakes:
            self.seats.append(Seat(self._free_name(bot), self._free_colour(), None, bot, True))
        for seat in reversed(self.seats):
            # Someone who came mid-match may have found every colour in use.
            if sum(other.colour == seat.colour for other in self.seats) > 1:
                seat.colour = self._free_colour()
            seat.wins, seat.ready, seat.stand_in_seconds = 0, False, 0.0
            seat.best_score, seat.gave_up_at = 0, None
        return list(self.seats)

    def line_up_round(self, contenders: list[Seat]) -> None:
        """Put these on the board, ahead of those who wait for the next match."""
        self.seats = [*contenders, *(seat for seat in self.people if seat not in contenders)]
        self._on_board = len(contenders)
        for seat in contenders:
            seat.turns.clear()
            seat.faults, seat.fault = 0, ()

    def _free_name(self, name: str) -> str:
        used = {name_key(seat.name) for seat in self.seats if not seat.left}
        numbered = (name if number == 1 else f"{name} {number}" for number in count(1))
        return next(candidate for candidate in numbered if name_key(candidate) not in used)

    def _free_colour(self) -> int:
        used = {seat.colour for seat in self.seats}
        return next((colour for colour in range(MAX_SNAKES) if colour not in used), 0)
