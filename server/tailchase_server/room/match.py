"""A match: the rounds that are played until it has a winner."""

import math

from msgspec import Struct, field

from tailchase_server.room.seats import Seat
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.placing import points
from tailchase_shared.protocol.rooms import MAX_DRAWS


class Match(Struct):
    """Keeps the score of one match, and says when it is over and who placed where."""

    number: int
    # Its result's. No other match has it.
    key: str
    # Seat i steers snake i, so a seat whose player leaves stays here until the next round.
    seats: list[Seat]
    # None if the match is a single round, whatever comes of it.
    wins_needed: int | None
    # A quick match that began with no second person.
    warm_up: bool = False
    departed: list[Seat] = field(default_factory=list)
    # The round on the board, from 1, and how many have ended.
    round: int = 0
    rounds_ended: int = 0
    draws: int = 0
    # Whether anyone was shown the reasoning of a bot that people were playing.
    explained: bool = False
    # The server kept a built-in bot from playing at its level.
    starved: bool = False
    # One of its bots has dialled in.
    challenge: bool = False
    # Whether it was paused after its countdown.
    was_paused: bool = False
    # The player of a daily run has asked to start again.
    restart_ordered: bool = False
    # Whether enough were left to play when its first countdown ended.
    began: bool = False
    # A player did not come back after an interruption that was not their fault.
    void: bool = False
    # An index into `seats`, once the match is finished.
    champion: int | None = None
    result_taken: bool = False

    @property
    def everyone(self) -> list[Seat]:
        return self.seats + self.departed

    @property
    def contenders(self) -> list[Seat]:
        return [seat for seat in self.seats if not seat.left]

    @property
    def restarts(self) -> bool:
        return self.restart_ordered and bool(self.contenders)

    @property
    def over(self) -> bool:
        if self.wins_needed is None:
            return self.rounds_ended > 0
        contenders = self.contenders
        return (
            len(contenders) < 2
            or all(seat.member is None for seat in contenders)
            or any(seat.performance.wins >= self.wins_needed for seat in contenders)
            or self.draws >= MAX_DRAWS
        )

    def set_up_round(self) -> None:
        self.departed += [seat for seat in self.seats if seat.left]
        self.seats = self.contenders
        self.round += 1
        for seat in self.seats:
            seat.turns.clear()
            seat.faults, seat.fault, seat.missed_tick = 0, (), None

    def begin_round(self) -> None:
        starters = self.contenders
        rivals_gone = len(starters) < min(2, len(self.seats))
        had_people = any(seat.member for seat in self.seats)
        people_gone = had_people and not any(seat.member for seat in starters)
        if self.round == 1 and not rivals_gone and not people_gone:
            self.began = True
            for seat in starters:
                seat.performance.started = True

    def note_scores(self, board: Board) -> None:
        for seat, snake in zip(self.seats, board.snakes, strict=True):
            seat.performance.best_score = max(seat.performance.best_score, snake.score)

    def score_round(self, board: Board, last: Diff) -> None:
        assert board.outcome is not None
        self.note_scores(board)
        self.rounds_ended += 1
        if board.outcome.winner is not None:
            self.seats[board.outcome.winner].performance.wins += 1
            return
        self.draws += 1
        for seat, share in zip(self.seats, points(board, last), strict=True):
            seat.performance.draw_points += share

    def give_up(self, member: int) -> None:
        order = 1 + max(seat.performance.gave_up or 0 for seat in self.everyone)
        for seat in self.seats:
            if seat.is_held_by(member):
                seat.performance.gave_up = seat.performance.gave_up or order

    def finish(self) -> None:
        """Name the champion, if there is one. A snake alone wins only by filling the board."""
        if self.void:
            return
        stayed = [seat for seat in self.seats if seat.performance.gave_up is None]
        first = [seat for seat in stayed if place(seat, stayed) == 1]
        if len(first) == 1 and (first[0].performance.wins or len(self.everyone) > 1):
            self.champion = self.seats.index(first[0])
            first[0].tally += 1


def place(seat: Seat, among: list[Seat]) -> int:
    """From 1. Equals share a place."""
    return 1 + sum(_standing(other) > _standing(seat) for other in among)


def _standing(seat: Seat) -> tuple[float, int, float]:
    """Whoever gives up is behind all who stay, and behind those who give up later."""
    own = seat.performance
    return own.gave_up or math.inf, own.wins, round(own.draw_points, 9)
