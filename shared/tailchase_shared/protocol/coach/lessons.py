"""The lessons' contents, and one step of a lesson in a form that needs no knowledge of it."""

from enum import Enum
from typing import NamedTuple

from msgspec import Struct, field

from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.protocol.coach.base import Question
from tailchase_shared.protocol.reasoning import Layer

# Every lesson's board has this size.
WIDTH, HEIGHT = 10, 8


class Lesson(NamedTuple):
    # Progress is stored under it, and `tailchase learn` takes it, so it must never change.
    name: str
    title: str
    summary: str
    steps: int


LESSONS = (
    Lesson("search", "Breadth-first search", "A wave that finds the shortest way to food.", 5),
    Lesson("trap", "The trap", "How the shortest way kills a snake. You set a trap too.", 3),
    Lesson("tail", "The virtual snake", "Trying a meal in advance, and following the tail.", 6),
    Lesson("astar", "A*", "Finding as short a way with less work.", 3),
    Lesson("cycle", "The cycle", "A loop on which a snake can never die.", 3),
    Lesson("filler", "Shortcuts", "How filler cuts the cycle short, and stays safe.", 5),
    Lesson("territory", "Territory", "With a rival, what counts is who gets there first.", 2),
    Lesson("lookahead", "Looking ahead", "How hunter tries every reply, and proves a win.", 4),
    Lesson("bot", "Your own bot", "Start one with: tailchase-arena new mybot", 3),
)


class Tone(Enum):
    """Whether a caption is good or bad news."""

    PLAIN = "plain"
    GOOD = "good"
    BAD = "bad"


class LessonFrame(Struct, frozen=True, omit_defaults=True):
    """One picture. The caption holds all that depends on the board."""

    snapshot: Snapshot
    caption: str
    layers: tuple[Layer, ...] = ()
    # The cells that the first snake means to visit.
    path: tuple[Cell, ...] = ()
    # Up to four characters to write on a cell.
    labels: dict[Cell, str] = field(default_factory=dict)
    tone: Tone = Tone.PLAIN


class GuessReply(Struct, frozen=True):
    """What a learner is told about a guess."""

    right: bool
    text: str


class Step(Struct, frozen=True, tag=True, omit_defaults=True):
    """One idea, and the frames that show it. Words in `backticks` are stressed, and a line
    that is indented is code."""

    text: str
    frames: tuple[LessonFrame, ...] = ()
    frames_per_second: float = 5
    # Who each snake is, if that is worth saying.
    players: tuple[str, ...] = ()
    # The snake is one that a bot imagines.
    virtual: bool = False
    # The name under which the learner's food is kept. None if the food cannot be moved.
    position: str | None = None
    # What the learner is asked to do with the food, and whether they have done it.
    task: str = ""
    solved: bool = False
    # If the learner is to guess a move: the reply to each open one. Until then, only the first
    # frame is shown.
    guess_replies: dict[Direction, GuessReply] = field(default_factory=dict)


class ShowStep(Question[Step], frozen=True):
    lesson: str
    step: int
    # Where the learner has put the food, by position.
    food: dict[str, Cell] = field(default_factory=dict)
