"""A whole ladder, over real sockets and a real database."""

import asyncio

import pytest

from tailchase_server.bots.catalog import RATINGS
from tailchase_server.ladder import game, pairing, viewers
from tailchase_shared.formats.replay import Replay
from tailchase_shared.game.diff import Cause, Ending
from tailchase_shared.protocol import dial_in
from tailchase_shared.protocol import ladder as m
from tailchase_shared.protocol.messages import Error, Feature, Notice, Reason, Welcome
from tests.dial_in import secret_of
from tests.ladder import KEY, SILENT, ask, row_when, rows, serve, student
from tests.wire import metric, until

pytestmark = pytest.mark.usefixtures("data_dir", "patient_ladder")


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(pairing, "MIN_PAIR_SECONDS", 0.05)
    monkeypatch.setattr(viewers, "GAP_SECONDS", 0.05)
    # On a machine that stalls, any bot can seem slow.
    monkeypatch.setattr(pairing, "SLACK_SECONDS", 60)


def played_out(data):
    replay = Replay(data)
    replay.seek(replay.last)
    return replay


async def order(net, action, *names):
    result = await ask(net, m.Order(KEY, action, *names), m.OrderResult)
    assert result.done, result.message


async def stop_playing(net, bot, name):
    """Its row, once its last game has counted."""
    await bot.send(dial_in.WithdrawBot())
    await row_when(net, name, lambda row: not row.connected)
    await until(lambda: len(bot.got(dial_in.BotStart)) == len(bot.got(dial_in.BotEnd)))
    return (await rows(net))[name]


async def test_bots_play_pairs_on_one_seed_with_seats_swapped_and_every_game_can_be_replayed(net):
    await serve(net)
    ada, bob = await student(net, "ada"), await student(net, "bob")
    assert Feature.LADDER in ada.got(Welcome)[0].features
    await until(lambda: any("bob" in end.names for end in ada.got(dial_in.BotEnd)))
    await stop_playing(net, bob, "bob")
    row = await stop_playing(net, ada, "ada")
    first, second = ada.got(dial_in.BotStart)[:2]
    assert first.snapshot == second.snapshot and {first.seat, second.seat} == {0, 1}
    assert set(ada.got(dial_in.BotEnd)[0].names) == {"ada", "greedy"}
    counts = [ada.results.count(result) for result in ("won", "drawn", "lost")]
    assert [row.wins, row.draws, row.losses] == counts and row.games == sum(counts)
    assert ada.got(Notice)[0].message.startswith("Rating: ")
    mark = (await rows(net))["greedy"]
    assert (mark.mark, mark.rating, mark.margin) == (True, RATINGS["greedy"], 0)

    history = await ask(net, m.AskHistory("ada"), m.History)
    assert len(history.games) == min(row.games, m.GAMES_PER_PAGE)
    for asked in (history.games[0].id, None):
        answer = await ask(net, m.AskReplay(asked), m.GameReplay)
        replay = played_out(answer.replay)
        assert (replay.board.tick, replay.board.outcome.winner) == (
            answer.game.ticks,
            answer.game.winner,
        )
        assert replay.game.info.distinct_names == [one.name for one in answer.game.players]
        assert replay.game.info.seed is None


async def test_dropping_out_loses_that_one_game_and_being_away_costs_nothing(net):
    await serve(net)
    ada = await student(net, "ada")
    await ada.games(2)
    await ada.hold()
    before = (await rows(net))["ada"]
    ada.cut()
    after = await row_when(net, "ada", lambda row: row.games > before.games)
    assert (after.games, after.losses) == (before.games + 1, before.losses + 1)
    last = (await ask(net, m.AskHistory("ada"), m.History)).games[0]
    assert last.ending == game.DROPPED_OUT and last.players[last.winner].name == "greedy"
    replay = played_out((await ask(net, m.AskReplay(last.id), m.GameReplay)).replay)
    assert replay.board.snakes[1 - last.winner].death.cause is Cause.LEFT
    await (await student(net, "bob")).games(4)
    assert (await rows(net))["ada"] == after and not after.connected


