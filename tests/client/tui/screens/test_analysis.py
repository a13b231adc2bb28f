"""The analysis screen, with a real coach."""

import sqlite3
from contextlib import closing

import pytest

from tailchase_client.storage.puzzle_progress import blunders
from tailchase_client.tui.screens.analysis.screen import AnalysisScreen
from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_client.tui.screens.room import RoomScreen
from tailchase_shared.formats.replay import Replay, open_replay
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board
from tests.recordings import into_a_pocket, line, recording
from tests.screens import REPLAYS, in_room, opened, preferring
from tests.wire import until

# In a race, the analysis needs no kernels.
RACE = make_board(line(30, 0, 3), line(27, 9, 3), size=(38, 18), rules="race")
MATCH = recording((RACE, "R", "R"), (RACE, "DDL", "U"))


async def test_one_key_on_a_result_gives_a_verdict(net):
    server = await net.serve()
    async with in_room(server.port, settings=GameSettings(width=8, height=8), speed=60) as ada:
        await ada.see("A analyse")
        await until(lambda: ada.room.state_age > 1)
        await ada.press("a")
        await ada.see("Blunder, proven")
        await ada.see("You hit the wall at tick")
        await ada.press("escape")
        await ada.see("A analyse")


@pytest.mark.parametrize(("name", "who", "puzzles"), [("ada", "You", 1), ("bob", "ada", 0)])
async def test_a_blunder_joins_the_puzzles_of_whoever_made_it(name, who, puzzles):
    replay = recording(into_a_pocket())
    async with opened(lambda: AnalysisScreen(replay, 1), store=preferring(name=name)) as player:
        await player.see(f"{who} sealed")
        await until(lambda: "analysing" not in player.text)
        assert ("added to your puzzles" in player.text) == bool(puzzles)
    await (saved := blunders(pytest.fail)).load()
    assert len(saved.current) == puzzles


async def test_the_round_in_view_is_analysed_before_the_others():
    replay = recording(*[(RACE, "R", "R")] * 200, (RACE, "DDL", "U"))
    async with opened(lambda: AnalysisScreen(replay, 1)) as ada:
        await ada.see("You hit the wall at tick 8.")
        await ada.press("left_square_bracket")
        await ada.see("Brutal hit the wall at tick 10. Going")
        assert 100 not in ada.app.screen._findings.finished


async def test_keys_and_clicks_move_between_marks_and_rounds_at_80x24():
    async with opened(lambda: ReplayScreen(Replay(MATCH))) as ada:
        await ada.press("p", "home", "a")
        await ada.see("You hit the wall at tick 8. Going down at tick 7 kept")
        await ada.see("Brutal  50%")
        rows = ada.text.splitlines()
        assert "▼▼" in rows[1] and "↑ ←" in rows[2]
        assert rows[20].split()[0] == "ada" and "!" in rows[20]
        await until(lambda: len(ada.app.screen._findings.finished) == 2)
        await ada.press("n")
        await ada.see("Brutal hit the wall at tick 10.")
        await ada.see("round 2/2")
        await ada.press("b")
        await ada.see("You hit the wall at tick 8.")
        await ada.click("Brutal  50%", beside=12)
        await ada.see("tick 0 ")
        await ada.press("right_square_bracket")
        await ada.see("tick 9 · round 2/2")


async def test_it_fits_other_terminals_or_says_what_it_needs():
    async with opened(lambda: AnalysisScreen(MATCH, 1), (100, 40), preferring(ascii=True)) as ada:
        await ada.see("v turning point  ! last way out  x death")
        await ada.see("Going down at tick 7")
        assert ada.text.isascii()
        await ada.pilot.resize_terminal(44, 15)
        await ada.see("ada ")
        await ada.see("Blunder, proven")
        await ada.pilot.resize_terminal(30, 10)
        await ada.see("38x18 board needs")


async def test_a_first_release_crowd_has_a_strip_for_each_snake():
    replay = open_replay(REPLAYS / "four.tailchase")
    async with opened(lambda: AnalysisScreen(replay.data, 1)) as ada:
        await ada.see(" at tick ")
        labels = [row.split()[0] for row in ada.text.splitlines() if "… " in row or "% " in row]
        assert {player.name for player in replay.game.info.players} <= set(labels)


async def test_playing_from_here_takes_over_any_snake_and_stores_no_result(data_dir):
    async with opened(lambda: AnalysisScreen(MATCH, 1)) as ada:
        await ada.see("Going down at tick 7")
        await ada.press("left", "enter")
        await ada.see("Play from tick 6")
        await ada.press("right", "enter")
        await until(lambda: isinstance(ada.app.screen, RoomScreen) and ada.app.screen._room.board)
        board = ada.app.screen._room.board
        assert [board.grid.xy(snake.head) for snake in board.snakes] == [(33, 9), (36, 0)]
        assert board.tick == 6
        await ada.see("Playing on from a replay does not count")
        await ada.press("escape")
        await ada.see("tick 6")
        # Its server files any result before it stops.
        await until(lambda: ada.app.screen._attempt.is_finished)
    with closing(sqlite3.connect(data_dir / "scores.db")) as database:
        assert database.execute("SELECT count(*) FROM matches").fetchone() == (0,)


async def test_an_app_without_a_coach_offers_no_analysis():
    async with opened(lambda: ReplayScreen(Replay(MATCH))) as ada:
        ada.app.has_coach = False
        await ada.press("p", "a")
        await ada.see("P play")
        assert "analyse" not in ada.text and isinstance(ada.app.screen, ReplayScreen)
