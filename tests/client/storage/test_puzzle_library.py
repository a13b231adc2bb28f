import pytest

from tailchase_client.model.puzzle_choice import Kind, Wanted
from tailchase_client.storage.puzzle_library import Entry, PuzzleLibrary
from tailchase_client.storage.puzzle_progress import PuzzleResult, save_blunder
from tailchase_shared.game.puzzle import Grade
from tests.puzzles import TRAP_IN_2, at_a_wall

ANY = Wanted()


async def loaded():
    await (library := PuzzleLibrary(pytest.fail)).load()
    return library


async def test_the_grade_rises_after_five_clean_solutions_and_not_after_helped_ones():
    library, grades = await loaded(), []
    for result in [PuzzleResult.HELPED, PuzzleResult.TRIED, *[PuzzleResult.CLEAN] * 6]:
        library.record(entry := library.next(ANY), result)
        grades.append(entry.puzzle.grade)
    assert grades == [Grade.EASY] * 7 + [Grade.MEDIUM]
    assert (await loaded()).tally(ANY)[0] == 7


async def test_unsolved_puzzles_come_back_once_the_new_ones_are_done():
    library, wanted = await loaded(), Wanted(Kind.TRAP, Grade.HARD)
    first, missed, *rest = library.entries(wanted)
    for entry in (first, *rest):
        library.record(entry, PuzzleResult.CLEAN)
    library.record(missed, PuzzleResult.TRIED)
    assert library.next(wanted) == missed
    assert library.next(wanted, passed={missed.id}) == first


async def test_a_new_blunder_comes_first_in_its_grade_and_stays_away_once_removed():
    assert await save_blunder(at_a_wall(), pytest.fail)
    library = await loaded()
    assert library.next(ANY).is_own and library.next(Wanted(grade=Grade.EASY)).is_own
    assert not library.next(Wanted(grade=Grade.HARD)).is_own
    library.remove_blunder(library.next(ANY))
    assert not await save_blunder(at_a_wall(), pytest.fail)
    assert (await loaded()).next(Wanted(Kind.BLUNDERS)) is None


async def test_the_result_of_a_puzzle_that_is_not_in_the_set_is_kept_but_not_counted():
    retired = Entry("retired", TRAP_IN_2)
    (await loaded()).record(retired, PuzzleResult.CLEAN)
    library = await loaded()
    assert (library.tally(ANY)[0], library.result(retired)) == (0, PuzzleResult.CLEAN)
