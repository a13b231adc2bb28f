"""Changing the match, the queue, emotes and quick match, from the keyboard."""

import pytest
from msgspec.structs import replace

from tailchase_client.storage.preferences import load_preferences
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import Phase
from tests.relay import Relay
from tests.screens import in_lobby, in_room, preferring
from tests.wire import until

ENDLESS = GameSettings(rules="race", wrap=True, max_ticks=10**6)
# It is drawn five times over, and so finishes by itself.
SHORT = {"settings": GameSettings(max_ticks=1), "speed": 60}
NO_HURRY = {"start_timer": 600}


async def change(seat, label, *keys):
    """Move to the form's field with this label, and press the keys there."""
    await seat.see(label)
    row = [field.label for field in seat.app.screen.fields()].index(label)
    await seat.press("home", *["down"] * row, *keys)


async def test_the_owner_changes_the_match_and_the_others_see_it(net):
    server = await net.serve(timing=NO_HURRY)
    async with in_room(server.port, people=2, **SHORT) as ada:
        bob = await net.client("bob")
        await bob.join(code := ada.room.code)
        await bob.phase("finished")
        await bob.send(m.Ready())
        await ada.see("bob wants a rematch · rated only if you accept")
        await ada.see("M change")
        await ada.press("m")
        await bob.phase("finished", wait_ms=None)
        for label in ("Rules", "Map", "Bots"):
            await change(ada, label, "right")
        await ada.press("enter")
        await ada.see("Race 38x18 · speed 60 · pillars map")
        await bob.send(m.Ready())
        await ada.press("enter")
        await bob.until(lambda: bob.board.settings.rules == "race")
        assert bob.board.settings.walls == MAPS["pillars"].walls(38, 18)
        assert [seat.name for seat in bob.state.seats] == ["ada", "bob", "easy"]
        assert ada.room.code == code


@pytest.mark.parametrize("came", ["before", "after", "back"])
async def test_a_guest_sees_the_next_match_whenever_they_came(net, came):
    server = await net.serve(timing=NO_HURRY)
    bob = await net.client("bob")
    code = await bob.create(bots=("greedy",), **SHORT)
    await bob.phase("finished")
    changed = m.Configure(replace(bob.joined.options, settings=GameSettings(width=100, height=99)))
    if came == "after":
        changed = m.Configure(replace(bob.joined.options, settings=GameSettings(width=20)))
        await bob.send(changed)
        await bob.next(m.Configured)
    async with Relay(server.port) as relay, in_room(relay.port, code=code, seats=0) as ada:
        if came == "back":
            relay.cut()
        if came != "after":
            await bob.send(changed)
            await ada.see("needs a terminal of at least 102x56")
        await ada.see(f"Survival {changed.options.settings.size}")
        assert "Next match" in ada.text
        assert "M change" not in ada.text


@pytest.mark.parametrize(
    "options",
    [
        {"settings": GameSettings(width=13, height=9, start_length=4, walls=(0, 1)), "seed": 7},
        {"settings": GameSettings("battlesnake-wrapped", 12, 12, wrap=True), "rounds": 4},
        {"bots": ("greedy", "easy"), "substitute": "classic", "speed": 9, "winner_stays": True},
        {"settings": GameSettings(food=7, wrap=True, walls=MAPS["fort"].walls(38, 18))},
    ],
)
async def test_an_untouched_form_changes_nothing(net, options):
    server = await net.serve()
    async with in_room(server.port, people=2, private=True, **options) as ada:
        bob = await net.client("bob")
        await bob.join(ada.room.code, seats=0)
        await ada.press("m")
        await ada.see("Change the match")
        await ada.press("enter")
        assert (await bob.next(m.Configured)).options == bob.joined.options


async def test_a_refused_change_stays_in_the_form(net):
    server = await net.serve()
    async with in_room(server.port, people=3) as ada:
        await ada.press("m")
        await change(ada, "People", "left", "left")
        await (await net.client("bob")).join(ada.room.code)
        await ada.press("enter")
        await ada.see("2 seats are taken")
        assert "Change the match" in ada.text


