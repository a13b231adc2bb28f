"""How far a learner has got with each lesson."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from tailchase_client.storage.progress import Records


class LessonProgress(Struct, frozen=True):
    """The step at which to take a lesson up again, from 0, and whether it was ever finished."""

    step: int = 0
    done: bool = False


def lesson_progress(report: Callable[[str], None]) -> Records[LessonProgress]:
    return Records("lessons", LessonProgress, report)


def record_step(progress: Records[LessonProgress], lesson: str, step: int) -> None:
    progress.update(lesson, lambda old: replace(old or LessonProgress(), step=step))


def record_done(progress: Records[LessonProgress], lesson: str) -> None:
    progress.update(lesson, lambda old: LessonProgress(done=True))
