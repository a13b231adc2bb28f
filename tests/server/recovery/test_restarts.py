"""Rooms on real processes that stop, die and freeze."""

import asyncio
import signal
import sqlite3
from contextlib import AsyncExitStack, closing, suppress
from types import SimpleNamespace

import pytest

from tailchase_server.play.moving import MovingError
from tailchase_server.play.tokens import new_token
from tailchase_server.recovery import finder
from tailchase_server.recovery.saver import RoomSaver
from tailchase_server.room.saving import restore
from tailchase_server.store.node_lease import NodeLease
from tailchase_server.store.results import StoreError
from tailchase_server.store.room_messages import KEEP_SECONDS
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import known_rules
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tests.stores import Cluster, Node, free_port, new_postgres_database, query
from tests.wire import ENDLESS, until

CURRENT = {"rules": known_rules()}
# Snakes that go straight on never meet, and one that turns back on itself loses the round.
OPEN_FIELD = GameSettings(wrap=True, width=100, height=100, start_length=8, max_ticks=1_000_000)
DUEL = RoomOptions(OPEN_FIELD, people=3, rounds=2, speed=30)


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, data_dir):
    if request.param == "sqlite":
        yield data_dir / "server.db"
    else:
        with new_postgres_database() as url:
            yield url


@pytest.fixture
async def start(data_dir):
    async with AsyncExitStack() as stack:

        async def server(location, *, public=True):
            flags = ("--database", location) if isinstance(location, str) else ()
            node = Node("--data-dir", data_dir, *flags, public=public)
            return await stack.enter_async_context(node)

        yield server


def login(name):
    return {"secret": name.encode() * 8, **CURRENT}


async def duel(net, server):
    ada, bob = [await net.client(name, server.port, **login(name)) for name in ("ada", "bob")]
    await ada.send(m.Create(DUEL, stay=True))
    await bob.join((await ada.next(m.Joined)).code)
    await ada.send(m.Start())
    await asyncio.gather(ada.steer(), bob.steer())
    return ada, bob


async def lose_round(client):
    await client.phase("playing")
    round_, seat = client.state.round, [one.member for one in client.state.seats]
    heading = client.board.snakes[seat.index(client.joined.member)].heading
    aside = Direction.UP if heading in (Direction.LEFT, Direction.RIGHT) else Direction.LEFT
    await client.send(*map(m.Turn, (aside, heading.opposite, aside.opposite)))
    await client.until(lambda: client.state.round > round_ or client.state.phase == "finished")


async def is_saved(location, client):
    """Wait until the round that the client is in has its checkpoint."""

    def rounds():
        rows = query(location, f"SELECT state FROM saved_rooms WHERE code = '{client.joined.code}'")
        return [match.round for (state,) in rows if (match := restore(state).room.match)]

    await until(lambda: rounds() == [client.state.round])


async def back(net, server, *clients):
    """New connections that have resumed their places."""
    returned = [await net.come_back(one, server.port, **CURRENT) for one in clients]
    for old, new in zip(clients, returned, strict=True):
        assert (await new.next(m.Joined)).code == old.joined.code
    return returned


async def first_board(client):
    return (await client.next(m.BoardState)).snapshot


def standing(client):
    return [(seat.name, seat.wins, seat.tally) for seat in client.state.seats]


def stored(location):
    return query(location, "SELECT name, rated_matches FROM players ORDER BY rating DESC")


