"""One sitting at one puzzle."""

from enum import Enum, auto

from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Death, Diff
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.puzzle import PLAYER, Puzzle
from tailchase_shared.protocol.coach.puzzles import MoveVerdict


class Stage(Enum):
    """What the board is showing."""

    SOLVING = auto()
    REFUTED = auto()
    SOLVED = auto()
    REVEALED = auto()


class HintLevel(Enum):
    """How much has been given away about the next move."""

    NONE = auto()
    CELL = auto()
    MOVE = auto()


class PuzzleAttempt:
    """Follows the player through a puzzle, by the coach's verdicts on each position.

    While `needs_verdicts`, no move can be made and no help given. Once the player is no longer
    solving, the board can be stepped through the whole line.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.stage, self.hint = Stage.SOLVING, HintLevel.NONE
        # Whether there has been a hint, a wrong move or a look at the solution.
        self.helped = False
        # The ticks of the player's good moves.
        self.played: tuple[Diff, ...] = ()
        # The refuted move, or the solution, that follows them.
        self.sequel: MoveVerdict | None = None
        self._verdicts: dict[tuple[Diff, ...], tuple[MoveVerdict, ...]] = {}
        self._show(0)

    @property
    def line(self) -> tuple[Diff, ...]:
        return self.played + (self.sequel.line if self.sequel else ())

    @property
    def at_end(self) -> bool:
        return self.shown == len(self.line)

    @property
    def deaths(self) -> tuple[Death, ...]:
        """The deaths on the tick that is shown."""
        return self.line[self.shown - 1].deaths if self.shown else ()

    @property
    def needs_verdicts(self) -> bool:
        return self.stage is Stage.SOLVING and self.played not in self._verdicts

    @property
    def best(self) -> MoveVerdict:
        return self._verdicts[self.played][0]

    @property
    def hinted_cell(self) -> Cell:
        """Where the next move goes, or for a first hint the furthest empty cell of a solution."""
        board, path = self.board.copy(), []
        for diff in self.best.line:
            board.apply(diff)
            path.append(board.snakes[PLAYER].head)
        empty = [to for to in path[1:] if not self.board.occupied(to) and to not in self.board.food]
        return empty[-1] if empty and self.hint is HintLevel.CELL else path[0]

    def learn(self, played: tuple[Diff, ...], verdicts: tuple[MoveVerdict, ...]) -> None:
        self._verdicts[played] = verdicts

    def move(self, move: Direction) -> None:
        """A reversal is ignored, as in a game."""
        verdict = next((one for one in self._verdicts[self.played] if one.move is move), None)
        if verdict is None:
            return
        if verdict.works:
            self.played += verdict.line[:1]
            self.stage = Stage.SOLVED if len(verdict.line) == 1 else Stage.SOLVING
        else:
            self.stage, self.sequel, self.helped = Stage.REFUTED, verdict, True
        self.hint = HintLevel.NONE
        self._show(self.shown + 1)

    def give_hint(self) -> None:
        """First a cell to make for, if there is one beyond the next, and then the move."""
        first = self.hint is HintLevel.NONE
        self.hint, self.helped = HintLevel.CELL, True
        head = self.board.snakes[PLAYER].head
        if not first or self.hinted_cell == self.board.grid.step(head, self.best.move):
            self.hint = HintLevel.MOVE

    def reveal(self) -> None:
        self.stage, self.sequel, self.helped = Stage.REVEALED, self.best, True
        self.hint = HintLevel.NONE
        self._show(len(self.played))

    def take_back(self) -> None:
        """Return to the last position that the player reached with good moves."""
        self.stage, self.sequel, self.hint = Stage.SOLVING, None, HintLevel.NONE
        self._show(len(self.played))

    def restart(self) -> None:
        self.played = ()
        self.take_back()

    def step(self, ticks: int) -> None:
        self._show(max(0, min(self.shown + ticks, len(self.line))))

    def _show(self, ticks: int) -> None:
        self.shown, self.board = ticks, Board(self.puzzle.start)
        for diff in self.line[:ticks]:
            self.board.apply(diff)
