"""A step of a lesson: its layout, its board and its words."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from tailchase_client.drawing.captions import banner
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.painter import rival
from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.tiles import Tileset
from tailchase_client.model.terminal import Scale, TerminalSize
from tailchase_client.model.tour import Tour
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.board import Board
from tailchase_shared.protocol.coach.lessons import HEIGHT, LESSONS, WIDTH, LessonFrame, Step, Tone
from tailchase_shared.protocol.reasoning import Explanation, Insight
from tailchase_shared.protocol.rooms import SeatView

GAP = 2
# Every step's words fit in this many rows of the narrowest column.
TEXT_ROWS = 18
_MIN_TEXT_WIDTH, _MAX_TEXT_WIDTH = 35, 48
# The heading and the gap under it, a note of two lines, and the hints.
_OTHER_ROWS = 5
_CODE_INDENT = "    "
_VIRTUAL_COLOUR = 2


class Layout(NamedTuple):
    scale: Scale
    text_width: int

    @property
    def board(self) -> tuple[int, int]:
        return self.scale.span(WIDTH, HEIGHT)

    @property
    def size(self) -> TerminalSize:
        """Of the board and the text together."""
        return TerminalSize(self.board[0] + GAP + self.text_width, max(self.board[1], TEXT_ROWS))


def choose_layout(terminal: TerminalSize) -> Layout:
    """The largest board that leaves room for the text. Raises SettingsError if none does."""
    for scale in (Scale.TRIPLE, Scale.DOUBLE, Scale.FULL):
        least = Layout(scale, _MIN_TEXT_WIDTH).size
        # One more column keeps the text off the edge.
        columns, rows = least.columns + 1, least.rows + _OTHER_ROWS
        if columns <= terminal.columns and rows <= terminal.rows:
            return Layout(scale, min(_MIN_TEXT_WIDTH + terminal.columns - columns, _MAX_TEXT_WIDTH))
    raise SettingsError(
        f"The lessons need a terminal of at least {columns}x{rows}. "
        f"This one is {terminal.columns}x{terminal.rows}."
    )


def lesson_scene(step: Step, frame: LessonFrame) -> Scene:
    board = Board(frame.snapshot)
    # A virtual snake takes the first seat, and the real one is drawn in the second seat's colour.
    seats = [SeatView("", colour) for colour in ((_VIRTUAL_COLOUR, 0) if step.virtual else (0, 1))]
    heading = board.snakes[0].heading
    marks = Explanation(0, board.tick, heading, "", frame.path, 0, Insight(frame.layers))
    deaths = [snake.death for snake in board.snakes if snake.death is not None]
    return Scene(board, seats, fallen=deaths, explanation=marks, labels=frame.labels)


def players(step: Step, scene: Scene, tileset: Tileset) -> Text | None:
    """Who is who, for the top of the frame."""
    names = [
        Text.assemble(" ", tileset.sample(seat.colour, rival(scene, index)), f" {name} ")
        for index, (name, seat) in enumerate(zip(step.players, scene.seats, strict=False))
    ]
    return Text().join(names) or None


def heading(tour: Tour, palette: Palette, width: int) -> Text:
    lesson = tour.lesson
    left = Text.assemble(
        (f" Lesson {LESSONS.index(lesson) + 1} of {len(LESSONS)}  ", palette.muted),
        (lesson.title, f"bold {palette.accent}"),
    )
    reached = tour.number + 1
    pips = Text.assemble(
        ("● " * reached, palette.accent), ("○ " * (lesson.steps - reached), palette.muted)
    )
    return Text.assemble(left, " " * (width - left.cell_len - pips.cell_len), pips)


def words(tour: Tour, palette: Palette, console: Console, width: int) -> list[Text]:
    """The idea, what the board shows of it, and what the learner is to do."""
    lines = []
    for paragraph in _paragraphs(tour, palette):
        for line in paragraph.split():
            if line.plain.startswith(_CODE_INDENT):
                lines.append(Text(line.plain, palette.accent))
            else:
                lines += line.wrap(console, width)
        lines.append(Text())
    return lines[:-1]


def _paragraphs(tour: Tour, palette: Palette) -> Iterator[Text]:
    step, frame = tour.step, tour.frame
    if step is None:
        return
    yield from map(_stressed, step.text.split("\n\n"))
    if (reply := tour.reply) is not None and reply.text:
        headline = ("Yes", palette.good) if reply.right else ("No", palette.bad)
        yield Text.assemble(banner(*headline), " ", _stressed(reply.text))
    if frame is not None and frame.caption:
        colours = {Tone.PLAIN: palette.accent, Tone.GOOD: palette.good, Tone.BAD: palette.bad}
        yield _stressed(frame.caption, colours[frame.tone])
    if tour.wants_guess:
        yield banner("Guess", palette.accent, "Press an arrow.")
    elif step.solved and tour.at_end:
        yield banner("You did it", palette.good)
    elif step.task:
        yield Text.assemble(banner("Try", palette.accent), " ", _stressed(step.task))
    elif not (tour.frame_number or tour.playing or tour.at_end):
        yield Text("Press Enter to play it.", palette.muted)


def _stressed(text: str, style: str = "") -> Text:
    parts = enumerate(text.split("`"))
    return Text.assemble(*((part, f"{style} {'bold' * (n % 2)}".strip()) for n, part in parts))


def lesson_hints(tour: Tour) -> Hints:
    if tour.wants_guess:
        yield from (("←↑↓→", "guess"), ("Enter", "show me"))
    elif tour.step is not None and tour.at_end:
        yield "Enter", "finish" if tour.lesson is LESSONS[-1] and tour.ends_lesson else "next"
    elif tour.step is not None:
        yield "Enter", "skip" if tour.playing else "play"
    if tour.can_move_food:
        yield "←↑↓→", "food"
    yield "Bksp", "back"
    if tour.step is not None and len(tour.step.frames) > 1 and not tour.wants_guess:
        if tour.playing or tour.at_end:
            yield "Space", "pause" if tour.playing else "again"
        yield ", .", "step"
