import time
from datetime import timedelta

import pytest

from tailchase_client.model.daily.run import par_run
from tailchase_client.model.menu import Badge, Mode
from tailchase_client.storage.daily_progress import DailyProgress
from tailchase_client.storage.lessons import LessonProgress
from tailchase_client.storage.progress import progress_file
from tailchase_client.tui.screens.menu_badges import read_badges
from tailchase_shared.game.daily.days import day_at
from tailchase_shared.protocol.coach.lessons import LESSONS
from tests.screens import in_menu

NOON = 1_800_014_400
FRESH_START = {
    Mode.DAILY: Badge("new today", fresh=True),
    Mode.PUZZLES: Badge(""),
    Mode.LESSONS: Badge(""),
}


async def finish_run(days_ago):
    began = NOON - timedelta(days=days_ago).total_seconds()
    await DailyProgress("ada", pytest.fail).add(par_run(day_at(began)), began)


async def test_the_daily_run_is_new_until_it_is_finished_today(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: NOON)
    await finish_run(days_ago=2)
    assert await read_badges() == FRESH_START
    await finish_run(days_ago=1)
    assert (await read_badges())[Mode.DAILY] == Badge("new · streak 2", fresh=True)
    await finish_run(days_ago=0)
    assert (await read_badges())[Mode.DAILY] == Badge("streak 3")


async def test_only_finished_lessons_of_this_release_count():
    progress = LessonProgress(pytest.fail)
    for lesson in (LESSONS[0], LESSONS[1]._replace(name="retired")):
        progress.record_done(lesson)
    progress.record_step(LESSONS[1], 1)
    assert (await read_badges())[Mode.LESSONS] == Badge(f"1 of {len(LESSONS)}")


async def test_a_damaged_file_reads_as_a_fresh_start():
    progress_file().parent.mkdir()
    progress_file().write_bytes(b"not a database" * 100)
    assert await read_badges() == FRESH_START


async def test_a_fault_in_saving_shows_on_the_screen_in_view():
    progress_file().parent.write_text("a file")
    async with in_menu() as seat:
        LessonProgress(seat.app.report_unsaved).record_done(LESSONS[0])
        await seat.see("Progress is not being saved")
