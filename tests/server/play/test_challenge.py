"""Connected bots in rooms, and how rooms share them with the ladder."""

import asyncio

import pytest

from tailchase_server.play import bot_schedule, challenge
from tailchase_server.play.bot_schedule import BotSchedule
from tailchase_shared.protocol import dial_in as d
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tests.dial_in import SMALL, bare_bot, go_straight, secret_of
from tests.wire import ENDLESS, until


async def challenger(net, name="ada", **options):
    person = await net.client(name, secret=secret_of(name))
    await person.create(**{"settings": ENDLESS, "bots": ("robo",), "speed": 30, **options})
    return person


async def test_a_challenge_is_played_under_the_bots_own_name_and_does_not_count(net, tmp_path):
    await net.serve(store=True, data_dir=str(tmp_path))
    bot = await bare_bot(net, "Robo")
    await go_straight(bot)
    ada = await challenger(net, settings=SMALL, bots=("ROBO\u200d",), rounds=1)
    result = await ada.next(m.Result)
    assert result.note == "A match with a connected bot does not count."
    assert result.rating is None
    assert (await bot.next(d.BotEnd)).names == ("ada", "Robo")


@pytest.mark.parametrize(
    "options",
    [{"bots": ("nobody",)}, {"bots": ("robo",) * 5}, {"people": 2, "substitute": "robo"}],
)
async def test_impossible_challenges_are_refused(net, options):
    await bare_bot(net)
    error = await (await net.client()).refused(m.Create(RoomOptions(**options)))
    assert error.code == "settings"


async def test_a_challenge_to_a_bot_that_has_just_left_says_so(net):
    (await bare_bot(net)).cut()
    await until(lambda: not net.server.lobby.bots.connections)
    error = await (await net.client()).refused(m.Create(RoomOptions(bots=("robo",))))
    assert error.message == "robo is no longer connected."


async def test_a_room_goes_on_without_its_bot_and_has_it_back_for_the_next_round(net):
    bot = await bare_bot(net)
    await go_straight(bot)
    ada = await challenger(net, bots=("robo", "robo"))
    await ada.ticks(2)
    bot.cut()
    assert "robo has lost its connection" in (await ada.next(m.Notice)).message
    await ada.ticks(2)
    # A room whose bot has gone must not stop others from being weighed against the limits.
    await (await net.client("bob")).create(bots=("greedy",))

    bot = await bare_bot(net)
    await go_straight(bot)
    watcher = await net.client("cy")
    await watcher.create(0, people=0, settings=SMALL, bots=("robo", "robo"), speed=1000)
    await watcher.phase("finished")
    bot.cut()
    await until(lambda: any("is not connected" in str(one) for one in watcher.heard))
    bot = await bare_bot(net)
    await bot.next(d.BotStart)


async def test_a_challenge_waits_for_the_ladders_game_and_then_comes_first(net):
    client = await bare_bot(net)
    bot = net.server.lobby.bots.find("robo")
    with bot.reserve():
        ada = await challenger(net)
        assert "finishing another game" in (await ada.next(m.Notice)).message
        await until(lambda: ada.state.seats[1].busy)
        assert bot.challenged
        assert not any(isinstance(one, d.BotStart) for one in client.heard)
    assert not bot.available
    assert not (await client.next(d.BotStart)).ranked
    await until(lambda: not ada.state.seats[1].busy)


async def test_a_challenge_does_not_wait_for_ever(net, monkeypatch):
    monkeypatch.setattr(challenge, "WAIT_SECONDS", 0.01)
    await bare_bot(net)
    bot = net.server.lobby.bots.find("robo")
    with bot.reserve():
        ada = await challenger(net)
        await ada.ticks(2)
        assert any("still in another game" in str(one) for one in ada.heard)
    assert bot.available


async def test_a_round_that_never_ends_lets_go_of_its_bot(net, monkeypatch):
    monkeypatch.setattr(challenge, "ROUND_SECONDS", 0.2)
    monkeypatch.setattr(bot_schedule, "BETWEEN_ROUNDS_SECONDS", 0)
    client = await bare_bot(net)
    await go_straight(client)
    ada = await challenger(net)
    assert (await client.next(d.BotEnd)).result is d.BotResult.NONE
    await until(lambda: net.server.lobby.bots.find("robo").available)
    await ada.ticks(2)


async def test_a_bot_takes_only_so_many_seats_at_once(net):
    bot = await bare_bot(net)
    await challenger(net, bots=("robo",) * d.MAX_CHALLENGES)
    for _ in range(d.MAX_CHALLENGES):
        await bot.next(d.BotStart)
    bob = await challenger(net, "bob")
    assert "too many other games" in (await bob.next(m.Notice)).message


async def test_the_ladder_stays_away_between_rounds(monkeypatch):
    monkeypatch.setattr(bot_schedule, "BETWEEN_ROUNDS_SECONDS", 0.01)
    free = asyncio.Event()
    schedule = BotSchedule(free.set, on_ladder=True)
    schedule.leave(schedule.join())
    assert not schedule.available
    turn = schedule.join()
    assert turn.is_set()
    await asyncio.sleep(0.02)
    assert not schedule.available and not free.is_set()
    schedule.leave(turn)
    await free.wait()
    assert schedule.available


@pytest.mark.parametrize("on_ladder", [True, False])
async def test_challenges_without_end_leave_the_ladder_a_turn(monkeypatch, on_ladder):
    monkeypatch.setattr(bot_schedule, "CHALLENGES_SECONDS", 0)
    monkeypatch.setattr(bot_schedule, "LADDER_SECONDS", 0.01)
    schedule = BotSchedule(lambda: None, on_ladder=on_ladder)
    first, second = schedule.join(), schedule.join()
    assert first.is_set() and second.is_set() != on_ladder
    if on_ladder:
        schedule.leave(first)
        with schedule.reserve():
            assert not schedule.wanted
        with schedule.reserve():
            await until(lambda: schedule.wanted)
            assert not second.is_set()
        assert second.is_set()
