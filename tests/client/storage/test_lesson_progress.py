import pytest

from tailchase_client.storage.lessons import lesson_progress, record_done, record_step
from tailchase_client.storage.progress import Records


async def test_a_lesson_stays_done_and_is_stored_as_in_version_1():
    one, another = lesson_progress(pytest.fail), lesson_progress(pytest.fail)
    record_done(one, "trap")
    record_step(another, "trap", 2)
    await (stored := Records("lessons", dict, pytest.fail)).load()
    assert stored.current == {"trap": {"step": 2, "done": True}}
