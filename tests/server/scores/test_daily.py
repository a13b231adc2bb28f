"""Daily runs in rooms, and which of them a server ranks."""

import asyncio
from datetime import timedelta

import pytest
from msgspec.structs import replace

from tailchase_server.room import phases
from tailchase_server.room.result import take_result
from tailchase_server.scores.counting import LOCAL_IDENTITY, CountingRules
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import known_rules
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import DAILY_SPEED, Phase, daily_options
from tests import rooms
from tests.daily import DAY, HOUR, NOON, hurry, set_clock, steer
from tests.stores import free_port, scores

PAR = course_of(DAY).par
HOSTED = CountingRules()


@pytest.fixture(autouse=True)
def at_noon(monkeypatch):
    set_clock(monkeypatch, NOON)


def daily_room(**changes):
    options = replace(daily_options(DAY), **changes)
    room = rooms.open_room(rooms.ADA, settings=options.settings, speed=options.speed, private=True)
    return room, rooms.begin_round(room)


def verdict(room, began, moves=PAR, rules=HOSTED):
    for move in moves:
        phases.tick(room, [move])
    phases.end_round(room, began + 50)
    return rules.why_not_counted(take_result(room))


@pytest.mark.parametrize(("after_midnight", "note"), [(-1, ""), (1, "practice")])
def test_a_run_belongs_to_the_day_of_its_first_tick(monkeypatch, after_midnight, note):
    set_clock(monkeypatch, NOON + 12 * HOUR + after_midnight + len(PAR) / DAILY_SPEED)
    said = verdict(*daily_room())
    assert note in said
    assert bool(said) == bool(note)


def test_a_pause_in_the_countdown_does_not_keep_a_day_open(monkeypatch):
    options = daily_options(DAY)
    room = rooms.open_room(rooms.ADA, settings=options.settings, private=True)
    phases.advance(room, 0)
    phases.bots_ready(room, 0)
    room.set_paused(rooms.ADA.id, True)
    assert phases.advance(room, 3)
    room.set_paused(rooms.ADA.id, False)
    set_clock(monkeypatch, NOON + 30 * HOUR)
    assert "practice" in verdict(room, 30 * HOUR)


def test_the_local_server_ranks_no_run():
    assert "offline" in verdict(*daily_room(), rules=CountingRules(identity=LOCAL_IDENTITY))


def test_a_run_with_any_help_is_not_ranked():
    assert "options" in verdict(*daily_room(speed=2))
    room, began = daily_room()
    room.set_paused(rooms.ADA.id, True)
    assert "paused" in verdict(room, began)
    room, began = daily_room()
    room.drop(rooms.ADA.id, began)
    phases.tick(room, PAR[:1])
    room.resume(rooms.ADA.id, began)
    assert "stand-in" in verdict(room, began, PAR[1:])


def test_a_restart_drops_the_run_and_its_pause():
    room, now = daily_room()
    rooms.tick(room)
    room.set_paused(rooms.ADA.id, True)
    room.restart(rooms.ADA.id)
    assert not phases.round_goes_on(room)
    phases.end_round(room, now)
    phases.bots_ready(room, now)
    assert (room.phase, room.phase_ends, room.board.tick) == (Phase.COUNTDOWN, now + 1, 0)
    assert take_result(room) is None
    room.restart(rooms.ADA.id)
    phases.advance(room, now + 1)
    assert phases.round_goes_on(room)
    assert verdict(room, now + 1) == ""


def test_a_restart_just_before_the_last_tick_is_not_lost():
    room, now = daily_room()
    room.restart(rooms.ADA.id)
    rooms.play_out(room, now)
    assert take_result(room) is not None
    assert phases.advance(room, now)
    assert room.match.number == 2


def test_a_restart_is_forgotten_if_its_player_leaves():
    room, now = daily_room()
    room.join(rooms.BOB, 0, now)
    room.restart(rooms.ADA.id)
    room.leave(rooms.ADA.id, now)
    assert phases.round_goes_on(room)
    rooms.play_out(room, now)
    assert room.phase is Phase.FINISHED


async def player(net, name, port=None):
    return await net.client(name, port, secret=name.encode() * 16, rules=known_rules())


async def test_the_nodes_of_a_site_share_a_ranking(net, data_dir, monkeypatch):
    hurry(monkeypatch)
    steer(monkeypatch, PAR, [Direction.UP] * 20)
    ports = free_port(), free_port()
    await asyncio.gather(
        *(net.serve(store=True, port=port, public_url=f"ws://127.0.0.1:{port}") for port in ports)
    )
    ada, bob = await player(net, "ada", ports[0]), await player(net, "bob", ports[1])
    await bob.send(m.Create(daily_options(DAY), stay=True))
    result = await bob.next(m.Result)
    assert (result.saved, result.rank, result.note) == (True, 1, "")
    await bob.send(m.Restart())
    assert "not finished" in (await bob.next(m.Result)).note

    await ada.send(m.AskRanking(str(DAY)))
    runs = [(one.name, one.score, one.you) for one in (await ada.next(m.Ranking)).runs]
    assert runs == [("bob", len(PAR), False)]
    assert (await scores(ada)).recent == ()


async def test_no_date_makes_a_shared_server_draw_a_course(net, monkeypatch):
    course_of.cache_clear()
    options, ada = daily_options(DAY), await player(net, "ada")
    drawn = course_of.cache_info().misses

    def dated(day):
        return replace(options, settings=replace(options.settings, day=str(day)))

    await ada.create(people=2)
    await ada.phase("waiting")
    for request in (m.Create, m.Configure):
        for day, why in (("1999-01-01", "daily --date 1999-01-01"), ("2999-01-01", "not out yet")):
            assert why in (await ada.refused(request(dated(day)))).message
    assert "--date" in (await ada.refused(m.Create(dated(DAY - timedelta(2))))).message
    assert "day's map" in (await ada.refused(m.Create(dated(DAY - timedelta(1))))).message
    set_clock(monkeypatch, NOON + 12 * HOUR)
    assert "day's map" in (await ada.refused(m.Create(dated(DAY + timedelta(1))))).message
    assert course_of.cache_info().misses == drawn


async def test_a_run_is_finished_however_many_midnights_pass(net, monkeypatch):
    hurry(monkeypatch)
    steer(monkeypatch, PAR)
    ada = await player(net, "ada")
    await ada.send(m.Create(daily_options(DAY)))
    await ada.next(m.Joined)
    set_clock(monkeypatch, NOON + 72 * HOUR)
    await ada.phase("finished")
    assert ada.board.snakes[0].score == 20


async def test_restarting_and_what_is_refused(net):
    ada, old = await player(net, "ada"), await net.client("old")
    assert "not a date" in (await ada.refused(m.AskRanking("today"))).message
    await ada.send(m.Create(daily_options(DAY)))
    await ada.ticks(1)
    await ada.send(m.Restart())
    await ada.phase("playing", match=2)

    assert (await old.refused(m.Join(ada.joined.code, 0))).code == "version"
    watcher = await player(net, "cy")
    await watcher.join(ada.joined.code, 0)
    await old.create()
    for client in (watcher, old):
        assert (await client.refused(m.Restart())).code == "not_allowed"
