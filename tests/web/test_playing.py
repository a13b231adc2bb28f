"""Matches played in Chromium."""

import asyncio
from itertools import groupby, pairwise

import pytest
from playwright.async_api import expect

from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tests.compiling import offer_uncompiled_bot
from tests.relay import Relay
from tests.web.browser import DESKTOP, PHONE, link
from tests.wire import ENDLESS, until

ARROWS = ("ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft")
# On an upright screen the board is turned, so its up is the screen's right.
SWIPES = ((1, 0), (0, 1), (-1, 0), (0, -1))
LONG_WAIT = {"start_timer": 600}


def seat_of(watcher, name):
    return [seat.name for seat in watcher.state.seats].index(name)


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_a_match_against_a_terminal(net, browser, device):
    terminals = pytest.importorskip("tests.terminal", reason="It needs a pseudo-terminal.")
    server, host = await net.serve(timing=LONG_WAIT), await net.client("host")
    settings = GameSettings(wrap=True, start_length=12, max_ticks=100_000)
    code = await host.create(seats=0, people=2, rounds=1, speed=4, settings=settings)
    address = f"127.0.0.1:{server.port}"
    with terminals.Terminal("play", "--server", address, "--room", code, "--name", "bob") as bob:
        ada = await browser.visit(link(server, f"#{code}"), device)
        await asyncio.to_thread(bob.expect, code)
        await ada.answer("Your name", "<b>ada</b>")
        await host.phase("playing")
        await asyncio.to_thread(bob.expect, "<b>ada</b>")
        box = await ada.page.locator("canvas[width]").bounding_box()
        assert box["width"] / box["height"] == (18 / 38 if device is PHONE else 38 / 18)

        # A U-turn, and then a third turn into her own body.
        seat = seat_of(host, "<b>ada</b>")
        heading = host.board.snakes[seat].heading
        turns = [(heading + quarter) % 4 for quarter in (1, 2, 3)]
        if device is PHONE:
            await ada.swipe(*(SWIPES[turn] for turn in turns))
        else:
            for turn in turns:
                await ada.page.keyboard.press(ARROWS[turn])
        await asyncio.to_thread(bob.expect, "<b>ada</b> ran into their own body")
        await until(lambda: not host.board.snakes[seat].alive)
        # Her first turn may come before her snake has moved straight at all.
        played = heading, *(diff.moves[seat] for diff in host.diffs)
        assert [move for move, _ in groupby(played)][1:3] == turns[:2]
        await ada.sees("bob wins")
        await ada.sees("You ran into your own body.")
        assert await ada.page.evaluate("[scrollX, scrollY, visualViewport.scale]") == [0, 0, 1]

        await expect(ada.button("Rematch")).to_be_focused()
        await ada.page.keyboard.press("Enter")
        await ada.sees("Waiting for bob")
        bob.press(terminals.ENTER)
        await host.phase("playing", match=2)


async def test_one_tap_plays_the_ai_and_a_reload_keeps_the_seat(net, browser):
    server = await net.serve(timing={"first_countdown": 600})
    ada = await browser.visit(link(server))
    await ada.button("Play the AI").dblclick()
    await ada.sees("Swipe anywhere to steer.")
    await ada.press("Pause")
    await ada.sees("Paused")
    (room,) = server.lobby.rooms
    members = set(room.members)
    await ada.page.reload()
    await ada.sees("Steer to go on.")
    assert (ada.code, set(room.members)) == (room.code, members)

    await ada.page.go_back()
    await ada.sees("1 online")
    await until(lambda: not server.lobby.rooms)
    await ada.page.go_forward()
    await ada.sees("There is no room with the code")
    await ada.press("Find another game")
    await ada.sees("Play the AI")


async def test_a_slow_link_stamps_turns_and_a_dropped_one_gets_its_seat_back(net, browser):
    server, bob = await net.serve(), await net.client("bob")
    code = await bob.create(people=2, settings=ENDLESS)
    async with Relay(server.port, delay=0.02) as relay:
        ada = await browser.visit(link(relay, f"#{code}"))
        await ada.answer("Your name", "ada")
        await ada.sees("Round 1")
        await bob.ticks(4)
        seat = seat_of(bob, "ada")
        member, turn = bob.state.seats[seat].member, (bob.board.snakes[seat].heading + 1) % 4
        await ada.page.keyboard.press(ARROWS[turn])
        await bob.until(lambda: bob.board.snakes[seat].heading == turn)
        assert [bool(sent.tick) for sent in ada.sent if isinstance(sent, m.Turn)] == [True]

        relay.accepting = False
        relay.cut()
        await ada.sees("Reconnecting")
        await bob.until(lambda: bob.state.seats[seat].stand_in)
        relay.accepting = True
        await bob.until(lambda: not bob.state.seats[seat].stand_in)
        assert (len(bob.state.seats), bob.state.seats[seat].member) == (2, member)


async def test_watching_the_ai_with_its_controls_and_by_link(net, browser):
    server = await net.serve()
    ada = await browser.visit(link(server, "#/watch"), DESKTOP)
    await ada.press("Find a safe path")
    await ada.press("Pause")
    (room,) = server.lobby.rooms
    await until(lambda: room.paused)
    await ada.press("Slower")
    await ada.sees("30/s")
    await ada.page.keyboard.press("e")
    tick = room.game.board.tick
    await ada.press("Step")
    await ada.sees(f"tick {tick + 1}")
    await ada.sees("took")

    bob = await browser.visit(ada.page.url)
    await bob.sees(f"tick {tick + 1}")
    await expect(bob.page.get_by_role("dialog")).to_have_count(0)
    await expect(bob.button("Step")).to_have_count(0)