async def test_a_match_goes_on_from_its_tick_after_sigterm_and_its_round_after_a_crash(
    net, location, start
):
    server = await start(location, public=False)
    ada, bob = await duel(net, server)
    watcher = await net.client("cy", server.port)
    await watcher.join(ada.joined.code, seats=0)
    await lose_round(bob)
    await ada.ticks(5)
    await server.stop()
    await asyncio.gather(*(one.sent_away() for one in (ada, bob, watcher)))
    for (kept,) in query(location, "SELECT state FROM saved_rooms"):
        assert ada.joined.token.partition(".")[2].encode() not in kept
    last = ada.board.snapshot()

    await server.start_again()
    watcher = await net.come_back(watcher, server.port)
    assert (await watcher.next(m.Left)).code == "seat_gone"
    await watcher.join(ada.joined.code, seats=0)
    (ada,) = await back(net, server, ada)
    await ada.phase("preparing", hold="Waiting up to 30 s for bob to come back.")
    (bob,) = await back(net, server, bob)
    await watcher.ticks(5)
    assert await first_board(bob) == last
    assert "goes on from where it stopped" in (await bob.next(m.Notice)).message
    assert "countdown" in [one.phase for one in ada.heard if isinstance(one, m.RoomState)]

    await lose_round(ada)
    await is_saved(location, ada)
    await ada.ticks(5)
    await server.kill()
    await server.start_again()
    (ada,) = await back(net, server, ada)
    # Bob has started his client afresh, and so has only his name and his secret.
    bob = await net.client("bob", server.port, **login("bob"))
    assert ada.joined.code in (await bob.next(m.Notice)).message
    # Every terminal client asks in these two steps.
    await bob.join(ada.joined.code, seats=0)
    await bob.join(ada.joined.code)
    assert "played again" in (await bob.next(m.Notice)).message
    await bob.phase("playing", round=3)
    assert ((await first_board(bob)).tick, standing(bob)) == (0, [("ada", 1, 0), ("bob", 1, 0)])

    await lose_round(bob)
    told = await ada.next(m.Result)
    await server.kill()
    await server.start_again()
    (ada,) = await back(net, server, ada)
    assert await ada.next(m.Result) == told
    assert (ada.state.phase, standing(ada)) == ("finished", [("ada", 2, 1), ("bob", 1, 0)])
    assert stored(location) == [("ada", 1), ("bob", 1)]


async def test_a_frozen_node_wakes_without_the_room_that_another_took(net, location, start):
    frozen, other = await asyncio.gather(start(location), start(location))
    ada, bob = await duel(net, frozen)
    watcher, loner = [await net.client(name, frozen.port, **CURRENT) for name in ("cy", "di")]
    await watcher.join(ada.joined.code, seats=0)
    await lose_round(bob)
    await is_saved(location, bob)
    await loner.send(m.Create(RoomOptions(OPEN_FIELD, speed=30), stay=True))
    await loner.ticks(1)
    assert (await net.come_back(ada, other.port, **CURRENT)).heard == [m.Redirect(frozen.url)]

    probe = await net.client("eve", other.port, **CURRENT)
    await probe.until(lambda: m.Nodes((other.url, frozen.url)) in probe.heard)
    frozen.process.send_signal(signal.SIGSTOP)
    await probe.until(lambda: probe.heard[-1] == m.Nodes((other.url,)))
    ada, bob = await back(net, other, ada, bob)
    await ada.phase("playing", round=2)
    seen = len(watcher.diffs)
    frozen.process.send_signal(signal.SIGCONT)
    await watcher.sent_away()
    # The freeze may have fallen in the middle of one.
    assert len(watcher.diffs) <= seen + 1
    assert (await net.come_back(watcher, frozen.port, **CURRENT)).heard == [m.Redirect(other.url)]
    await loner.until(lambda: any(getattr(one, "hold", None) for one in loner.heard))
    await loner.ticks(3)
    await loner.send(m.Join(ada.joined.code))
    assert await loner.next(m.Redirect) == m.Redirect(other.url)

    await lose_round(bob)
    assert (await ada.next(m.Result)).rating_change > 0
    assert stored(location) == [("ada", 1), ("bob", 1)]


async def test_in_an_outage_a_room_runs_only_with_all_its_players_and_is_saved_on_disk(net, start):
    with Cluster() as cluster:
        node = await start(cluster.url)
        ada, bob = await duel(net, node)
        await asyncio.to_thread(cluster.stop, "immediate")
        await ada.ticks(7 * DUEL.speed)
        bob.cut()
        await ada.phase("preparing", hold="Waiting for bob to come back.")
        (bob,) = await back(net, node, bob)
        await ada.phase("playing")
        await node.stop()
        await ada.sent_away()
        await asyncio.to_thread(cluster.start)
        await node.start_again()
        (returned,) = await back(net, node, ada)
        assert await first_board(returned) == ada.board.snapshot()


