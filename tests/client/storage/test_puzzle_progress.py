import pytest

from tailchase_client.storage.progress import progress_file
from tailchase_client.storage.progress_database import writing
from tailchase_client.storage.puzzle_progress import (
    Attempts,
    Blunder,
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


async def test_the_first_stored_form_still_opens():
    snapshot = (
        '{"settings": {"rules": "survival", "width": 10, "height": 10}, "food": [[33, 0]],'
        '"snakes": [{"body": [10, 11, 12], "heading": 3}, {"body": [55, 65], "heading": 0}]}'
    )
    rows = [
        ("puzzles", "a", '{"best": 1, "played": 5.0}'),
        ("blunders", "b", f'{{"snapshot": {snapshot}, "seat": 1, "saved": 7.0}}'),
    ]
    attempts, own = puzzle_attempts(pytest.fail), blunders(pytest.fail)
    with writing(progress_file()) as database:
        database.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)
    await attempts.load()
    await own.load()
    assert attempts.current == {"a": Attempts(Result.HELPED, 5)}
    assert own.current == {"b": Blunder(SNAPSHOT, 1, 7)}
