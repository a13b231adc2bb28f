"""The replay viewer and library. The files in replays/ are format version 1, and never change."""

import os
from pathlib import Path

import pytest

from tailchase_client import library
from tailchase_client.recording import Recorder
from tailchase_client.screens.replay import ReplayScreen
from tailchase_client.screens.replays import ReplaysScreen
from tailchase_shared.formats.replay import GameInfo, Player, Replay, open_replay
from tests.games import wander
from tests.screens import opened

REPLAYS = Path(__file__).parent / "replays"


def record_match(recorder, ticks=5):
    recorder.begin_match(playing=True)
    for diff, board in wander(ticks=ticks):
        if diff is None:
            recorder.start_game(GameInfo((Player("[/]", 0), Player("bob", 1)), 8), board)
        else:
            recorder.add(diff, board)
    recorder.end_match()


@pytest.mark.parametrize(
    ("name", "last", "checksum"),
    [
        ("classic", 150, 693547191),
        ("filler", 791, 1133494663),
        ("four", 84, 4272202946),
        ("greedy", 90, 302703163),
        ("hunter", 60, 3950843862),
    ],
)
def test_version_1_files_open_whole(name, last, checksum):
    replay = open_replay(REPLAYS / f"{name}.tailchase")
    assert replay.explanations()
    replay.seek(replay.last)
    assert (replay.cut_short, replay.last, replay.board.checksum()) == (False, last, checksum)


async def test_the_viewer_steps_seeks_and_finds_deaths():
    replay = open_replay(REPLAYS / "four.tailchase")
    async with opened(lambda: ReplayScreen(replay)) as ada:
        await ada.press("p", "home", "right", "right", "right", "left", "plus")
        await ada.see("tick 2 · speed 30")
        await ada.press("n")
        assert replay.position == replay.marks[0]
        await ada.see("><")
        await ada.press("5")
        assert replay.position == replay.last // 2
        await ada.pilot.click(offset=(1 + 45, ada.app.screen._stage.region.bottom - 1))
        assert replay.position == replay.last
        await ada.press("left", "left", "p")
        await ada.see(" wins ")


async def test_a_file_cut_short_plays_and_says_so():
    data = (REPLAYS / "filler.tailchase").read_bytes()
    async with opened(lambda: ReplayScreen(Replay(data[: len(data) // 2]))) as ada:
        await ada.see("cut short")
        await ada.press("end")
        await ada.see("The file was cut short here.")


def test_only_the_latest_matches_are_stored_but_a_kept_one_stays():
    recorder = Recorder(recent_limit=3)
    record_match(recorder, ticks=1)
    kept = recorder.keep_last_match()
    for ticks in range(2, 8):
        record_match(recorder, ticks)
        # File times can be coarser than these matches are long.
        os.utime(library.all_replays()[0], (ticks, ticks))
        os.utime(kept, (0, 0))
    assert [open_replay(path).last for path in library.all_replays()] == [7, 6, 5, 1]


def test_a_folder_that_cannot_be_written_costs_only_the_file():
    library.recent_folder().parent.mkdir(parents=True)
    library.recent_folder().write_text("in the way")
    recorder = Recorder(recent_limit=3)
    record_match(recorder)
    assert "cannot be saved" in recorder.take_problem()
    assert recorder.last_match().last == 5


async def test_the_list_opens_and_keeps_replays_and_survives_a_wrong_file():
    library.recent_folder().mkdir(parents=True)
    (wrong := library.recent_folder() / "wrong.tailchase").write_text("not a replay")
    os.utime(wrong, (0, 0))
    record_match(Recorder(recent_limit=3))
    async with opened(ReplaysScreen) as ada:
        await ada.see("[/] v bob")
        await ada.press("f")
        await ada.see(" kept")
        await ada.press("enter")
        await ada.see("The recording ends here.")
        await ada.press("escape", "down", "enter")
        await ada.see("Cannot play")


async def test_the_seek_bar_moves_into_the_frame_when_reasoning_takes_its_line():
    replay = open_replay(REPLAYS / "hunter.tailchase")
    async with opened(lambda: ReplayScreen(replay, explain=True)) as ada:
        await ada.press("p", "home")
        await ada.see("took")
        await ada.click("╭●", beside=39)
        assert replay.position == replay.last // 2
        await ada.see("╭━━")


def test_a_recording_that_never_got_a_game_leaves_no_file(tmp_path):
    Recorder(0, tmp_path / "refused.tailchase").close()
    record_match(recorder := Recorder(0, tmp_path / "played.tailchase"))
    recorder.close()
    assert [path.name for path in tmp_path.glob("*.tailchase")] == ["played.tailchase"]
