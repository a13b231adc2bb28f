import asyncio
import os
import signal

import pytest
from msgspec.structs import replace

from tailchase_client.net.coach import Coach
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.coach import Advise

BOARD = Game(GameSettings(), 1, seed=0).board
REQUEST = Advise("greedy", BOARD.snapshot(), 0)


@pytest.fixture
async def coach():
    coach = Coach()
    yield coach
    await coach.stop()


async def collect(answers):
    return [answer async for answer in answers]


async def test_a_new_request_ends_the_one_before(coach):
    await coach.start()
    first, second = await asyncio.gather(*(collect(coach.stream(REQUEST)) for _ in range(2)))
    assert (len(first), len(second)) == (0, 1)
    assert not BOARD.is_reversal(0, second[0].move)


async def test_a_refusal_and_a_crash_are_errors_after_which_the_coach_works(coach):
    with pytest.raises(TailchaseError, match="impossible tick"):
        await coach.ask(replace(REQUEST, snapshot=replace(REQUEST.snapshot, tick=-1)))
    with pytest.raises(TailchaseError, match="failed with"):
        await coach.ask(replace(REQUEST, seat=7))
    os.kill((await coach.start()).pid, signal.SIGKILL)
    with pytest.raises(TailchaseError, match="stopped unexpectedly"):
        await coach.ask(REQUEST)
    assert (await coach.ask(REQUEST)).reason


async def test_stopping_ends_the_process(coach):
    child = await coach.start()
    await coach.stop()
    assert child.has_ended