async def test_a_restart_costs_nobody_a_game_and_keeps_the_standings_and_the_rules(net, caplog):
    server = await serve(net)
    ada = await student(net, "ada")
    await ada.games(4)
    await ada.send(dial_in.EnterBot("v2"))
    await until(lambda: ada.got(dial_in.BotStart)[-1].version == "v2")
    await ada.games(2)
    await ada.hold()
    before = await rows(net)
    await net.stop(server)
    await serve(net, ladder_size="14x14")
    ada = await student(net, "ada", lambda board, seat: SILENT, version="v2")
    assert await rows(net) == before and before["ada"].version == 2
    versions = (await ask(net, m.AskHistory("ada"), m.History)).versions
    assert [one.label for one in versions] == ["v2", "v1"]
    assert (versions[0].rating, versions[0].margin) == (before["ada"].rating, before["ada"].margin)
    await until(lambda: ada.board)
    assert ada.board.settings.size == "12x12"
    assert "Season 1 keeps the game that it began with (survival 12x12" in caplog.text
    await order(net, "season")
    await until(lambda: ada.board.settings.size == "14x14")
    assert (await ask(net, m.AskStandings(1), m.Standings)).rules.startswith("survival 12x12")


async def test_a_bot_that_stalls_holds_up_nobody_else(net):
    await serve(net)
    stuck = await student(net, "stuck")
    await stuck.hold()
    ada = await student(net, "ada")
    await ada.games(6)
    assert not any("stuck" in end.names for end in ada.got(dial_in.BotEnd))


async def test_a_bot_that_declines_loses_nothing_and_is_offered_the_same_game_again(net):
    await serve(net)
    ada, bob = await student(net, "ada"), await student(net, "bob")
    await until(lambda: any("bob" in end.names for end in ada.got(dial_in.BotEnd)))
    bob.ready = False
    await row_when(net, "bob", lambda row: not row.connected)
    await until(lambda: len(bob.got(dial_in.BotStart)) == len(bob.got(dial_in.BotEnd)))
    before, declined = (await rows(net))["bob"], len(bob.got(dial_in.BotEnd))
    for count in range(1, 3):
        await bob.send(dial_in.EnterBot("v1"))
        await until(lambda goal=declined + count: len(bob.got(dial_in.BotEnd)) == goal)
    assert len({end.names for end in bob.got(dial_in.BotEnd)[-3:]}) == 1
    assert len({start.snapshot for start in bob.got(dial_in.BotStart)[-3:]}) == 1
    assert (await rows(net))["bob"] == before


async def test_leaving_after_a_pairs_first_game_does_not_avoid_the_second(net):
    await serve(net)
    ada = await student(net, "ada", lambda board, seat: SILENT)
    await ada.hold()
    ada.cut()
    await row_when(net, "ada", lambda row: row.losses)
    back = await student(net, "ada")
    await back.games(1)
    first, second = ada.got(dial_in.BotStart)[-1], back.got(dial_in.BotStart)[0]
    assert (second.snapshot, second.seat) == (first.snapshot, 1 - first.seat)


async def test_a_renamed_bot_that_connects_under_both_names_never_plays_itself(net):
    await serve(net)
    ada = await student(net, "ada")
    await order(net, "rename", "ada", "twin")
    twin = await student(net, "twin", secret=secret_of("ada"))
    assert twin.got(dial_in.BotEntered)
    await ada.games(10)
    assert all("greedy" in end.names for end in ada.got(dial_in.BotEnd))
    assert not twin.got(dial_in.BotStart)


async def test_a_bot_that_keeps_failing_forfeits(net, monkeypatch):
    monkeypatch.setattr(game, "MAX_FAILURES_IN_A_ROW", 2)
    await serve(net)
    before = metric("ladder_games_total", fate="forfeited")
    broken = await student(net, "broken", lambda board, seat: None)
    await broken.games(2)
    row = await stop_playing(net, broken, "broken")
    assert (row.losses, row.failed_moves) == (row.games, 2 * row.games)
    assert metric("ladder_games_total", fate="forfeited") == before + row.games


