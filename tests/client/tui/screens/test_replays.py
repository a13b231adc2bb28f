"""The replay viewer and list. The files in REPLAYS are format version 1, and never change."""

import os
import re
import shutil

import pytest

from tailchase_client.storage import replay_library
from tailchase_client.storage.recorder import Recorder
from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_client.tui.screens.replay_list import ReplayListScreen
from tailchase_shared.formats.replay import (
    GameInfo,
    Player,
    Replay,
    ReplayError,
    ReplayWriter,
    open_replay,
)
from tests.games import wander
from tests.screens import REPLAYS, opened, record_match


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
        await ada.pilot.click(offset=(1 + 39, ada.app.screen._view.region.bottom - 1))
        assert replay.position == replay.last
        await ada.press("left", "left", "p")
        await ada.see(" wins ")


async def test_a_file_cut_short_plays_and_says_so():
    data = (REPLAYS / "filler.tailchase").read_bytes()
    async with opened(lambda: ReplayScreen(Replay(data[: len(data) // 2]))) as ada:
        await ada.see("cut short")
        await ada.press("end")
        await ada.see("The file was cut short here.")


async def test_the_list_opens_and_keeps_replays_and_survives_a_wrong_file():
    replay_library.recent_folder().mkdir(parents=True)
    (wrong := replay_library.recent_folder() / "wrong.tailchase").write_text("not a replay")
    os.utime(wrong, (0, 0))
    record_match(Recorder(recent_limit=3))
    async with opened(ReplayListScreen) as ada:
        await ada.see("[/] v bob")
        await ada.press("f")
        await ada.see(" kept")
        await ada.press("enter")
        await ada.see("The recording ends here.")
        await ada.press("escape", "down", "enter")
        await ada.see("Cannot open")


async def test_the_seek_bar_moves_into_the_frame_when_reasoning_takes_its_line():
    replay = open_replay(REPLAYS / "hunter.tailchase")
    async with opened(lambda: ReplayScreen(replay, explain=True)) as ada:
        await ada.press("p", "home")
        await ada.see("took")
        await ada.click("╭●", beside=39)
        assert replay.position == replay.last // 2
        await ada.see("╭━━")


async def test_the_list_shows_winners_and_scores_and_sorts_by_them():
    replay_library.kept_folder().mkdir(parents=True)
    for age, name in enumerate(["four", "filler", "greedy"]):
        copy = shutil.copy(REPLAYS / f"{name}.tailchase", replay_library.kept_folder())
        os.utime(copy, (1000 - age, 1000 - age))
    async with opened(ReplayListScreen) as ada:
        await ada.see("sort (by newest)")
        assert re.search(r"greedy v classic +classic +1-0 +3 ", ada.text)
        for order, foods in [("winner", "3 9 93"), ("rounds", "9 3 93"), ("food", "93 9 3")]:
            await ada.press("s")
            await ada.see(f"sort (by {order})")
            assert re.findall(r"(\d+)  kept", ada.text) == foods.split()
        await ada.press("enter")
        await ada.see("filler food 0")


async def test_a_folder_is_browsed_searched_and_left_as_it_is(tmp_path):
    for place, name in [
        ("", "hunter"),
        ("round 2", "greedy"),
        ("round 2", "four"),
        (".git", "four"),
    ]:
        (tmp_path / "games" / place).mkdir(exist_ok=True)
        shutil.copy(REPLAYS / f"{name}.tailchase", tmp_path / "games" / place)
    for name, text in [("running", ""), ("._finder", "junk"), ("wrong", "junk")]:
        (tmp_path / "games" / f"{name}.tailchase").write_text(text)
    folder = replay_library.search_folder(tmp_path / "games")
    async with opened(lambda: ReplayListScreen(folder)) as ada:
        await ada.see("4 in all")
        assert re.search(r"greedy v classic +classic +90 ", ada.text)
        assert re.search(r"wrong +cannot be read", ada.text)
        await ada.press("f", "slash", *"zed", "enter")
        await ada.see("No replay has zed in it.")
        await ada.press("escape")
        await ada.see("cannot be read")
        await ada.press("s", "s", "slash", *"GREE cla", "enter")
        await ada.see("2 with GREE cla")
        await ada.press("enter", "end")
        await ada.see("tick 90")
    assert replay_library.search_folder(tmp_path / "games") == folder


async def test_a_long_name_hides_neither_its_rival_nor_the_seek_bar(tmp_path):
    writer = ReplayWriter.create(tmp_path / "long.tailchase")
    for diff, board in wander(width=8, height=8):
        if diff is None:
            writer.start_game(GameInfo((Player("a" * 90, 0), Player("Zoë", 1)), 8), board)
        else:
            writer.add(diff, board)
    with writer:
        writer.finish()
    async with opened(lambda: ReplayListScreen(replay_library.search_folder(tmp_path))) as ada:
        await ada.see("a… v Zoë")
        await ada.press("slash", *"zoe", "enter")
        await ada.see("1 with zoe")
        await ada.press("enter", "end")
        await ada.see("━●")
        assert "a" * 17 not in ada.text


def test_a_folder_with_no_replays_or_too_many_files_is_refused(tmp_path, monkeypatch):
    for name in "abc":
        (tmp_path / f"{name}.py").touch()
    with pytest.raises(ReplayError, match=r"no \.tailchase file"):
        replay_library.search_folder(tmp_path)
    monkeypatch.setattr(replay_library, "MAX_FILES_SEARCHED", 2)
    with pytest.raises(ReplayError, match="more than 2 files"):
        replay_library.search_folder(tmp_path)
