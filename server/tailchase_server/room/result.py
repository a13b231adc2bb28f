"""A finished match as a value, which outlives its room."""

from msgspec import Struct
from msgspec.structs import replace

from tailchase_server.room.match import place
from tailchase_server.room.room import Room
from tailchase_server.room.seats import Member, Performance
from tailchase_shared.game.diff import Ending, Outcome
from tailchase_shared.protocol.rooms import RoomOptions

_RUN_FINISHED = Outcome(Ending.TARGET, 0)


class Placing(Struct, frozen=True):
    # Exactly one of these two is set.
    member: Member | None
    bot: str | None
    place: int
    performance: Performance


class FinishedMatch(Struct, frozen=True):
    room_id: str
    code: str
    number: int
    key: str
    options: RoomOptions
    # Of those who were there at the first tick.
    placings: tuple[Placing, ...]
    # How many people were lined up for it.
    people: int
    void: bool
    # Whether anyone was shown a bot's reasoning.
    explained: bool
    # Whether the server kept a built-in bot from playing at its level.
    starved: bool
    # Whether one of its bots had dialled in.
    challenge: bool
    warm_up: bool
    was_paused: bool
    # How many ticks a snake alone took to eat all the food that its rules ask for, if it did.
    run_ticks: int | None

    @property
    def bots(self) -> tuple[str, ...]:
        return tuple(one.bot.lower() for one in self.placings if one.bot is not None)


def take_result(room: Room) -> FinishedMatch | None:
    """The result of the room's match, once only, if it has one.

    People who all leave have decided a match. One that the server cuts short has no result, and nor
    has a quick match's warm-up against a bot that its player leaves.
    """
    match, board = room.match, room.board
    if match is None or board is None or not match.began or match.result_taken:
        return None
    if match.contenders and not match.over:
        return None
    match.result_taken = True
    if match.warm_up and not any(seat.has_person for seat in match.seats):
        return None
    match.note_scores(board)
    starters = [seat for seat in match.everyone if seat.performance.started]
    placings = tuple(
        Placing(seat.member, seat.bot, place(seat, starters), replace(seat.performance))
        for seat in starters
    )
    people = sum(seat.member is not None for seat in match.everyone)
    return FinishedMatch(
        room.id,
        room.code,
        match.number,
        match.key,
        room.options,
        placings,
        people,
        match.void,
        match.explained,
        match.starved,
        match.challenge,
        match.warm_up,
        match.was_paused,
        board.tick if len(board.snakes) == 1 and board.outcome == _RUN_FINISHED else None,
    )
