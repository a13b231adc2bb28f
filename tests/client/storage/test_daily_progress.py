from datetime import timedelta

import pytest

from tailchase_client.drawing.daily_text import share_line
from tailchase_client.model.daily.run import par_run, play_run
from tailchase_client.storage.daily_progress import DailyProgress, best_file, read_run
from tailchase_client.storage.progress import progress_file, save_unsaved
from tests.daily import DAY, HOUR, NOON, set_clock, slow_moves

PAR, SLOW = par_run(DAY), play_run("ada", DAY, slow_moves())
YESTERDAY = DAY - timedelta(1)


async def loaded(report=pytest.fail):
    progress = DailyProgress("ada", report)
    await progress.load()
    return progress


async def test_two_clients_keep_the_better_run_and_its_replay(monkeypatch):
    set_clock(monkeypatch, NOON)
    one, other = await loaded(), await loaded()
    await one.add(par_run(YESTERDAY), NOON - 24 * HOUR)
    await one.add(PAR, NOON)
    await other.add(SLOW, NOON)
    standing = (await loaded()).standing(DAY)
    assert standing.best == read_run(best_file(DAY), DAY) == PAR._replace(name="ada")
    line = f"Tailchase daily 2026-03-14: {PAR.ticks} ticks, level with par, 2-day streak"
    assert share_line(standing) == line


async def test_a_run_counts_for_the_day_on_which_it_began_and_practice_mends_nothing(monkeypatch):
    midnight = NOON + 12 * HOUR
    set_clock(monkeypatch, midnight + 30)
    progress = await loaded()
    await progress.add(SLOW, midnight - 10)
    await progress.add(par_run(YESTERDAY), midnight - 200)
    assert share_line(progress.standing(DAY)).endswith("ticks, 4 over par")
    await progress.add(PAR, midnight + 10)
    standing = (await loaded()).standing(DAY)
    assert (standing.streak.days, standing.best.ticks) == (1, PAR.ticks)
    assert share_line(standing).endswith("level with par, in practice")


async def test_play_goes_on_without_the_progress_file_and_spoils_no_replay():
    await (await loaded()).add(PAR, NOON)
    # This waits for the write that is under way, which would mend the file.
    await save_unsaved()
    progress_file().write_text("my shopping list\n" * 20)
    problems = []
    progress = await loaded(problems.append)
    await progress.add(SLOW, NOON)
    assert progress.standing(DAY).best == SLOW
    assert read_run(best_file(DAY), DAY).ticks == PAR.ticks
    assert "is damaged" in problems[0]


async def test_a_run_without_its_moves_counts_but_displaces_no_best(monkeypatch):
    set_clock(monkeypatch, NOON)
    progress = await loaded()
    progress.count(DAY, PAR.ticks, NOON)
    standing = (await loaded()).standing(DAY)
    assert (standing.best, standing.counted, standing.streak.days) == (None, True, 1)
    await progress.add(SLOW, NOON)
    progress.count(DAY, PAR.ticks, NOON)
    standing = (await loaded()).standing(DAY)
    assert (standing.best, standing.practice) == (SLOW, False)