async def test_a_local_match_is_changed_and_starts_with_a_second_player(net):
    server = await net.serve(practice=True)
    async with in_room(server.port, bots=("greedy",), **SHORT) as ada:
        await ada.see("M change  A analyse")
        assert "Hello!" not in ada.text
        await ada.press("m")
        await change(ada, "People", "right", "enter")
        await until(lambda: ada.room.state.match == 2 and len(ada.room.own_snakes) == 2)


async def test_a_full_room_queues_you_from_the_lobby_and_the_queue_moves(net):
    bob, _ = await net.duel(("bob", "cy"), settings=ENDLESS, winner_stays=True)
    dee = await net.client("dee")
    await dee.join(bob.joined.code)
    async with in_lobby(net.server.port) as ada:
        await ada.see("4 people online")
        await ada.see("2/2, 1 in queue")
        await ada.press("end", "enter")
        await ada.see("You are number 2 in the queue · Up next: dee")
        await ada.see("T leave queue")
        await ada.press("t")
        await ada.see("T join queue")
        await ada.press("t")
        await ada.see("You are number 2")
        await dee.send(m.Queue(False))
        await ada.see("You are up next")


async def test_the_form_opens_a_room_in_which_the_winner_stays(net):
    server = await net.serve()
    async with in_lobby(server.port) as ada:
        await ada.see("1 person online")
        await ada.press("c")
        await change(ada, "Winner stays on", "right", "enter")
        await ada.see("winner stays on")
        assert server.lobby.rooms[0].options.winner_stays


@pytest.mark.parametrize("size", [(80, 24), (100, 25), (120, 40)])
async def test_emotes_leave_the_result_in_view_and_can_be_muted(net, size):
    server = await net.serve(timing=NO_HURRY)
    async with in_room(server.port, size=size, people=2, **SHORT) as ada:
        bob = await net.client("[/]bob")
        await bob.join(ada.room.code)
        await ada.see("The match is drawn")
        await ada.see("5 Good game!")
        await bob.send(m.Emote("again"))
        await ada.see("[/]bob: One more?")
        await ada.press("0")
        await ada.see("0 unmute")
        assert not load_preferences().emotes
        await ada.press(*"5555")
        await ada.see("Too many emotes. · ada: Good game!")
        assert "[/]bob: One more?" not in ada.text
        assert "The match is drawn" in ada.text
        assert (await bob.next(m.Emoted), await bob.next(m.Emoted))[1].emote == "good_game"


async def test_digits_that_steer_leave_the_emotes_to_the_function_keys(net):
    server = await net.serve()
    async with in_room(server.port, store=preferring(keys="8456"), settings=ENDLESS) as ada:
        bob = await net.client("bob")
        await bob.join(ada.room.code, seats=0)
        await ada.see("F1-F6 emote")
        await ada.press("5", "1", "f3")
        assert (await bob.next(m.Emoted)).emote == "nice"


async def test_a_quick_match_plays_a_bot_until_a_person_is_accepted(net):
    server = await net.serve(timing=NO_HURRY | {"first_countdown": 600})
    async with in_lobby(server.port) as ada:
        await ada.press("q")
        await ada.see("Enter play a bot while you wait")
        await ada.press("enter")
        await ada.see("Looking for a person · leaving the bot costs nothing")
        bob = await net.client("bob")
        await bob.send(m.Quick())
        await ada.see("bob wants to play: Tab")
        await ada.press("tab")
        await ada.see("bob 3")
        assert ada.room.code == bob.joined.code
        assert "leaving the bot" not in ada.text
        await ada.press("escape")
        await ada.see("Create a room")


async def test_a_starved_match_says_so_at_the_time_and_under_its_result(net):
    server = await net.serve(store=True, timing=NO_HURRY)
    options = {"settings": replace(ENDLESS, max_ticks=120), "bots": ("greedy",), "rounds": 1}
    async with in_room(server.port, speed=60, **options) as ada:
        await until(lambda: ada.room.state.phase is Phase.PLAYING)
        (room,) = server.lobby.rooms
        bot = room.match.seats[1]
        bot.faults, bot.missed_tick = 1000, room.board.tick
        await ada.see("The server is too busy for its bots, so this match will not count.")
        await ada.see("The server was too busy for its bots, so the match does not count")
