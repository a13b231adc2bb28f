"""What each player did over the rounds of a match."""

from collections.abc import Sequence
from typing import NamedTuple

from tailchase_shared.game.board import Board, Snake
from tailchase_shared.protocol.rooms import SeatView


class Totals(NamedTuple):
    food: int
    longest: int


class MatchFigures:
    """Adds up the rounds that this client has seen. It holds each round's board, which the room
    goes on advancing, so a tick costs it almost nothing."""

    def __init__(self) -> None:
        self._rounds: dict[int, tuple[Sequence[SeatView], Board]] = {}
        self._seconds: dict[int, float] = {}
        self._round = self._tick = 0
        # The ticks played, and what a resumed game's snakes had eaten before.
        self.ticks = 0
        self._eaten_before: dict[tuple[int, int], int] = {}

    @property
    def rounds(self) -> int:
        return len(self._rounds)

    @property
    def seconds(self) -> float:
        """The time spent in play, without countdowns and pauses."""
        return sum(self._seconds.values())

    def start(self, round_: int, seats: Sequence[SeatView], board: Board) -> None:
        """Note a round's board before play begins. A resumed game counts only from there."""
        self._round, self._tick = round_, board.tick
        for seat, snake in zip(seats, board.snakes, strict=False):
            self._eaten_before[round_, seat.colour] = snake.score

    def follow(self, round_: int, seats: Sequence[SeatView], board: Board, speed: int) -> None:
        """Note a round's board whenever it has advanced or been replaced."""
        ticks = board.tick - (self._tick if round_ == self._round else 0)
        self._round, self._tick = round_, board.tick
        self.ticks += ticks
        self._rounds[round_] = seats, board
        self._seconds[round_] = self._seconds.get(round_, 0) + ticks / speed

    def totals(self, player: SeatView) -> Totals:
        snakes = self._snakes_of(player)
        longest = max((snake.length for snake in snakes), default=0)
        before = sum(self._eaten_before.get((one, player.colour), 0) for one in self._rounds)
        return Totals(sum(snake.score for snake in snakes) - before, longest)

    def _snakes_of(self, player: SeatView) -> list[Snake]:
        """Seats move up when someone leaves, but a player keeps their colour."""
        return [
            snake
            for seats, board in self._rounds.values()
            for seat, snake in zip(seats, board.snakes, strict=False)
            if (seat.name, seat.colour) == (player.name, player.colour)
        ]
