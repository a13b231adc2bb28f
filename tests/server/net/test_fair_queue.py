import asyncio
import time
from functools import partial

import pytest

from tailchase_server.net.fair_queue import SHARE, FairQueue


async def test_addresses_take_turns():
    queue, served = FairQueue(), []
    await asyncio.gather(*(queue.run(who, partial(served.append, who)) for who in "aaaabbc"))
    assert "".join(served) == "abcabaa"


async def test_it_rests_after_slow_work_for_longer_than_that_took():
    def work():
        began, used = time.monotonic(), time.thread_time()
        while time.thread_time() - used < 0.02:
            pass
        return began

    queue = FairQueue()
    first, second = await asyncio.gather(queue.run("a", work), queue.run("b", work))
    # Only a lower bound, which a busy machine cannot break.
    assert second - first >= 0.8 * 0.02 / SHARE


async def test_a_failed_or_abandoned_request_holds_nobody_up():
    queue, served = FairQueue(), []
    queue.run("a", partial(served.append, "abandoned")).cancel()
    with pytest.raises(ZeroDivisionError):
        await queue.run("a", lambda: 1 / 0)
    assert (await queue.run("a", lambda: 7), served) == (7, [])