async def test_the_tick_limit_ends_games_under_rules_that_have_none(net):
    await serve(net, ladder_rules="battlesnake", ladder_size="", ladder_max_ticks=3)
    await (await student(net, "ada")).games(2)
    standings = await ask(net, m.AskStandings(), m.Standings)
    assert standings.rules == "battlesnake 11x11, 5000 ms a move"
    for stored in (await ask(net, m.AskHistory("ada"), m.History)).games[:2]:
        board = played_out((await ask(net, m.AskReplay(stored.id), m.GameReplay)).replay).board
        first, second = (snake.length for snake in board.snakes)
        assert (board.tick, board.outcome.ending) == (3, Ending.TIME)
        assert stored.winner == (None if first == second else int(second > first))


async def test_a_viewer_is_sent_the_standings_as_they_change_until_it_says_stop(net):
    await serve(net)
    viewer = await net.client()
    await viewer.send(m.AskReplay(), m.WatchStandings())
    assert (await viewer.next(m.GameReplay)).problem == "No game has been played yet."
    assert [row.name for row in (await viewer.next(m.Standings)).rows] == ["greedy"]
    ada = await student(net, "ada")
    while (await viewer.next(m.Standings)).games < 2:
        pass
    await viewer.send(m.WatchStandings(watching=False))
    await viewer.settle()
    heard = len(viewer.heard)
    await ada.games(6)
    assert len(viewer.heard) == heard


async def test_the_hosts_orders_reach_the_bots_that_are_playing(net):
    await serve(net)
    ada, bob = await student(net, "ada"), await student(net, "bob")
    await asyncio.gather(ada.games(2), bob.games(2))
    await order(net, "rename", "ada", "Lovelace")
    await order(net, "remove", "bob")
    assert set(await rows(net)) == {"greedy", "Lovelace"}
    await until(lambda: bob.got(Error))
    assert bob.got(Error)[0].code == Reason.KICKED
    await ada.games(2)
    assert ada.got(dial_in.BotEntered)[-1].name == "Lovelace"
    await ada.hold()
    old = (await rows(net))["Lovelace"]
    await order(net, "season")
    assert (await rows(net))["Lovelace"].games == 0
    kept = (await rows(net, season=1))["Lovelace"]
    assert (kept.games, kept.rating) == (old.games, old.rating)
    missing = await ask(net, m.AskStandings(7), m.Standings)
    assert missing.problem == "There is no season 7. The present one is 2."
    await order(net, "close")
    assert (await student(net, "cy")).got(Error)[0].code == Reason.NOT_ALLOWED
    await order(net, "open")
    await ada.resume()
    await ada.games(2)
    assert any("counts for nobody" in notice.message for notice in ada.got(Notice))


async def test_renaming_and_closing_entry_disturb_no_game_and_a_release_sends_its_bot_away(net):
    await serve(net)
    ada = await student(net, "ada")
    await order(net, "rename", "ada", "Lovelace")
    await order(net, "close")
    await ada.games(2)
    assert len(ada.results) == len(ada.got(dial_in.BotEnd))
    standings = await ask(net, m.AskStandings(), m.Standings)
    assert not standings.open and "Lovelace" in [row.name for row in standings.rows]

    await ada.hold()
    await order(net, "release", "Lovelace")
    assert (await until(lambda: ada.got(Error)))[0].code == Reason.KICKED
    await (await student(net, "Lovelace")).games(1)
    games = (await ask(net, m.AskHistory("Lovelace"), m.History)).games
    assert len(games) >= 3 and game.DROPPED_OUT not in {one.ending for one in games}


async def test_a_challenge_waits_for_one_game_and_does_not_count(net):
    await serve(net)
    ada = await student(net, "ada")
    await ada.games(1)
    person = await net.client("person")
    await person.create(bots=("ada",), speed=60, rounds=1)
    await person.phase("finished")
    starts = {start.game: start.ranked for start in ada.got(dial_in.BotStart)}
    assert not all(starts.values())
    row = await stop_playing(net, ada, "ada")
    unranked = sum(not start.ranked for start in ada.got(dial_in.BotStart))
    assert row.games == len(ada.results) - unranked
