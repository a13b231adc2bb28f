import asyncio
import os
import signal

import pytest
from msgspec.structs import replace

from tailchase_client.net.coach import Coach
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.coach.analysis import Analyse, DeathVerdict
from tailchase_shared.protocol.coach.lessons import ShowStep
from tests.boards import make_board
from tests.recordings import line, recording

REQUEST = Analyse(recording((make_board(line(5, 5, 3)), "R")), round=1)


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
    assert first == []
    assert [one.is_deep for one in second if isinstance(one, DeathVerdict)] == [False, True]


async def test_a_refusal_and_a_crash_are_errors_after_which_the_coach_works(coach):
    with pytest.raises(TailchaseError, match="not a Tailchase replay"):
        await coach.ask(replace(REQUEST, replay=b"no"))
    with pytest.raises(TailchaseError, match="failed with"):
        await coach.ask(ShowStep("no such lesson", 0))
    os.kill((await coach.start()).pid, signal.SIGKILL)
    with pytest.raises(TailchaseError, match="stopped unexpectedly"):
        await coach.ask(REQUEST)
    assert (await coach.ask(REQUEST)).escape


async def test_a_request_that_cannot_be_interrupted_does_not_hold_up_the_next(coach):
    stuck = await coach.start()
    os.kill(stuck.pid, signal.SIGSTOP)
    first, second = await asyncio.gather(collect(coach.stream(REQUEST)), coach.ask(REQUEST))
    assert first == [] and second.escape and stuck.has_ended


async def test_stopping_ends_the_process(coach):
    child = await coach.start()
    await coach.stop()
    assert child.has_ended
