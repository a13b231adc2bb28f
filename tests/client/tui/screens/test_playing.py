"""The room screen, against a real server."""

import asyncio
import gc

import pytest
from msgspec.structs import replace
from textual import events

from tailchase_client.storage import replay_library
from tailchase_client.tui.screens import room as room_screen
from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_shared.formats.replay import open_replay
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tests.compiling import offer_uncompiled_bot
from tests.relay import Relay
from tests.screens import in_room, preferring
from tests.wire import until

UP, RIGHT, DOWN, LEFT = Direction
OPEN = GameSettings(wrap=True, start_length=2)
SMALL = GameSettings(width=11, height=11)


def turns(diffs, seat=0):
    """The moves, with each run of one direction written once."""
    moves = [diff.moves[seat] for diff in diffs if not diff.deaths]
    return [move for before, move in zip([None, *moves], moves, strict=False) if move != before]


async def spectator(net, seat):
    watcher = await net.client("watcher")
    await watcher.join(seat.room.code, seats=0)
    await watcher.ticks(1)
    return watcher


@pytest.mark.parametrize(
    ("layout", "keys"),
    [
        ("wasd", ["up", "left", "down", "right"]),
        ("wasd", ["w", "A", "s", "d"]),
        ("wasd", ["k", "h", "j", "l"]),
        ("zqsd", ["z", "q", "s", "d"]),
    ],
)
async def test_each_set_of_keys_steers(net, layout, keys):
    server = await net.serve()
    async with in_room(server.port, store=preferring(keys=layout), settings=OPEN, speed=60) as ada:
        watcher = await spectator(net, ada)
        for key, way in zip(keys, (UP, LEFT, DOWN, RIGHT), strict=True):
            await ada.press(key)
            await until(lambda way=way: watcher.board.snakes[0].heading == way)
    assert turns(watcher.diffs) == [RIGHT, UP, LEFT, DOWN, RIGHT]


async def test_a_reversal_and_other_keys_change_nothing(net):
    server = await net.serve()
    async with in_room(server.port, settings=OPEN, speed=30) as ada:
        watcher, screen = await spectator(net, ada), ada.app.screen
        await ada.press("left", "b", "tab", "ctrl+p", "pagedown", "enter", "r", "f")
        await ada.ticks(3)
        assert (ada.app.screen, ada.app.focused, screen.scroll_offset) == (screen, None, (0, 0))
    assert turns(watcher.diffs) == [RIGHT]


async def test_a_held_or_mashed_key_trips_no_limit(net):
    server = await net.serve()
    async with in_room(server.port, settings=OPEN, speed=30) as ada:
        watcher = await spectator(net, ada)
        ada.type(*["up"] * 300, "left")
        await until(lambda: turns(watcher.diffs) == [RIGHT, UP, LEFT])
        ada.type(*["up", "left"] * 200)
        await ada.ticks(10)
        assert ada.room.ended is None
        assert ada.session.connection.status.name == "CONNECTED"


async def test_two_at_one_keyboard_are_pointed_at_and_steer_apart(net):
    server = await net.serve(timing={"first_countdown": 1.0})
    async with in_room(server.port, seats=2, settings=OPEN, people=2, speed=30) as both:
        await both.see("ARROWS")
        await both.see("WASD")
        await both.press("up", "s")
        await until(lambda: [snake.heading for snake in both.room.board.snakes] == [UP, DOWN])
    # Neither of them is "you" in the replay.
    assert open_replay(*replay_library.all_replays()).game.info.own_seat is None


async def test_through_a_slow_jittery_relay_no_turn_is_lost_or_reordered(net):
    server = await net.serve()
    async with (
        Relay(server.port, delay=0.05, jitter=0.04) as relay,
        in_room(relay.port, settings=OPEN, speed=20) as ada,
    ):
        watcher, pressed = await spectator(net, ada), [RIGHT]
        await ada.ticks(1)
        for pair in [(UP, LEFT), (DOWN, LEFT), (UP, RIGHT), (DOWN, RIGHT)] * 2:
            ada.type(*(way.word for way in pair))
            pressed += pair
            # After a stall, two pairs could fall in one tick, which is more than a queue holds.
            await until(lambda pressed=pressed: len(turns(watcher.diffs)) >= len(pressed))
        assert turns(watcher.diffs) == pressed
        assert ada.session.connection.round_trip >= 0.1
        await ada.see("ping ")


