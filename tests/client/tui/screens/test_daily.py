"""The daily run's card, and the run."""

from contextlib import asynccontextmanager

import pytest

from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.daily.run import play_run, replay_of
from tailchase_client.storage.daily_progress import best_file
from tailchase_client.storage.replay_library import all_replays
from tailchase_client.tui.screens import page
from tailchase_client.tui.screens.daily import card
from tailchase_client.tui.screens.daily.card import DailyScreen
from tailchase_client.tui.screens.daily.run import DailyRunScreen
from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_server.room import phases
from tailchase_shared.formats.replay import open_replay
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol import rooms
from tailchase_shared.protocol.address import Address
from tests.daily import DAY, NOON, hurry, set_clock, slow_moves, steer
from tests.relay import Relay
from tests.screens import REPLAYS, connector, in_lobby, opened
from tests.stores import query
from tests.wire import until

PAR = course_of(DAY).par


@pytest.fixture(autouse=True)
def at_noon(monkeypatch):
    set_clock(monkeypatch, NOON)
    monkeypatch.setattr(card, "_ASKING_DELAY_SECONDS", 0.01)


@asynccontextmanager
async def at_card(net, size=(80, 24), delay=0, **timing):
    server = await net.serve(practice=True, timing=timing)
    async with (
        Relay(server.port, delay) as relay,
        connector().session(Address("127.0.0.1", relay.port)) as session,
        opened(lambda: DailyScreen(session), size, session=session) as seat,
    ):
        await seat.see("Par")
        yield seat


async def test_two_runs_from_a_lobby_are_kept_shared_and_ranked(net, data_dir, monkeypatch):
    hurry(monkeypatch)
    # The server shares this process, and would wait for every frame.
    monkeypatch.setattr(page, "FRAME_SECONDS", 0.2)
    steer(monkeypatch, slow_moves(), PAR)
    server = await net.serve(store=True)
    async with in_lobby(server.port) as seat:
        await seat.see("Daily run")
        await seat.press("d")
        await seat.see("Nobody is ranked")
        await seat.press("enter")
        await seat.see(f"Finished  {len(PAR) + 4} ticks, 4 over par.")
        await seat.see("Your rank")
        assert seat.text.count("+4") == 20
        await seat.press("enter")
        await seat.see(f"New best  {len(PAR)} ticks, level with par. 4 ticks ahead of your best.")
        await seat.press("c", "escape")
        line = f"Tailchase daily 2026-03-14: {len(PAR)} ticks, level with par"
        await seat.see(f"1.  ada (you)  {len(PAR)}")
        await seat.see("Streak     1 day")
        await until(lambda: seat.app.parting_words.endswith(str(best_file(DAY))))
        assert seat.app.clipboard == seat.app.parting_words.splitlines()[0] == line
        await seat.press("left", "left", "enter")
        await seat.see("--date 2026-03-12")
    async with opened(lambda: ReplayScreen(open_replay(best_file(DAY)))) as seat:
        await seat.press("end")
        await seat.see(f"All 20 food in {len(PAR)} ticks.")


async def test_a_run_with_lost_ticks_keeps_the_streak(net, monkeypatch):
    hurry(monkeypatch)
    steer(monkeypatch, PAR)
    monkeypatch.setattr(page, "FRAME_SECONDS", 0.2)
    follow = ClientRoom.follow

    def lossy(room, message):
        if not (isinstance(message, m.Ticks) and message.tick in (100, 101)):
            follow(room, message)

    monkeypatch.setattr(ClientRoom, "follow", lossy)
    async with at_card(net) as seat:
        await seat.press("enter")
        await seat.see("Some ticks never arrived")
        await seat.press("escape")
        await seat.see("Today's run is done.")
        assert "Streak     1 day" in seat.text


async def test_a_pause_in_the_countdown_shows_at_once(net):
    async with at_card(net, first_countdown=60) as seat:
        await seat.press("enter")
        await seat.see("YOU")
        await seat.press("p")
        await seat.see("Paused")


