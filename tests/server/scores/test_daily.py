"""Daily runs in rooms, and which of them a server ranks."""

import asyncio
from datetime import timedelta

import pytest
from msgspec.structs import replace

from tailchase_server.room import phases
from tailchase_server.room.result import take_result
from tailchase_server.scores.counting import CountingRules
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.game.rules import known_rules
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import Phase, daily_options
from tests import rooms
from tests.daily import DAY, HOUR, NOON, hurry, set_clock, slow_moves, turns
from tests.stores import free_port, scores

PAR = course_of(DAY).par


@pytest.fixture(autouse=True)
def at_noon(monkeypatch):
    set_clock(monkeypatch, NOON)


def daily_room(**changes):
    options = replace(daily_options(DAY), **changes)
    room = rooms.open_room(rooms.ADA, settings=options.settings, speed=options.speed, private=True)
    return room, rooms.begin_round(room)


def verdict(room, began, moves=PAR):
    for move in moves:
        phases.tick(room, [move])
    phases.end_round(room, began + 50)
    return CountingRules().why_not_counted(take_result(room, began + 50))


@pytest.mark.parametrize(("after_midnight", "note"), [(49, ""), (51, "practice")])
def test_a_run_belongs_to_the_day_on_which_it_began(monkeypatch, after_midnight, note):
    set_clock(monkeypatch, NOON + 12 * HOUR + after_midnight)
    said = verdict(*daily_room())
    assert note in said
    assert bool(said) == bool(note)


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
    assert take_result(room, now) is None
    room.restart(rooms.ADA.id)
    phases.advance(room, now + 1)
    assert phases.round_goes_on(room)
    assert verdict(room, now + 1) == ""


def test_a_restart_is_forgotten_if_its_player_leaves():
    room, now = daily_room()
    room.join(rooms.BOB, 0, now)
    room.restart(rooms.ADA.id)
    room.leave(rooms.ADA.id, now)
    rooms.play_out(room, now)
    assert room.phase is Phase.FINISHED


async def player(net, name, port=None):
    return await net.client(name, port, secret=name.encode() * 16, rules=known_rules())


async def play(client, moves):
    """A pause in the countdown costs nothing, and gives the time to send every turn."""
    await client.send(m.Create(daily_options(DAY), stay=True))
    await client.phase("countdown")
    await client.send(m.Pause(True))
    await client.phase("playing")
    await client.send(*turns(moves), m.Pause(False))
    return await client.next(m.Result)


async def test_the_nodes_of_a_site_share_a_ranking(net, data_dir, monkeypatch):
    hurry(monkeypatch)
    ports, timing = (free_port(), free_port()), {"first_countdown": 0.5}
    await asyncio.gather(
        *(
            net.serve(store=True, port=port, public_url=f"ws://127.0.0.1:{port}", timing=timing)
            for port in ports
        )
    )
    ada, bob = await player(net, "ada", ports[0]), await player(net, "bob", ports[1])
    assert (await play(bob, PAR)).rank == 1
    result = await play(ada, slow_moves())
    assert (result.saved, result.rank, result.note) == (True, 2, "")

    await ada.send(m.Restart())
    assert "not finished" in (await ada.next(m.Result)).note
    await ada.send(m.AskRanking(str(DAY)))
    runs = [(one.name, one.score, one.you) for one in (await ada.next(m.Ranking)).runs]
    assert runs == [("bob", len(PAR), False), ("ada", len(PAR) + 4, True)]
    assert (await scores(ada)).recent == ()


async def test_restarting_and_what_is_refused(net):
    ada, old = await player(net, "ada"), await net.client("old")
    tomorrow = daily_options(DAY + timedelta(1))
    assert "not out yet" in (await ada.refused(m.Create(tomorrow))).message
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