async def test_the_head_turns_before_the_server_has_answered(net):
    server = await net.serve()
    async with Relay(server.port) as relay, in_room(relay.port, settings=OPEN, speed=20) as ada:
        await ada.ticks(1)
        await ada.see("►►")
        relay.go_silent()
        await ada.press("up")
        await ada.see("▲▲")
        assert ada.room.board.snakes[0].heading == RIGHT
        relay.cut()


async def test_far_from_the_server_the_snake_is_drawn_ahead_of_the_confirmed_board(net):
    def drawn_column():
        rows = [line.partition("╎")[2] for line in ada.text.splitlines()]
        return max(row.find("►►") for row in rows) // 2

    server = await net.serve()
    async with (
        Relay(server.port, delay=0.15) as relay,
        in_room(relay.port, settings=OPEN, speed=20) as ada,
    ):
        await ada.ticks(1)
        board = ada.room.board
        await until(lambda: drawn_column() - board.grid.xy(board.snakes[0].head)[0] >= 5)


@pytest.mark.parametrize("people", [1, 2], ids=["playing", "waiting"])
async def test_a_silent_link_shows_before_the_client_gives_it_up(net, people):
    server = await net.serve()
    async with (
        Relay(server.port) as relay,
        in_room(relay.port, settings=OPEN, people=people) as ada,
    ):
        relay.go_silent()
        await ada.see("The server has gone silent")
        relay.cut()
        await until(lambda: "silent" not in ada.text and "Reconnecting" not in ada.text)


async def test_a_lost_match_gives_its_cause_and_is_recorded_kept_and_replayed(net):
    server = await net.serve()
    options = {"settings": SMALL, "bots": ("classic",), "speed": 60, "rounds": 2, "seed": 1}
    async with in_room(server.port, **options) as ada:
        await ada.see("classic wins the match 2-0  You hit the wall.")
        assert "><" in "".join(ada.text.splitlines()[6:-6])
        (path,) = replay_library.all_replays()
        replay = open_replay(path)
        replay.seek(replay.last)
        assert (len(replay.games), replay.cut_short) == (2, False)
        assert replay.board.snapshot() == ada.room.board.snapshot()
        await ada.press("r")
        assert isinstance(ada.app.screen, ReplayScreen)
        await ada.press("escape", "f")
        await ada.see("Kept as")
        await ada.press("enter")
        await until(lambda: ada.room.state.match == 2 and len(replay_library.all_replays()) == 2)
        await ada.ticks(1)
        assert ada.room.state.seats[0].colour == 0
    assert sorted(map(replay_library.is_kept, replay_library.all_replays())) == [False, True]


async def test_every_tick_of_a_recording_equals_the_live_board(net, tmp_path):
    server, file = await net.serve(), tmp_path / "watched.tailchase"
    options = {"settings": GameSettings(width=11, height=11, max_ticks=40), "people": 0}
    first = await net.client()
    code = await first.create(seats=0, bots=("classic", "greedy"), speed=60, **options)
    await first.send(m.Pause(True))
    await first.phase("playing", paused=True)
    live = [first.board.snapshot()]
    async with in_room(server.port, seats=0, code=code, record_to=file, explain=True) as ada:
        await ada.see("took")
        while first.board.outcome is None:
            await first.send(m.Step())
            await first.ticks(1)
            live.append(first.board.snapshot())
        await until(lambda: ada.room.board.outcome)
    replay = open_replay(file)
    assert replay.last == len(live) - 1
    for position, snapshot in enumerate(live[:-1]):
        replay.seek(position)
        assert replay.board.snapshot() == snapshot
        thoughts = replay.explanations()
        assert [thought.seat for thought in thoughts] == [0, 1]
        for thought in thoughts:
            after = live[position + 1].snakes[thought.seat]
            assert after.death or thought.path[0] == after.body[0]


