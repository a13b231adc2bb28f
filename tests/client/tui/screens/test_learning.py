"""The lessons' screens, with a real coach."""

import os
import signal

import psutil
import pytest
from textual.events import Key

from tailchase_client.cli.flags import find_lesson
from tailchase_client.model.tour import Tour
from tailchase_client.storage.progress import progress_file
from tailchase_client.tui.screens.lessons.contents import LessonsScreen
from tailchase_server.coach.lessons import search
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.coach import COACH_MODULE
from tailchase_shared.protocol.coach.lessons import LESSONS
from tests.screens import opened, preferring
from tests.wire import is_alive, until


def learning(lesson=None, **options):
    return opened(lambda: LessonsScreen(lesson and find_lesson(lesson)), **options)


def coach():
    return next(child for child in psutil.Process().children() if COACH_MODULE in child.cmdline())


async def test_a_lesson_is_stepped_through_and_taken_up_where_it_was_left():
    async with learning() as ada:
        await ada.see("ten-minute tour")
        await ada.press("enter")
        await ada.see("would be 6 steps off")
        await ada.press("left", "w")
        await ada.see("would be 6 steps off")
        await ada.press("a")
        await ada.see("would be 5 steps off")
        await ada.press("enter")
        await ada.see("Press Enter to play it")
        await ada.press("full_stop", "full_stop", "comma")
        await ada.see("numbered 3 cells")
        await ada.press("space")
        await ada.see("reaches the food in 7")
        await ada.press("backspace")
        await ada.see("would be 5 steps off")
        await ada.press(*["pagedown"] * 4)
        await ada.see("Press an arrow")
        await ada.press("full_stop", "left")
        await ada.see("That way is blocked")
        await ada.press("right")
        await ada.see(" No  That way takes 15 steps")
        await ada.press("enter", "enter")
        await ada.see("Lesson 2 of")
        await ada.press("pagedown")
        await ada.see("Stop just after the meal")
        await ada.press("up")
        await ada.see("The food stays put")
        process = coach()
        assert not any("llvmlite" in mapped.path for mapped in process.memory_maps())
        await ada.press("escape")
        await until(lambda: not is_alive(process))
    async with learning() as ada:
        await ada.see("step 2 of 3")
        assert "Breadth-first search  done" in ada.text
        await ada.press("enter")
        await ada.see("Stop just after the meal")


@pytest.mark.parametrize(("size", "zoom"), [((60, 23), 1), ((120, 40), 3)])
async def test_a_click_sets_a_trap(size, zoom):
    async with learning("trap", size=size, store=preferring(ascii=True)) as ada:
        await ada.see("Lesson 2 of")
        await ada.press("pagedown", "pagedown")
        await ada.see("Your turn")
        await ada.pilot.pause()
        board = ada.app.screen.query_one("BoardView")
        await ada.pilot.click(board, offset=(1 + 3 * 2 * zoom, 1))
        await ada.see("Food needs a cell")
        await ada.pilot.click(board, offset=(1 + 5 * 2 * zoom - 1, 1 + 2 * zoom - 1))
        await ada.see("You did it")
        assert ada.text.isascii()


async def test_a_key_that_steers_moves_the_food_although_it_has_another_job():
    async with learning("search", store=preferring(keys=",aoe")) as ada:
        await ada.see("would be 6 steps off")
        before = ada.app.screen.tour.frame.snapshot.food
        ada.app.post_message(Key("comma", ","))
        await until(lambda: ada.app.screen.tour.frame.snapshot.food != before)


async def test_the_last_lesson_ends_at_the_command_that_starts_a_bot():
    async with learning() as ada:
        await ada.see("ten-minute tour")
        await ada.press(str(len(LESSONS)))
        await ada.see("def move(board, me):")
        await ada.press("pagedown", "pagedown")
        await ada.see("tailchase-arena new mybot")
        await ada.press("enter")
        await ada.see("Your own bot          done")


async def test_a_small_window_a_lost_coach_and_a_damaged_file_end_nothing():
    progress_file().parent.mkdir(parents=True)
    progress_file().write_bytes(damaged := b"not a database" * 100)
    async with learning("1") as ada:
        await ada.see("Progress is not being saved")
        await ada.see("one job")
        await ada.pilot.resize_terminal(59, 20)
        await ada.see("at least 60x23")
        await ada.pilot.resize_terminal(80, 24)
        await ada.see("one job")
        (process := coach()).suspend()
        await ada.press("enter")
        await ada.see("Setting up the board")
        os.kill(process.pid, signal.SIGKILL)
        await ada.see("stopped unexpectedly")
        await ada.press("enter")
        await ada.see("breadth-first search.")
    assert progress_file().read_bytes() == damaged


def test_the_food_hops_over_walls_and_bodies_and_stops_at_the_edge():
    tour = Tour(LESSONS[0], number=99)
    tour.show(search.the_job({}))
    visited = []
    while tour.nudge_food(Direction.LEFT):
        visited.append(tour.request.food[search.WALL.name] - 30)
    assert (tour.number, visited) == (0, [7, 6, 4, 3, 0])


def test_a_lesson_is_found_by_name_or_number():
    assert find_lesson("Trap") is find_lesson("2") is LESSONS[1]
    with pytest.raises(SettingsError, match="search, trap"):
        find_lesson("0")
