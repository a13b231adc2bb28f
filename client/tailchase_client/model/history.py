"""The snakes' lengths over a game, in bounded memory."""

from tailchase_shared.game.board import Board

_MAX_SAMPLES = 128


class LengthHistory:
    """Samples the lengths as a game goes on. When it is full, it drops every other sample."""

    def __init__(self) -> None:
        # Ticks in order, each with a length for every snake: 0 once it is dead.
        self.samples: list[tuple[int, tuple[int, ...]]] = []
        self._stride = 1

    def note(self, board: Board) -> None:
        if self.samples and board.tick < self.samples[-1][0] + self._stride:
            return
        lengths = tuple(snake.length if snake.alive else 0 for snake in board.snakes)
        self.samples.append((board.tick, lengths))
        if len(self.samples) > _MAX_SAMPLES:
            self.samples = self.samples[::2]
            self._stride *= 2
