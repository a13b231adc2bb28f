import subprocess
import sys

import pytest

from tests.wire import is_alive, until, workers

PARENT = """
from tailchase_server.arena.game import GameSettings, WorkerPool, play_game
from tests.faulty_bots import faulty
play_game(GameSettings(), [faulty("SaysItHangs")], 0, isolate_in=WorkerPool(hang_seconds=600))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="there an orphan keeps its parent's id")
async def test_a_hung_worker_does_not_outlive_a_killed_parent():
    with subprocess.Popen([sys.executable, "-c", PARENT], stderr=subprocess.PIPE) as parent:  # noqa: ASYNC220
        assert parent.stderr.readline() == b"hanging\n"
        (worker,) = workers(parent.pid)
        parent.kill()
    await until(lambda: not is_alive(worker))
