import asyncio
import time
from functools import partial

import pytest

from tailchase_server.net.turnstile import SHARE, Turnstile


async def test_addresses_take_turns():
    turnstile, served = Turnstile(), []
    await asyncio.gather(*(turnstile.run(who, partial(served.append, who)) for who in "aaaabbc"))
    assert "".join(served) == "abcabaa"


async def test_it_rests_after_slow_work_for_longer_than_that_took():
    def work():
        began, used = time.monotonic(), time.thread_time()
        while time.thread_time() - used < 0.02:
            pass
        return began

    turnstile = Turnstile()
    first, second = await asyncio.gather(turnstile.run("a", work), turnstile.run("b", work))
    # Only a lower bound, which a busy machine cannot break.
    assert second - first >= 0.8 * 0.02 / SHARE


async def test_a_failed_or_abandoned_request_holds_nobody_up():
    turnstile, served = Turnstile(), []
    turnstile.run("a", partial(served.append, "abandoned")).cancel()
    with pytest.raises(ZeroDivisionError):
        await turnstile.run("a", lambda: 1 / 0)
    assert (await turnstile.run("a", lambda: 7), served) == (7, [])
