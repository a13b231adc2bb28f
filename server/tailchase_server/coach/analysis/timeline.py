"""Reading the boards and the deaths of one round."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tailchase_shared.formats.replay import Replay, ReplayError
from tailchase_shared.formats.replay.reader import RecordedGame
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Death

# Seeking backwards is slow, so boards are read forwards this many at a time.
_BOARDS_AT_ONCE = 64


class Tick(NamedTuple):
    """Two boards, one tick apart. `position` is that of the first."""

    position: int
    before: Board
    after: Board


class Round:
    """One game of a replay, up to any damage in it. Its boards are copies, which never change."""

    def __init__(self, replay: Replay, game: RecordedGame) -> None:
        """Plays it through. Raises ReplayError if not even its first board can be read."""
        self._replay, self.number, self.first = replay, game.number, game.first
        self.opening, self.info = self.board(game.first), game.info
        self.last, self.damage = game.first, ""
        # Each with the position of the last board on which its snake is alive.
        self.deaths: list[tuple[int, Death]] = []
        # The position of each board on which the first snake has just eaten.
        self.meals: list[int] = []
        living = self.opening.living()
        try:
            for position in range(game.first + 1, game.last + 1):
                tick, score = replay.board.tick, replay.board.snakes[0].score
                replay.seek(position)
                board = replay.board
                self._check(board)
                died = [death for seat in living if (death := board.snakes[seat].death)]
                if board.tick == tick + 1:
                    self.deaths += [(position - 1, death) for death in died]
                    self.meals += [position] * (board.snakes[0].score > score)
                self.last, living = position, board.living()
        except ReplayError as error:
            self.damage = str(error)

    def board(self, position: int) -> Board:
        self._replay.seek(position)
        return self._replay.board.copy()

    def boards(self, positions: Sequence[int]) -> Iterator[Board]:
        return map(self.board, positions)

    def back_from(self, position: int) -> Iterator[Tick]:
        """The tick that starts at `position`, and those before it, as far as any gap."""
        for end in range(position + 1, self.first, -_BOARDS_AT_ONCE):
            start = max(self.first, end - _BOARDS_AT_ONCE)
            pairs = list(enumerate(pairwise(self.boards(range(start, end + 1))), start))
            for at, (before, after) in reversed(pairs):
                if before.tick + 1 != after.tick:
                    return
                yield Tick(at, before, after)

    def _check(self, board: Board) -> None:
        snakes = enumerate(board.snakes)
        misplaced = any(snake.death and snake.death.seat != seat for seat, snake in snakes)
        if misplaced or board.settings != self.opening.settings:
            raise ReplayError("It is damaged: a board belongs to another game.")
