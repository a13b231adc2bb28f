"""The ladder's screens and challenges, against a real ladder."""

import asyncio
import re

import pytest

from tailchase_client.cli import start
from tailchase_client.cli.flags import CommonFlags
from tailchase_client.net import connection
from tailchase_client.net import ladder as asking
from tailchase_client.storage import replay_library
from tailchase_client.tui.screens.ladder import projector
from tailchase_server.bots.safety import safe_move
from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats.replay import open_replay
from tailchase_shared.protocol import dial_in
from tailchase_shared.protocol.ladder import GAMES_PER_PAGE, Order, OrderResult
from tests.ladder import KEY, ask, serve, student
from tests.ladder_viewers import retired, two_nodes
from tests.screens import in_lobby
from tests.wire import until

HOSTILE = "[/]$x{0}[b"


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr("tailchase_server.ladder.pairing.MIN_PAIR_SECONDS", 0.01)
    monkeypatch.setattr(asking, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr(connection, "REOPEN_SECONDS", 0.1)
    monkeypatch.setattr(projector, "RESULT_SECONDS", 0.5)


async def choose(seat, name):
    await seat.see(name)
    rows = seat.app.screen.query_one("Choices")
    rows.highlighted = rows.get_option_index(name)


async def test_standings_lead_to_a_bots_games_versions_and_replays(net):
    server = await serve(net, ladder_max_ticks=3)
    async with in_lobby(server.port) as ada:
        await ada.click("Bot ladder")
        await ada.see("▪ greedy")
        _, row = await retired(net, HOSTILE, GAMES_PER_PAGE + 1)
        figures = f"{row.rating} ±{row.margin} {row.games} 0 {row.wins}-{row.draws}-{row.losses}"
        await until(lambda: f"○ {HOSTILE} {figures}" in re.sub(" +", " ", ada.text))
        await choose(ada, HOSTILE)
        await ada.press("c")
        await ada.see("is not connected.")
        await ada.press("enter")
        await ada.see("Against")
        await ada.press("end", "enter")
        await until(lambda: ada.app.screen.query_one("Choices").option_count == row.games)
        await ada.press("f")
        await ada.see("Kept as")
        (kept,) = replay_library.all_replays()
        assert set(open_replay(kept).game.info.distinct_names) == {HOSTILE, "greedy"}
        await ada.press("right")
        await ada.see("name for it: v1")

        await ask(net, Order(KEY, "rename", HOSTILE, "polite"), OrderResult)
        await ada.press("left", "enter")
        await ada.see("tick 3")
        assert "polite" in ada.text and HOSTILE not in ada.text
        await ada.press("escape", "r")
        await ada.see("polite · season 1")

        await ask(net, Order(KEY, "season"), OrderResult)
        await ada.press("escape")
        await ada.see("Season 2 · 0 games")
        await ada.press("left")
        await ada.see("Season 1, ended")
        assert "polite" in ada.text
        await ada.press("right")
        await ada.see("Season 2")
        await ada.press("escape")
        await until(lambda: not ada.session.has_live_standings)


async def test_a_forfeit_is_told_as_what_it_was(net):
    server = await serve(net, ladder_size="40x12")
    await (await student(net, "bob", lambda board, seat: None)).games(1)
    async with in_lobby(server.port) as ada:
        await ada.press("l")
        await choose(ada, "bob")
        await ada.press("enter")
        await ada.see("· bob failed 10 moves in a row.")
        await ada.press("enter")
        await ada.see("greedy wins  bob failed 10 moves in a row.")


async def test_the_projector_plays_games_turns_pages_and_outlasts_a_restart(net, monkeypatch):
    monkeypatch.setattr(projector, "PAGE_SECONDS", 0.5)
    server = await serve(net)
    async with in_lobby(server.port) as ada:
        await ada.press("l")
        await ada.see("greedy")
        await ada.press("p")
        await ada.see("No game has been played yet.")
        await retired(net, "bob", 2)
        await ada.see("▪ built in")
        await until(lambda: re.search(" wins | Draw ", ada.text))
        await ada.pilot.resize_terminal(40, 5)
        await ada.see("A larger window")
        await until(lambda: "bob" in ada.text and "greedy" not in ada.text)
        await until(lambda: "greedy" in ada.text and "bob" not in ada.text)
        await ada.pilot.resize_terminal(80, 24)
        await ada.see("Length:")
        await ask(net, Order(KEY, "remove", "bob"), OrderResult)
        await until(lambda: "bob" not in ada.text)

        await net.stop(server)
        await ada.see("Reconnecting…")
        server = await serve(net, port=server.port)
        await student(net, "cy")
        await ada.see("● cy")
        await until(lambda: re.search("Length:.*cy ", ada.text))

        await net.stop(server)
        await serve(net, port=server.port, password="new")
        await ada.see("password")


async def test_the_standings_outlast_a_restart_but_not_a_new_password(net):
    server = await serve(net)
    async with in_lobby(server.port) as ada:
        await ada.press("l")
        await ada.see("greedy")
        await net.stop(server)
        await ada.see("Reconnecting…")
        server = await serve(net, port=server.port)
        await student(net, "cy")
        await ada.see("● cy")
        await net.stop(server)
        await serve(net, port=server.port, password="new")
        await until(lambda: "password" in (ada.app.error or ""))


async def test_the_command_says_how_to_give_a_password(net):
    server = await net.serve(password="sesame")
    with pytest.raises(TailchaseError, match="Give it with --password"):
        await start.ladder(CommonFlags(server=f"127.0.0.1:{server.port}"), projector=False)


async def test_on_a_site_the_standings_follow_the_ladder_from_node_to_node(net):
    first, second = await two_nodes(net)
    async with in_lobby(second.port) as ada:
        await ada.press("l")
        await student(net, "bob", port=first.port)
        await ada.see("● bob")
        assert ada.session.connection.login.address.port == first.port
        await net.stop(first)
        await ada.see("○ bob")
        await student(net, "cy", port=second.port)
        await ada.see("● cy")


async def test_a_challenge_starts_from_the_ladders_game(net):
    server = await serve(net, ladder_size="13x12")
    async with in_lobby(server.port) as ada:
        await ada.press("b")
        await ada.see("No bot is connected just now.")
        bot = await student(net, HOSTILE)
        await ada.see(HOSTILE)
        await ada.press("escape")
        await ada.click("Challenge a bot (1 connected)")
        await ada.see("Version")
        await ada.press("enter")
        await ada.see("13x12")
        await bot.hold()
        await ada.press("enter")
        await ada.see("is finishing another game first.")
        ada.app.screen.say("")
        await ada.see(f"Waiting for {HOSTILE} to finish another game…")
        bot.choose = safe_move
        await bot.send(dial_in.BotMove(bot.got(dial_in.BotStart)[-1].game, bot.board.tick))
        await ada.ticks(1)
        assert ada.room.options.bots == (HOSTILE,) and ada.room.board.settings.size == "13x12"
        assert any(not game.ranked for game in bot.got(dial_in.BotStart))


async def test_a_server_without_a_ladder_offers_none_and_still_takes_challenges(net):
    server = await net.serve(store=True)
    await student(net, "bob")
    async with in_lobby(server.port) as ada:
        await ada.see("(1 connected)")
        await ada.press("l")
        assert "ladder" not in ada.text
        await ada.press("b")
        await ada.see("bob")
        await ada.press("enter")
        await ada.see("38x18")
        await ada.press("enter")
        await until(lambda: ada.room and ada.room.options.bots == ("bob",))


async def test_quick_and_abandoned_requests_each_get_their_own_answer(net):
    server = await serve(net)
    await retired(net, "bob", 1)
    async with in_lobby(server.port) as ada:
        ladder = asking.Ladder(ada.session)
        abandoned = asyncio.create_task(ladder.history("greedy", 1))
        await asyncio.sleep(0)
        abandoned.cancel()
        # More than the server's burst.
        names = ["bob", "greedy"] * 6
        answers = await asyncio.gather(*(ladder.history(name, 1) for name in names))
        assert [answer.name for answer in answers] == names
        with pytest.raises(TailchaseError, match="no season 9"):
            await ladder.standings(9)