async def test_pausing_and_help_both_stop_a_game_played_alone(net):
    server = await net.serve()
    async with in_room(server.port, settings=OPEN, speed=30) as ada:
        await ada.ticks(1)
        await ada.press("p")
        await ada.see("Paused")
        await ada.press("space")
        await ada.ticks(2)
        await ada.press("question_mark")
        await ada.see("Watching and replays")
        await ada.press("escape")
        await ada.see("Paused")


async def test_a_window_that_shrinks_says_what_it_needs_and_recovers(net):
    server = await net.serve()
    async with in_room(server.port, settings=OPEN, speed=30) as ada:
        await ada.ticks(1)
        await ada.pilot.resize_terminal(60, 16)
        await ada.see("╭" + "╌" * 38 + "╮")
        await ada.pilot.resize_terminal(30, 10)
        await ada.see("40x15")
        await until(lambda: ada.room.state.paused)
        await ada.pilot.resize_terminal(1, 1)
        await ada.pilot.resize_terminal(80, 24)
        await ada.see("╭" + "╌" * 76 + "╮")
        assert sum("╎" in line for line in ada.text.splitlines()) == 18


async def test_memory_and_widgets_stay_flat_over_200_matches(net):
    server = await net.serve(timing={"between_ai_matches": 0})
    brief = GameSettings(width=11, height=11, max_ticks=2)
    options = {"settings": brief, "people": 0, "bots": ("easy", "easy"), "speed": 1000}

    async def census(match):
        await until(lambda: ada.room.state.match >= match)
        gc.collect()
        return len(ada.app.screen.walk_children()), len(gc.get_objects())

    async with in_room(server.port, seats=0, **options) as ada:
        widgets, objects = await census(60)
        widgets_later, objects_later = await census(ada.room.state.match + 200)
    assert widgets_later == widgets
    # A leak of one board a match would be tens of objects a match.
    assert objects_later - objects < 1500


async def test_a_pause_comes_with_lost_focus_and_ends_with_a_turn(net):
    server = await net.serve()
    async with in_room(server.port, settings=OPEN, speed=30) as ada:
        await ada.ticks(1)
        ada.app.post_message(events.AppBlur())
        await ada.see("Steer to go on.")
        board, snake = ada.room.board, ada.room.board.snakes[0]
        column, _ = board.grid.xy(snake.head)
        await ada.press("up")
        await ada.ticks(1)
        assert (snake.heading, board.grid.xy(snake.head)[0]) == (UP, column)


async def test_a_letter_that_steers_has_its_other_job_only_in_a_pause(net):
    server = await net.serve(practice=True)
    options = {"settings": replace(OPEN, rules="race"), "bots": ("greedy",), "speed": 30}
    async with in_room(server.port, store=preferring(keys="esdf"), **options) as ada:
        await ada.ticks(1)
        await ada.see("ESDF steer")
        assert "explain AI" not in ada.text
        await ada.press("p")
        await ada.see("E explain AI")
        await ada.press("e")
        await ada.see("does not count for scores")
        assert ada.room.state.paused


async def test_a_board_too_small_for_a_digit_still_counts_down(net):
    server = await net.serve(timing={"first_countdown": 30})
    async with in_room(server.port, settings=GameSettings(width=8, height=8)) as ada:
        await ada.see("Starting in ")


async def test_a_match_that_begins_while_the_player_is_in_another_window_waits(net):
    server = await net.serve()
    async with in_room(server.port, settings=OPEN, people=2, speed=30) as ada:
        ada.app.post_message(events.AppBlur())
        await until(lambda: not ada.app.app_focus)
        ada.room.send(m.Start())
        await ada.see("Steer to go on.")


async def test_a_turn_just_after_the_match_is_not_taken_for_a_command(net, monkeypatch):
    monkeypatch.setattr(room_screen, "_LATE_TURN_SECONDS", 600)
    server = await net.serve()
    async with in_room(server.port, store=preferring(keys="wars"), settings=SMALL, speed=60) as ada:
        await ada.see("R recap")
        await ada.press("r")
        assert not isinstance(ada.app.screen, ReplayScreen)
        monkeypatch.setattr(room_screen, "_LATE_TURN_SECONDS", 0)
        await ada.press("r")
        assert isinstance(ada.app.screen, ReplayScreen)


