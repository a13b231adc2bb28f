"""Where a learner is in the lessons, and what they have done there."""

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction, Grid
from tailchase_shared.protocol.coach.lessons import (
    LESSONS,
    GuessReply,
    Lesson,
    LessonFrame,
    ShowStep,
    Step,
)

_PLACES = [(lesson, number) for lesson in LESSONS for number in range(lesson.steps)]


class Tour:
    """Follows the learner from step to step and from frame to frame. It shows nothing that would
    give away a guess. Whenever `request` changes, the coach's answer is to be given to `show`."""

    def __init__(self, lesson: Lesson, number: int = 0) -> None:
        """A `number` that the lesson does not have stands for its first step."""
        self.lesson, self.number = lesson, number if 0 <= number < lesson.steps else 0
        self.step: Step | None = None
        self.frame_number, self.playing = 0, False
        self.reply: GuessReply | None = None
        self._food: dict[str, Cell] = {}

    @property
    def request(self) -> ShowStep:
        return ShowStep(self.lesson.name, self.number, dict(self._food))

    @property
    def frame(self) -> LessonFrame | None:
        return self._frames[self.frame_number] if self._frames else None

    @property
    def at_end(self) -> bool:
        return self.frame_number >= len(self._frames) - 1

    @property
    def wants_guess(self) -> bool:
        return self.step is not None and bool(self.step.guess_replies) and self.reply is None

    @property
    def can_move_food(self) -> bool:
        return self.step is not None and self.step.position is not None

    @property
    def ends_lesson(self) -> bool:
        return self.number == self.lesson.steps - 1

    def turn(self, by: int) -> bool:
        """Go to another step, which may be in another lesson, if there is one."""
        place = _PLACES.index((self.lesson, self.number)) + by
        if not 0 <= place < len(_PLACES):
            return False
        self.lesson, self.number = _PLACES[place]
        self.step, self.frame_number, self.playing, self.reply = None, 0, False, None
        return True

    def show(self, step: Step) -> None:
        """A new step waits for the learner to read it. After the food has moved, it plays."""
        moved, self.step, self.frame_number = self.step is not None, step, 0
        self.playing = moved and not self.at_end

    def play(self) -> None:
        """Play on, or from the start if it is over. Playing gives up a guess."""
        if self.wants_guess:
            self.reply = GuessReply(False, "")
        if self.at_end:
            self.frame_number = 0
        self.playing = not self.at_end

    def seek(self, by: int) -> None:
        """Move through the frames, as far as there are any."""
        if not self.wants_guess:
            self.frame_number = max(0, min(self.frame_number + by, len(self._frames) - 1))
            self.playing = self.playing and not self.at_end

    def guess(self, move: Direction) -> bool:
        """Answer the question. A move that is blocked does not count as an answer."""
        if self.step is None or move not in self.step.guess_replies:
            return False
        self.reply = self.step.guess_replies[move]
        self.seek(1)
        return True

    def nudge_food(self, way: Direction) -> bool:
        """Move the food to the next free cell that way, if there is one."""
        if self.step is None or self.step.position is None:
            return False
        board = self._start
        cell = self._food.get(self.step.position, next(iter(board.food)))
        open_grid = Grid(board.grid.width, board.grid.height)
        while (onward := open_grid.step(cell, way)) is not None:
            if self.put_food(cell := onward):
                return True
        return False

    def put_food(self, cell: Cell) -> bool:
        """Put the food on a cell, if that is free at the step's start."""
        if self.step is None or self.step.position is None:
            return False
        board = self._start
        if not board.grid.holds(cell) or board.occupied(cell):
            return False
        self._food[self.step.position], self.playing = cell, False
        return True

    @property
    def _frames(self) -> tuple[LessonFrame, ...]:
        return () if self.step is None else self.step.frames

    @property
    def _start(self) -> Board:
        return Board(self._frames[0].snapshot)
