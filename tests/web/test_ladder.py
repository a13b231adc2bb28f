"""The ladder's screens and challenges, in Chromium against a real ladder."""

from urllib.parse import quote

import pytest
from playwright.async_api import expect

from tailchase_shared.protocol import dial_in
from tailchase_shared.protocol.ladder import AskHistory, History, Order, OrderResult
from tests.ladder import KEY, ask, serve, student
from tests.ladder_viewers import retired, two_nodes
from tests.web.browser import DESKTOP, PHONE, link
from tests.web.tools import violations
from tests.wire import until

pytestmark = pytest.mark.usefixtures("data_dir")

HOSTILE = "<b>#a/%@2&amp;"


async def test_a_phone_goes_from_standings_to_a_replay_and_a_challenge(net, browser):
    server, found = await serve(net, ladder_size="13x12"), []
    ada = await browser.visit(link(server), PHONE)

    async def check(words):
        await ada.sees(words)
        found.extend(await violations(ada.page))
        assert await ada.page.evaluate("document.documentElement.scrollWidth") == 390

    await ada.press("Bot ladder")
    await ada.sees("No bot has entered")
    bot, row = await retired(net, HOSTILE, 2)
    await check(f"{row.rating} ±{row.margin}")
    await ada.press(HOSTILE)
    await check("against greedy")

    game = (await ask(net, AskHistory(HOSTILE), History)).games[0]
    await ada.press(f"Watch game {game.id}")
    await check("Draw" if game.winner is None else f"{game.players[game.winner].name} wins")
    await ada.page.keyboard.press("ArrowLeft")
    await ada.sees(f"tick {game.ticks - 1}")
    await ada.page.get_by_role("slider").fill("1")
    await expect(ada.page.get_by_text("tick 1", exact=True)).to_be_visible()
    await ada.page.get_by_role("link", name="Back").click()

    await bot.send(dial_in.EnterBot("v2"))
    await ada.sees("Versions")
    await ada.page.goto(link(server, "#/challenge"))
    await check("version v2")
    await ada.press(f"Play {HOSTILE}")
    await check("The players")
    await bot.send(dial_in.WithdrawBot())
    await ada.sees("is not connected just now.")
    await bot.send(dial_in.EnterBot("v2"))
    await expect(ada.page.get_by_text("is not connected")).to_have_count(0)
    await ada.press("Play")
    await ada.answer("Your name", "ada")
    (start,) = await until(lambda: [one for one in bot.got(dial_in.BotStart) if not one.ranked][:1])
    assert (start.names, start.snapshot.settings.size) == (("ada", HOSTILE), "13x12")

    await ask(net, Order(KEY, "season"), OrderResult)
    await ada.page.goto(link(server, "#/ladder"))
    await ada.press("Season 1")
    await ada.sees("Season 1, ended")
    await ask(net, Order(KEY, "rename", HOSTILE, "polite"), OrderResult)
    await ada.page.goto(link(server, f"#/bot/{quote(HOSTILE, safe='')}@1"))
    await expect(ada.page.get_by_role("heading", name="polite")).to_be_visible()
    await ada.page.goto(link(server, "#/game/999999"))
    await ada.sees("Try again")
    assert found == []


async def test_a_forfeit_is_told_as_what_it_was(net, browser):
    server = await serve(net, ladder_size="40x12")
    await (await student(net, "bob", lambda board, seat: None)).games(1)
    ada = await browser.visit(link(server, "#/bot/greedy"))
    await ada.sees("bob failed 10 moves in a row")
    await ada.page.get_by_role("link", name="Watch game").first.click()
    await expect(ada.page.get_by_text("bob failed 10 moves in a row.")).to_be_visible()


async def test_the_projector_needs_no_input_and_outlasts_a_long_outage(net, browser):
    server = await serve(net)
    hall = await browser.visit(link(server, "#/projector"), DESKTOP)
    players = hall.page.get_by_role("list", name="Players")
    await hall.sees("No game has been played yet.")
    await student(net, "bob")
    await expect(players).to_contain_text("bob")
    await hall.sees("Built in")
    assert await violations(hall.page) == []
    await ask(net, Order(KEY, "remove", "bob"), OrderResult)
    await expect(hall.page.get_by_text("bob")).to_have_count(0)

    await net.stop(server)
    await hall.sees("Reconnecting…")
    # Longer than a player's page keeps trying.
    await hall.page.evaluate(
        "() => { const now = performance.now.bind(performance);"
        " performance.now = () => now() + 3_600_000 }"
    )
    for _ in range(2):
        await hall.page.wait_for_event("websocket")
    await serve(net, port=server.port)
    await student(net, "cy")
    await expect(hall.page.get_by_role("cell", name="connected cy")).to_be_visible()
    await expect(players).to_contain_text("cy")


async def test_on_a_site_the_standings_follow_the_ladder_from_node_to_node(net, browser):
    first, second = await two_nodes(net)
    ada = await browser.visit(link(second, "#/ladder"))
    await student(net, "bob", port=first.port)
    await expect(ada.page.get_by_role("cell", name="connected bob")).to_be_visible()
    await net.stop(first)
    await expect(ada.page.get_by_role("cell", name="away bob")).to_be_visible()
    await student(net, "cy", port=second.port)
    await expect(ada.page.get_by_role("cell", name="connected cy")).to_be_visible()


async def test_a_link_to_a_ladder_that_is_not_there_says_so(net, browser):
    ada = await browser.visit(link(await net.serve(), "#/bot/%E0%A4%A"))
    await ada.sees("This server runs no ladder.")