async def test_a_spectator_pings_less_often_than_once_a_second(net, browser):
    server = await net.serve()
    bob = await net.client("bob")
    code = await bob.create(settings=ENDLESS, speed=60)
    ada = await browser.visit(link(server, f"#{code}"))
    await until(lambda: len(server.lobby.rooms[0].members) == 2)

    def pings():
        return [message.id for message in ada.sent if isinstance(message, m.Ping)]

    # A ping's id is the time at which it was sent, in milliseconds.
    assert await until(lambda: any(b - a > 4500 for a, b in pairwise(pings())))


async def test_an_owner_runs_a_room_with_a_queue_and_emotes(net, browser):
    server = await net.serve(timing=LONG_WAIT)
    ada = await browser.visit(link(server, "#/create"))
    await ada.choose("People", "3")
    await ada.choose("Map", "Fort")
    await ada.choose("Rules", "Battlesnake")
    await ada.choose("Size", "7×7")
    await ada.sees("A map needs a board of at least 11x11.")
    await ada.choose("Rules", "Survival")
    await ada.switch("Winner stays on")
    await ada.press("Create the room")
    await ada.answer("Your name", "ada")
    await ada.sees("38×18 · speed 8 · walls · first to 3 · winner stays on")
    bob = await net.client("bob")
    await bob.join(ada.code)
    await bob.send(m.Emote("good_luck"))
    await ada.sees("Good luck!")
    await ada.press("Emotes")
    await ada.press("Hello!")
    await bob.until(lambda: m.Emoted(bob.state.owner, "ada", "hello") in bob.heard)

    await ada.press("Change the match")
    await ada.choose("People", "1")
    await ada.press("Use these")
    await expect(ada.page.get_by_role("alert")).to_be_visible()
    await ada.choose("People", "2")
    await ada.choose("Rounds", "First to 1")
    await ada.press("Use these")
    assert (await bob.next(m.Configured)).options.rounds == 1

    cy = await browser.visit(ada.page.url)
    await cy.press("Join the queue")
    await cy.answer("Your name", "cy")
    await cy.sees("Number 1 in the queue")
    await ada.press("Room menu")
    await ada.switch("Show emotes")
    await expect(ada.page.get_by_label("Emotes", exact=True)).to_have_count(0)
    await ada.page.get_by_role("listitem").filter(has_text="cy").get_by_text("Remove").click()
    await cy.sees("The room's owner removed you.")
    await ada.switch("Lock the room")
    await bob.until(lambda: bob.state.locked)


async def test_a_quick_match_plays_a_bot_until_someone_comes(net, browser):
    server = await net.serve(timing=LONG_WAIT | {"first_countdown": 600})
    ada = await browser.visit(link(server))
    await ada.press("Quick match")
    await ada.answer("Your name", "ada")
    await ada.press("Play a bot meanwhile")
    await ada.sees("Round 1")
    bob = await net.client("bob")
    await bob.send(m.Quick())
    await ada.sees("bob is waiting to play.")
    await ada.press("Play them")
    await bob.phase("countdown")
    await expect(ada.page).to_have_url(link(server, f"#{bob.joined.code}"))
    assert {seat.name for seat in bob.state.seats} == {"ada", "bob"}


async def test_escape_closes_the_menu_after_someone_is_removed(net, browser):
    ada = await browser.visit(link(await net.serve(), "#/create"))
    await ada.press("Create the room")
    await ada.answer("Your name", "ada")
    await ada.sees("I am ready")
    await (await net.client("bob")).send(m.Join(ada.code, seats=0))
    await ada.press("Room menu")
    await ada.press("Remove")
    await expect(ada.button("Remove")).to_have_count(0)
    await ada.page.keyboard.press("Escape")
    await expect(ada.page.get_by_role("dialog")).to_have_count(0)


async def test_a_match_that_waits_for_a_compiler_shows_its_progress(
    net, browser, tmp_path, monkeypatch
):
    hold = offer_uncompiled_bot(tmp_path, monkeypatch)
    server, host = await net.serve(), await net.client("host")
    code = await host.create(seats=0, people=1, bots=("compiled",))
    ada = await browser.visit(link(server, f"#{code}"))
    await ada.answer("Your name", "ada")
    percent = await host.until(lambda: host.state and host.state.compiled)
    bar = ada.page.get_by_role("progressbar", name="Compiled")
    await expect(bar).to_have_attribute("value", str(percent))
    hold.unlink()
    await expect(bar).to_be_hidden()


async def test_a_match_that_a_player_never_comes_back_to_is_shown_as_void(net, browser, data_dir):
    first = await net.serve(store=True)
    bob = await net.client("bob")
    code = await bob.create(settings=ENDLESS, people=2)
    ada = await browser.visit(link(first, f"#{code}"), DESKTOP)
    await ada.answer("Your name", "ada")
    await bob.ticks(1)
    await net.stop(first)
    await net.serve(store=True, port=first.port, timing={"seat_held": 1.5})
    for words in ("The match is void", "A player did not come back."):
        await expect(ada.page.get_by_text(words, exact=True)).to_be_visible()
