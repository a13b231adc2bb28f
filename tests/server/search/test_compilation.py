"""Processes that want the same kernels at the same time."""

import os
import subprocess
import sys

import pytest

from tests.compiling import HOLD

PROGRAM = """
import os, sys
from tailchase_server.search import compilation, progress
from tailchase_shared import process
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings
from tests.compiling import KIND

# Relative to the tests' own priority, which may itself be low.
process._BACKGROUND_NICENESS = os.nice(0) + 1
os.nice(int(sys.argv[1]))
compilation.STALL_SECONDS = float(sys.argv[2])
with progress.reported_to(lambda percent: print(percent, flush=True)):
    KIND.create(Game(GameSettings(), 1, 0).board, 0, 0)
from tests.compiled_bot import first, second
print(*(one.__name__ for one in (first, second) if one.stats.cache_misses))
"""

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs os.nice")


class Creation:
    """A process that creates the bot."""

    def __init__(self, hold, background, stall):
        self._hold, self.reports = hold, []
        self.process = subprocess.Popen(
            [sys.executable, "-c", PROGRAM, str(int(background)), str(stall)],
            env={**os.environ, HOLD: str(hold)},
            stdout=subprocess.PIPE,
            text=True,
        )

    def part_done(self):
        """Return once it knows the first kernel to be compiled."""
        while not any(self.reports):
            self.reports.append(int(self.process.stdout.readline()))
        return self

    def finish(self):
        """The kernels that it compiled itself."""
        self._hold.unlink(missing_ok=True)
        *reports, compiled = self.process.stdout.read().splitlines()
        assert self.process.wait() == 0
        self.reports += map(int, reports)
        return compiled.split()


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    started = []

    def start(*, held=False, background=False, stall=3600):
        hold = tmp_path / f"hold-{len(started)}"
        if held:
            hold.touch()
        started.append(Creation(hold, background, stall))
        return started[-1]

    yield start
    for creation in started:
        with creation.process as process:
            process.kill()


def test_progress_follows_the_kernels_and_a_warm_cache_reports_none(start):
    cold = start()
    assert cold.finish() == ["first", "second"]
    begun, part, done = cold.reports
    # The second calls the first, so it is the larger part.
    assert (begun, done) == (0, 100) and 0 < part < 50
    warm = start()
    assert (warm.finish(), warm.reports) == ([], [])


@pytest.mark.parametrize(
    ("first_in_background", "second_in_background"), [(False, False), (False, True), (True, True)]
)
def test_a_process_waits_for_one_that_is_as_urgent(
    start, first_in_background, second_in_background
):
    ahead = start(held=True, background=first_in_background).part_done()
    behind = start(background=second_in_background).part_done()
    assert behind.reports == ahead.reports[-1:]
    assert (ahead.finish(), behind.finish()) == (["first", "second"], [])


def test_a_match_takes_over_from_the_background(start):
    background = start(held=True, background=True).part_done()
    assert start().finish() == ["second"]
    assert background.finish() == ["first"]


def test_a_killed_process_is_not_waited_for(start):
    ahead = start(held=True).part_done()
    behind = start().part_done()
    ahead.process.kill()
    assert behind.finish() == ["second"]


def test_a_stalled_process_is_not_waited_for_for_ever(start):
    start(held=True).part_done()
    assert start(stall=0.2).finish() == ["second"]


def test_an_unwritable_cache_still_gives_progress(start, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    creation = start()
    assert creation.finish() == ["first", "second"]
    assert len(creation.reports) == 3