async def test_a_restart_leaves_no_replay_and_a_crash_does(net):
    async with at_card(net) as seat:
        await seat.press("enter")
        await until(lambda: seat.room)
        await seat.ticks(1)
        await seat.press("enter")
        await until(lambda: seat.room.state.match == 2)
        await seat.press("up")
        await seat.see("Game over")
        await seat.press("r")
        await until(lambda: isinstance(seat.app.screen, ReplayScreen))
        await seat.press("escape", "escape")
        await seat.see("Finish it to start a streak.")
    (replay,) = map(open_replay, all_replays())
    replay.seek(replay.last)
    assert not replay.board.snakes[0].alive


async def test_far_from_the_server_the_next_food_shows_as_soon_as_one_is_eaten(net, monkeypatch):
    shown, compose = [], DailyRunScreen.compose_scene

    def watch(screen, frame):
        scene = compose(screen, frame)
        shown.append((course_of(DAY).food.index(*scene.food), screen.session.room.is_paced))
        return scene

    monkeypatch.setattr(DailyRunScreen, "compose_scene", watch)
    steer(monkeypatch, PAR)
    monkeypatch.setattr(rooms, "DAILY_SPEED", 20)
    async with at_card(net, delay=0.05, first_countdown=0.3) as seat:
        await seat.press("enter")
        await until(lambda: shown and shown[-1][0] >= 1)
        await seat.ticks(4)
    foods = [food for food, _ in shown]
    assert foods == sorted(foods)
    assert any(paced for _, paced in shown)


async def test_choosing_a_friend_and_a_day(net, tmp_path):
    file = tmp_path / "from bob.tailchase"
    file.write_bytes(replay_of(play_run("[/]bob", DAY, slow_moves())))
    async with at_card(net, size=(50, 20)) as seat:
        await seat.press("o")
        await seat.see("Race a friend")
        for typed, shown in (
            (REPLAYS / "greedy.tailchase", "daily run"),
            (f"'{file}' ", "[/]bob,"),
        ):
            seat.app.screen.query_one("Input").value = str(typed)
            await seat.press("enter")
            await seat.see(shown)
        await seat.press("right", "left")
        await seat.see("2026-03-13")
        await seat.see("A past day is practice.")
        await seat.press("t", "v")
        await seat.see("[/]bob food")


async def test_a_run_that_a_crash_sends_back_to_its_start_is_kept_and_recorded(
    net, data_dir, monkeypatch
):
    file, first = data_dir / "server.db", await net.serve(store=True)
    monkeypatch.setattr(page, "FRAME_SECONDS", 0.2)
    monkeypatch.setattr(rooms, "DAILY_SPEED", 60)
    tick = phases.tick
    steer(monkeypatch, slow_moves())
    steered = phases.tick

    def stop_short_of_the_end(room, moves):
        room.paused = room.board.tick >= 200
        return steered(room, moves)

    monkeypatch.setattr(phases, "tick", stop_short_of_the_end)
    async with in_lobby(first.port) as seat:
        await seat.see("Daily run")
        await seat.press("d")
        await seat.see("Nobody is ranked")
        await seat.press("enter")
        await until(lambda: first.lobby.rooms and first.lobby.rooms[0].paused)
        await seat.see("+4")
        await until(lambda: query(file, "SELECT state FROM saved_rooms"))
        [(checkpoint,)] = query(file, "SELECT hex(state) FROM saved_rooms")
        await net.stop(first)
        # This is what a crash leaves.
        query(file, f"UPDATE saved_rooms SET state = x'{checkpoint}', released = false")
        monkeypatch.setattr(phases, "tick", tick)
        steer(monkeypatch, PAR)
        await net.serve(store=True, port=first.port)
        await seat.see("played again")
        await seat.see("Your rank")
        await until(best_file(DAY).exists)
        replay = seat.session.recorder.last_match()
        assert (len(replay.games), replay.last) == (1, len(PAR))