async def test_rooms_that_are_damaged_newer_or_expired_are_skipped(net, data_dir, caplog):
    file, first = data_dir / "server.db", await net.serve(store=True)
    owners = [await net.client(name) for name in ("damaged", "newer", "expired", "whole")]
    codes = [await owner.create(people=2, private=True) for owner in owners]
    await net.stop(first)
    changes = ("state = x'00'", "format = 2", f"kept_at = kept_at - {KEEP_SECONDS}")
    for code, change in zip(codes, changes, strict=False):
        query(file, f"UPDATE saved_rooms SET {change} WHERE code = '{code}'")

    second = await net.serve(store=True)
    for owner in owners[:3] * 2:
        returned = await net.come_back(owner)
        assert (await returned.next(m.Left)).code == "seat_gone"
        assert (await returned.refused(m.Join(owner.joined.code))).code == "no_room"
    await (await net.client("guest")).join(codes[3])
    assert [room.code for room in second.lobby.rooms] == codes[3:]
    damaged, newer = [one.message for one in caplog.records if one.levelname == "WARNING"]
    assert f"{codes[0]} is skipped. It is damaged" in damaged
    assert f"{codes[1]} is skipped. It is from a newer release" in newer


async def test_a_saved_room_is_not_said_to_be_gone_while_the_database_is_down(
    net, data_dir, monkeypatch
):
    monkeypatch.setattr(finder, "_PATIENCE_SECONDS", 0.5)
    first = await net.serve(store=True)
    code = await (await net.client()).create(people=2)
    await net.stop(first)
    await net.serve(store=True)
    guest = await net.client("guest")
    with closing(sqlite3.connect(data_dir / "server.db")) as db:
        db.execute("BEGIN EXCLUSIVE")
        refusal = await guest.refused(m.Join(code))
        assert (refusal.code, "cannot reach its database" in refusal.message) == ("shutdown", True)
        assert (await guest.refused(m.Join("BBBBB"))).code == "no_room"
    monkeypatch.setattr(finder, "_PATIENCE_SECONDS", 30)
    await guest.join(code)


async def test_a_node_without_its_lease_does_not_say_that_a_room_is_gone(net, monkeypatch):
    port = free_port()
    await net.serve(store=True, port=port, public_url=f"ws://127.0.0.1:{port}")
    guest = await net.client("guest", port)
    code = "BBBBB" + (await (await net.client("ada", port)).create(people=2))[5:]
    with monkeypatch.context() as lapsed:
        lapsed.setattr(NodeLease, "held_since", lambda *_: False)
        assert "cannot reach its database" in (await guest.refused(m.Join(code))).message
    assert (await guest.refused(m.Join(code))).code == "no_room"


async def test_a_match_is_void_if_a_player_never_comes_back(net, data_dir):
    first = await net.serve(store=True)
    ada, _ = await duel(net, first)
    await ada.phase("playing")
    await net.stop(first)
    (ada,) = await back(net, await net.serve(store=True, timing={"seat_held": 1.5}), ada)
    told = await ada.next(m.Result)
    assert (told.saved, "void" in told.note) == (False, True)
    assert stored(data_dir / "server.db") == []


async def test_a_crash_in_the_first_round_gives_no_win_over_a_missing_player(net, data_dir):
    # Such a crash leaves the room as it was before the first countdown ended.
    first = await net.serve(store=True, timing={"first_countdown": 600})
    ada, bob = [await net.client(name, **login(name)) for name in ("ada", "bob")]
    await bob.join(await ada.create(people=2))
    await ada.phase("countdown")
    await net.stop(first)
    (ada,) = await back(net, await net.serve(store=True, timing={"seat_held": 1.5}), ada)
    await ada.phase("finished")
    assert (ada.state.void, ada.state.champion, ada.state.seats[0].tally) == (True, None, 0)


async def test_those_who_play_on_hear_at_once_that_their_match_is_void(net, data_dir):
    first = await net.serve(store=True)
    ada, bob, cy = [await net.client(name, **login(name)) for name in ("ada", "bob", "cy")]
    await ada.send(m.Create(DUEL))
    code = (await ada.next(m.Joined)).code
    await asyncio.gather(bob.join(code), cy.join(code))
    await ada.phase("playing")
    await net.stop(first)
    ada, _ = await back(net, await net.serve(store=True), ada, bob)
    await ada.until(lambda: ada.state and ada.state.seats)
    await ada.send(m.Kick(next(seat.member for seat in ada.state.seats if seat.name == "cy")))
    await ada.phase("playing", void=True)
    assert sum(isinstance(one, m.Notice) and "void" in one.message for one in ada.heard) == 1


async def test_a_room_that_never_stops_changing_is_saved_all_the_same(net, data_dir):
    server = await net.serve(store=True)
    code = await (await net.client()).create(people=2)
    driver = server.lobby.driver(server.lobby.find(code))

    async def keep_changing():
        while True:
            driver.changed()
            await asyncio.sleep(0)

    net.stack.callback((changing := asyncio.create_task(keep_changing())).cancel)
    await until(lambda: query(data_dir / "server.db", "SELECT code FROM saved_rooms"))
    assert not changing.done()


