import pytest

from tailchase_client.storage.puzzle_progress import (
    Result,
    blunders,
    puzzle_attempts,
    record_result,
    save_blunder,
)
from tests.boards import make_board

SNAPSHOT = make_board([(0, 1), (1, 1), (2, 1)], [(5, 5), (5, 6)], food=[(3, 3)]).snapshot()


async def test_a_blunder_is_kept_once_however_often_it_is_analysed():
    for seat in (1, 1, 0):
        await save_blunder(SNAPSHOT, seat, pytest.fail)
    await (stored := blunders(pytest.fail)).load()
    kept = sorted((one.seat, one.snapshot) for one in stored.current.values())
    assert kept == [(0, SNAPSHOT), (1, SNAPSHOT)]


async def test_a_worse_result_does_not_replace_a_better_one_from_another_client():
    record_result(puzzle_attempts(pytest.fail), "a", Result.CLEAN)
    record_result(puzzle_attempts(pytest.fail), "a", Result.TRIED)
    await (stored := puzzle_attempts(pytest.fail)).load()
    assert stored.current["a"].best is Result.CLEAN
