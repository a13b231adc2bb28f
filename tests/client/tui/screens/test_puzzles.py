"""Solving puzzles, with a real coach process."""

import psutil
import pytest

from tailchase_client.model.puzzle_choice import Kind, Wanted
from tailchase_client.storage.progress import progress_file
from tailchase_client.storage.puzzle_library import Entry
from tailchase_client.storage.puzzle_progress import PuzzleResult, puzzle_records, save_blunder
from tailchase_client.tui.screens.puzzles import solving
from tailchase_client.tui.screens.puzzles.solving import PuzzleScreen
from tailchase_shared.protocol.coach import COACH_MODULE
from tests.puzzles import TRAP_IN_2, at_a_wall, shipped
from tests.screens import opened, preferring
from tests.wire import until


@pytest.fixture(autouse=True)
def quick_lines(monkeypatch):
    monkeypatch.setattr(solving, "_STEP_SECONDS", 0)


def at_trap(**options):
    return opened(lambda: PuzzleScreen(Wanted(), Entry("edge", TRAP_IN_2)), **options)


async def results():
    await (records := puzzle_records(pytest.fail)).load()
    return {key: one.best for key, one in records.current.items()}


def coaches():
    return [child for child in psutil.Process().children() if COACH_MODULE in child.cmdline()]


async def test_keys_that_come_before_the_coach_is_ready_solve_a_shipped_puzzle():
    solved = next(one for one in shipped() if one.puzzle.moves == 3)
    async with opened(lambda: PuzzleScreen(Wanted(), Entry(solved.id, solved.puzzle))) as ada:
        await ada.see(f"puzzle {solved.id}")
        ada.type(*(move.word for move in solved.solution))
        await ada.see(" Solved ")
        await ada.see("1 of ")
        await ada.press("enter")
        await ada.see("whatever")
        assert solved.id not in ada.text
        [coach] = coaches()
    assert not coach.is_running()
    assert await results() == {solved.id: PuzzleResult.CLEAN}


async def test_a_wrong_move_is_played_out_and_can_be_taken_back():
    async with at_trap() as ada:
        await ada.see("Trap it in 2")
        # The first is a reversal.
        await ada.press("left", "down")
        await ada.see("Going down fails  Rival is still alive after 2 moves.")
        assert await results() == {"edge": PuzzleResult.TRIED}
        await ada.press("left")
        await ada.see("Move 1 of 2.")
        await ada.press("enter", "w")
        await ada.see("Rival went right. Now trap it in 1.")
        await ada.press("up")
        await ada.see("Going up fails  Move 2: You hit the wall.")
        await ada.press("enter", "l")
        await ada.see("Solved with help")
        await ada.press("r")
        await ada.see("Trap it in 2")
    assert await results() == {"edge": PuzzleResult.HELPED}


async def test_hints_and_the_solution_have_other_keys_where_their_letters_steer():
    async with at_trap(store=preferring(keys="tfgh")) as ada:
        await ada.see("Space hint  V solution")
        await ada.press("space")
        await ada.see("passes through the marked cell")
        assert "▒" in ada.text
        await ada.press("space")
        await ada.see("Go up.")
        await ada.press("v")
        await ada.see("Solution  ↑ →  Rival ")
    assert await results() == {"edge": PuzzleResult.TRIED}


async def test_choosing_a_kind_and_a_grade_and_skipping():
    async with at_trap() as ada:
        await ada.see("Trap it in 2")
        await ada.press("c")
        await ada.see("Your blunders")
        await ada.press("left", "enter")
        await ada.see("You have no blunders yet.")
        await ada.press("right", "right", "down", "left", "enter")
        await ada.see("Expert · ")
        await ada.see(" Get out ")
        first = ada.app.screen.puzzle
        await ada.press("n")
        await until(lambda: ada.app.screen.puzzle is not first)
        assert ada.app.screen.puzzle.puzzle != first.puzzle
    assert list((await results()).values()) == [PuzzleResult.TRIED]


async def test_own_blunders_are_solved_on_their_own_boards_or_removed():
    await save_blunder(at_a_wall(), pytest.fail)
    await save_blunder(at_a_wall(size=(38, 18), rules="race"), pytest.fail)
    async with opened(lambda: PuzzleScreen(Wanted(Kind.BLUNDERS))) as ada:
        await ada.see("Your blunder  Find a move that keeps you alive.")
        await ada.press("right")
        await ada.see("You got out.")
        await ada.see("Race · 1 of 2 solved")
        await ada.press("x")
        await ada.see("0 of 1 solved")


async def test_no_move_is_made_on_a_board_that_cannot_be_seen():
    async with at_trap(size=(60, 8)) as ada:
        await ada.see("needs a terminal of at least")
        await ada.press("down")
        await ada.pilot.resize_terminal(80, 24)
        await ada.see("Trap it in 2")
        await ada.press("up")
        await ada.see("Good move")


async def test_a_damaged_file_and_a_coach_that_dies_are_reported_and_play_goes_on():
    progress_file().parent.mkdir(exist_ok=True)
    progress_file().write_bytes(b"not a database" * 100)
    async with at_trap(size=(200, 24)) as ada:
        await ada.see("is damaged")
        assert "Trap it in 2" in ada.text
        (await until(coaches))[0].kill()
        await ada.see("The coach stopped unexpectedly")
        await ada.press("up", "right")
        await until(lambda: ada.app.screen.puzzle.board.outcome)
