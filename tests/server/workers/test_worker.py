import subprocess
import sys

import pytest

from tests.wire import is_alive, until, workers

PARENT = """
import asyncio
from tailchase_server.arena.game import BotFactory, GameSettings, WorkerPool, play_with
from tests.faulty_bots import faulty
factory = BotFactory(WorkerPool(hang_seconds=600))
asyncio.run(play_with(factory, GameSettings(), [faulty("SaysItHangs")], 0))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="there an orphan keeps its parent's id")
async def test_a_hung_worker_does_not_outlive_a_killed_parent():
    with subprocess.Popen([sys.executable, "-c", PARENT], stderr=subprocess.PIPE) as parent:  # noqa: ASYNC220
        assert parent.stderr.readline() == b"hanging\n"
        (worker,) = workers(parent.pid)
        parent.kill()
    await until(lambda: not is_alive(worker))
