"""The list of lessons."""

from functools import partial

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.widgets import OptionList

from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.tables import Column, Table
from tailchase_client.model.tour import Tour
from tailchase_client.storage.lessons import LessonProgress
from tailchase_client.tui.screens.lessons.lesson import LessonScreen
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.widgets.choices import Choices
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.protocol.coach.lessons import LESSONS, Lesson

_COLUMNS = (Column(right=True), Column(elastic=True), Column(optional=True))
_BY_KEY = {str(number): lesson for number, lesson in enumerate(LESSONS, 1)}


class LessonsScreen(Page[None]):
    """Lists the lessons with the learner's progress, and opens any of them where they left off.
    The first that is not done is chosen already."""

    def __init__(self, first: Lesson | None = None) -> None:
        """It opens the `first` lesson at once, if there is one."""
        super().__init__()
        self._first, self._progress = first, LessonProgress(self.app.report_unsaved)
        self._intro, self._list, self._note = Lines(id="intro"), Choices(), Lines(id="note")

    def content(self) -> ComposeResult:
        yield card("How snake bots think", self._intro, self._list, self._note)

    def hints(self) -> Hints:
        yield "Enter", "go on" if self._progress.bookmark(self._chosen).step else "start"
        yield from (("↑↓", "choose"), (f"1-{len(LESSONS)}", "jump"))

    def draw(self) -> None:
        rows = [(key, lesson.title, self._status(lesson)) for key, lesson in _BY_KEY.items()]
        table = Table(_COLUMNS, rows, self._list.row_width)
        self._list.refill(map(table.row, rows), self._list.highlighted or 0)
        if not self._progress.unfinished:
            intro = Text(" You have finished the tour.", f"bold {self.palette.good}")
        else:
            intro = Text(" A ten-minute tour, on live boards with the real bots.")
        self._intro.show(Text(), intro)
        self.show_note(self._note, self._chosen.summary)

    def on_mount(self) -> None:
        self.attempt(partial(self._resume, self._first))

    def on_option_list_option_highlighted(self) -> None:
        self.show_note(self._note, self._chosen.summary)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.attempt(partial(self._resume, LESSONS[event.option_index]))

    def on_key(self, event: events.Key) -> None:
        if event.key in _BY_KEY:
            self.attempt(partial(self._resume, _BY_KEY[event.key]))

    @property
    def _chosen(self) -> Lesson:
        return LESSONS[self._list.highlighted or 0]

    def _status(self, lesson: Lesson) -> str:
        progress = self._progress.bookmark(lesson)
        if progress.done:
            return "done"
        return f"step {progress.step + 1} of {lesson.steps}" if progress.step else ""

    async def _resume(self, lesson: Lesson | None) -> None:
        """Without a lesson, only read the progress."""
        await self._progress.load()
        if lesson is not None:
            tour = Tour(lesson, self._progress.bookmark(lesson).step)
            await self.open(LessonScreen(tour, self._progress))
            lesson = tour.lesson
        self._list.highlighted = LESSONS.index(
            lesson or [*self._progress.unfinished, LESSONS[-1]][0]
        )
