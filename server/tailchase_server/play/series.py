"""The rounds that make up one match in a room."""

import time

from tailchase_server.play.seats import Seat
from tailchase_shared.game.board import Board
from tailchase_shared.protocol.rooms import RoomOptions

# Two idle players would otherwise draw for ever.
MAX_DRAWS = 5


class Series:
    def __init__(self, seats: list[Seat], options: RoomOptions) -> None:
        self.seats = seats
        self._one_round = not options.people or len(seats) == 1
        self.wins_needed = 1 if self._one_round else options.rounds
        self.rounds = 0
        self._draws = 0
        # Whether anyone was shown a bot's reasoning.
        self.explained = False
        # Those still there at the first tick, and when that was. Leaving before it costs nothing.
        self.starters: list[Seat] = []
        self.began_at = 0.0
        self.settled = False

    def begin(self) -> None:
        starters, had_people = self.contenders, any(seat.member for seat in self.seats)
        rivals_gone = len(starters) < min(2, len(self.seats))
        people_gone = had_people and not any(seat.member for seat in starters)
        if not self.rounds and not rivals_gone and not people_gone:
            self.starters, self.began_at = starters, time.monotonic()

    @property
    def contenders(self) -> list[Seat]:
        return [seat for seat in self.seats if not seat.left]

    @property
    def over(self) -> bool:
        if self._one_round:
            return self.rounds > 0
        contenders = self.contenders
        return (
            len(contenders) < 2
            or all(seat.member is None for seat in contenders)
            or any(seat.wins >= self.wins_needed for seat in contenders)
            or self._draws >= MAX_DRAWS
        )

    @property
    def champion(self) -> Seat | None:
        """Of a match that is over. Alone, only a full board wins."""
        contenders = [seat for seat in self.seats if seat.gave_up_at is None]
        most = max((seat.wins for seat in contenders), default=0)
        best = [seat for seat in contenders if seat.wins == most]
        return best[0] if len(best) == 1 and (most or len(self.seats) > 1) else None

    def note_scores(self, line_up: list[Seat], board: Board) -> None:
        for seat, snake in zip(line_up, board.snakes, strict=False):
            seat.best_score = max(seat.best_score, snake.score)

    def record(self, line_up: list[Seat], board: Board) -> None:
        assert board.outcome is not None
        self.note_scores(line_up, board)
        self.rounds += 1
        if board.outcome.winner is None:
            self._draws += 1
        else:
            line_up[board.outcome.winner].wins += 1
