import pytest

from tailchase_client.storage import puzzle_progress
from tailchase_client.storage.progress import progress_file
from tailchase_client.storage.progress_database import writing
from tailchase_client.storage.puzzle_progress import (
    Blunder,
    PuzzleRecord,
    PuzzleResult,
    blunders,
    puzzle_records,
    record_result,
    save_blunder,
)
from tailchase_shared.game.puzzle import Goal, Grade, Puzzle
from tests.boards import make_board
from tests.puzzles import at_a_wall

SNAPSHOT = make_board([(0, 1), (1, 1), (2, 1)], [(5, 5), (5, 6)], food=[(3, 3)]).snapshot()


async def test_the_latest_blunders_are_kept_once_each(monkeypatch):
    monkeypatch.setattr(puzzle_progress, "MAX_BLUNDERS", 2)
    for x in (1, 2, 3, 3):
        await save_blunder(at_a_wall(x), pytest.fail)
    await (stored := blunders(pytest.fail)).load()
    assert {one.puzzle for one in stored.current.values()} == {at_a_wall(2), at_a_wall(3)}


async def test_a_worse_result_does_not_replace_a_better_one_from_another_client():
    record_result(puzzle_records(pytest.fail), "a", PuzzleResult.CLEAN)
    record_result(puzzle_records(pytest.fail), "a", PuzzleResult.TRIED)
    await (stored := puzzle_records(pytest.fail)).load()
    assert stored.current["a"].best is PuzzleResult.CLEAN


async def test_the_first_stored_form_still_opens():
    snapshot = (
        '{"settings": {"rules": "survival", "width": 10, "height": 10}, "food": [[33, 0]],'
        '"snakes": [{"body": [10, 11, 12], "heading": 3}, {"body": [55, 65], "heading": 0}]}'
    )
    puzzle = (
        f'{{"goal": "get-out", "start": {snapshot}, "moves": 2, "ticks": 6, "grade": "hard",'
        '"fails_if_sealed": true}'
    )
    rows = [
        ("puzzles", "a", '{"best": 1, "played": 5.0}'),
        ("blunders", "b", f'{{"puzzle": {puzzle}, "saved": 7.0}}'),
        ("blunders", "c", '{"puzzle": null, "saved": 8.0}'),
    ]
    records, own = puzzle_records(pytest.fail), blunders(pytest.fail)
    with writing(progress_file()) as database:
        database.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)
    await records.load()
    await own.load()
    assert records.current == {"a": PuzzleRecord(PuzzleResult.HELPED, 5)}
    expected = Puzzle(Goal.GET_OUT, SNAPSHOT, 2, 6, Grade.HARD, fails_if_sealed=True)
    assert own.current == {"b": Blunder(expected, 7), "c": Blunder(None, 8)}