async def test_a_large_window_gets_large_cells_with_the_hints_beside_them(net):
    server = await net.serve()
    async with in_room(server.port, size=(160, 60), settings=OPEN) as ada:
        await ada.see("╭" + "╌" * 152 + "╮")
        await until(lambda: "╰" in ada.text.partition("steer")[0].splitlines()[-6])


async def test_eight_snakes_keep_their_names_and_round_wins_at_80x24(net):
    server = await net.serve(timing={"first_countdown": 600})
    bots = ("classic", "greedy", "easy") * 2 + ("classic",)
    async with in_room(server.port, bots=bots) as ada:
        await ada.see("YOU")
        await until(lambda: ada.text.count("○○○") == 8 and "Esc quit" in ada.text)
        header = "".join(ada.text.splitlines()[:2])
        assert all(seat.name in header for seat in ada.room.state.seats)


async def test_five_drawn_rounds_say_why_the_match_ended(net):
    server = await net.serve()
    brief = replace(OPEN, max_ticks=1)
    async with in_room(server.port, seats=2, settings=brief, people=2, speed=60, seed=1) as both:
        await both.see("The match is drawn  A match ends after 5 drawn rounds.")


async def test_a_pause_on_the_result_of_an_ai_match_says_how_to_go_on(net):
    server = await net.serve(timing={"between_ai_matches": 600})
    options = {"settings": replace(SMALL, max_ticks=2), "people": 0, "bots": ("easy", "easy")}
    async with in_room(server.port, seats=0, **options) as ada:
        await ada.see("R last 5 s")
        await ada.press("p")
        await ada.see("P go on")


async def test_leaving_in_the_first_countdown_leaves_no_replay(net):
    server = await net.serve(timing={"first_countdown": 600})
    async with in_room(server.port) as ada:
        await ada.see("YOU")
    assert replay_library.all_replays() == []


async def test_nothing_leaks_over_many_changes_of_focus(net):
    """Both kinds: the terminal's own focus, and another screen coming to the front."""
    server = await net.serve(timing={"first_countdown": 600})

    async def census(changes):
        for change in range(changes):
            ada.app.post_message(events.AppBlur())
            await until(lambda: ada.room.state.paused)
            ada.app.post_message(events.AppFocus())
            await until(lambda: ada.app.app_focus)
            if change % 5 == 0:
                await ada.press("question_mark", "escape")
            await ada.press("p")
            await until(lambda: not ada.room.state.paused)
        await ada.see("Get ready")
        gc.collect()
        held = len(asyncio.all_tasks()), len(ada.session.listeners), len(ada.app.screen_stack)
        return held, len(gc.get_objects())

    async with in_room(server.port, settings=OPEN) as ada:
        await ada.see("YOU")
        held, objects = await census(10)
        held_later, objects_later = await census(50)
    assert held_later == held
    # The lines of one closed screen would be over a thousand objects.
    assert objects_later - objects < 500


async def test_a_key_that_cannot_be_sent_does_not_turn_the_head(net):
    server = await net.serve(timing={"first_countdown": 600})
    async with Relay(server.port) as relay, in_room(relay.port, bots=("greedy",)) as ada:
        await ada.see("Round 1")
        heading = ada.room.board.snakes[ada.room.you].heading
        relay.accepting = False
        relay.cut()
        await ada.see("Reconnecting")
        await ada.press("up" if heading.word in ("left", "right") else "left")
        relay.accepting = True
        await ada.see("Round 1")
        assert ada.room.frame().snakes[ada.room.you].facing == heading


async def test_a_match_that_waits_for_a_compiler_shows_its_progress(net, tmp_path, monkeypatch):
    hold = offer_uncompiled_bot(tmp_path, monkeypatch)
    async with in_room((await net.serve()).port, bots=("compiled",)) as ada:
        percent = await until(lambda: ada.room.state.compiled)
        await ada.see(f"first use: {percent:2}% {'█' * (percent // 5)}·")
        hold.unlink()
        await until(lambda: "Compiling" not in ada.text)
