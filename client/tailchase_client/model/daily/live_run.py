"""One try at a day's run, as it happens."""

from dataclasses import dataclass, field

from tailchase_client.model.daily.run import Run, play_run
from tailchase_client.model.daily.standing import Standing
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction


@dataclass
class LiveRun:
    """Notes its moves, and when each food is eaten. It holds the standing from before it began, so
    that a new best is compared with the old one and not with itself."""

    before: Standing
    # When its first tick was seen, in Unix time.
    began: float | None = None
    # The tick on which each food was eaten, by the food's number from 1.
    splits: dict[int, int] = field(default_factory=dict)
    # They stop at the first tick that this client missed.
    moves: list[Direction] = field(default_factory=list)
    paused: bool = False
    is_over: bool = False
    # Set once it is over, if it was finished.
    ticks: int | None = None

    @property
    def is_best(self) -> bool:
        best, ticks = self.before.best, len(self.moves)
        return self.ticks == ticks and (best is None or ticks < best.ticks)

    def note(self, board: Board, now: float) -> None:
        if board.tick < len(self.moves):
            self._go_back_to(board)
        if board.tick and self.began is None:
            self.began = now
        if board.tick == len(self.moves) + 1:
            self.moves.append(board.snakes[0].heading)
        if eaten := board.snakes[0].score:
            # A food appears on the tick on which the one before is eaten.
            self.splits[eaten] = next(iter(board.food.values()), board.tick)

    def _go_back_to(self, board: Board) -> None:
        """The server crashed, and what it had not saved is played again."""
        del self.moves[board.tick :]
        self.splits = {food: tick for food, tick in self.splits.items() if tick <= board.tick}
        if not board.tick:
            self.began, self.paused = None, False

    def run(self, name: str) -> Run | None:
        """None unless it was finished, and seen whole."""
        run = play_run(name, self.before.day, self.moves)
        return run if run is not None and run.ticks == self.ticks else None

    def gaps(self, other: Run) -> dict[int, int]:
        """How many ticks later than the other run it reached each food."""
        theirs = enumerate(other.splits, 1)
        return {food: self.splits[food] - tick for food, tick in theirs if food in self.splits}