async def test_a_server_leaves_the_rooms_of_another_machine_with_its_address(
    net, data_dir, monkeypatch
):
    first = await net.serve(store=True)
    code = await (await net.client()).create(people=2)
    await net.stop(first)
    # This is how the row reads while its server runs.
    query(data_dir / "server.db", "UPDATE saved_rooms SET released = false")
    monkeypatch.setattr("socket.gethostname", lambda: "another-machine")
    await net.serve(store=True, port=first.port)
    assert (await (await net.client()).refused(m.Join(code))).code == "no_room"


async def test_a_search_that_fails_is_tried_again_unless_the_outage_is_long(monkeypatch):
    async def ask(*_):
        raise StoreError("The database is down.")

    async def is_told_to_retry(at):
        monkeypatch.setattr(finder, "time", SimpleNamespace(monotonic=lambda: at))
        with suppress(MovingError):
            await rooms.by_token(new_token("a" * 32), None)
            return False
        return True

    monkeypatch.setattr(finder, "_PATIENCE_SECONDS", 0.01)
    saver = RoomSaver(SimpleNamespace(ask=ask), None, "run")
    saver.listening_at("here")
    rooms = finder.RoomFinder(saver, SimpleNamespace(reserved_codes=(), space=1), None)
    assert [await is_told_to_retry(at) for at in (0, 20, 40, 1000)] == [True, True, False, True]


async def test_a_room_that_closes_before_it_was_ever_saved_leaves_nothing_to_save(net):
    async def ask(*_):
        return frozenset()

    lobby, saver = (await net.serve()).lobby, RoomSaver(SimpleNamespace(ask=ask), None, "run")
    saver.listening_at("here")
    await saver.attach(lobby)
    ada = await net.client()
    room = lobby.find(await ada.create(settings=OPEN_FIELD))
    await ada.phase("playing")
    assert saver.knows(room.id)
    await ada.send(m.Leave())
    await ada.next(m.Left)
    assert not saver.knows(room.id)


async def test_two_seats_come_back_by_the_code_and_play_on_without_the_hosts_bot(net, tmp_path):
    (bot := tmp_path / "mine.py").write_text("def move(board):\n    return board.you.heading\n")
    first = await net.serve(store=True, bot=(f"mine={bot}",))
    ada = await net.client(**login("ada"))
    code = await ada.create(2, settings=OPEN_FIELD, people=2, bots=("mine",), private=True)
    await ada.send(m.Lock(True))
    await ada.ticks(1)
    await net.stop(first)
    await net.serve(store=True)
    ada = await net.client(**login("ada"))
    await ada.join(code, seats=0)
    await ada.join(code, seats=2)
    await ada.ticks(2)
    assert [seat.name for seat in ada.state.seats] == ["ada", "ada 2", "mine"]
    notices = [one.message for one in ada.heard if isinstance(one, m.Notice)]
    assert "mine is not connected, so its snake goes straight on." in notices


@pytest.mark.parametrize("knows_it", [True, False])
async def test_without_a_lease_a_room_halts_only_for_a_leaver_who_still_has_a_token(
    net, data_dir, monkeypatch, knows_it
):
    port = free_port()
    url, timing = f"ws://127.0.0.1:{port}", {"seat_held": 0.01}
    await net.serve(store=True, port=port, public_url=url, timing=timing)
    ada, bob, cy = [await net.client(name) for name in ("ada", "bob", "cy")]
    code = await ada.create(settings=ENDLESS, people=3, speed=30)
    await asyncio.gather(bob.join(code), cy.join(code))
    await ada.ticks(1)
    await cy.socket.close(1000 if knows_it else 4000)
    await ada.until(lambda: ada.state.seats[1].left or ada.state.seats[2].left)
    # Its heartbeats go on, so it is only this node that doubts.
    monkeypatch.setattr(NodeLease, "held_since", lambda lease, then: False)
    if knows_it:
        await ada.ticks(30)
        await bob.send(m.Leave())
        assert (await ada.next(m.Result)).saved
    else:
        await ada.until(lambda: "site" in (ada.state.hold or ""))
        monkeypatch.undo()
        await ada.phase("playing", hold=None)
