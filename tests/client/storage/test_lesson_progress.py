import pytest

from tailchase_client.storage.lessons import LessonProgress
from tailchase_client.storage.progress import Records
from tailchase_shared.protocol.coach.lessons import LESSONS


async def test_a_lesson_stays_done_and_is_stored_as_in_version_1():
    one, another = LessonProgress(pytest.fail), LessonProgress(pytest.fail)
    one.record_done(LESSONS[1])
    another.record_step(LESSONS[1], 2)
    await (stored := Records("lessons", dict, pytest.fail)).load()
    assert stored.current == {"trap": {"step": 2, "done": True}}
