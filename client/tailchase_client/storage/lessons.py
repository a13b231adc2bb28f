"""How far a learner has got with each lesson."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from tailchase_client.storage.progress import Records
from tailchase_shared.protocol.coach.lessons import LESSONS, Lesson


class Bookmark(Struct, frozen=True):
    """The step at which to take a lesson up again, from 0, and whether it was ever finished."""

    step: int = 0
    done: bool = False


class LessonProgress:
    """A bookmark for each lesson. Those of lessons that are gone are kept, but not counted."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._records = Records("lessons", Bookmark, report)

    @property
    def unfinished(self) -> list[Lesson]:
        return [lesson for lesson in LESSONS if not self.bookmark(lesson).done]

    async def load(self) -> None:
        await self._records.load()

    def bookmark(self, lesson: Lesson) -> Bookmark:
        return self._records.current.get(lesson.name, Bookmark())

    def record_step(self, lesson: Lesson, step: int) -> None:
        self._records.update(lesson.name, lambda old: replace(old or Bookmark(), step=step))

    def record_done(self, lesson: Lesson) -> None:
        self._records.update(lesson.name, lambda old: Bookmark(done=True))
