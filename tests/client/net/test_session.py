"""A session with a server, without a screen."""

import asyncio
import socket

import pytest

from tailchase_client.net import connection
from tailchase_client.net.connection import Status
from tailchase_shared.formats.replay import ReplayError
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.net.handshake import Login, UnreachableError, connect
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.address import Address
from tailchase_shared.protocol.rooms import Phase, RoomOptions
from tests.relay import Relay
from tests.screens import connector
from tests.wire import ENDLESS, until


def visit(port):
    return connector().session(Address("127.0.0.1", port))


async def test_a_visit_can_be_ended_twice_at_once(net):
    server = await net.serve()
    async with Relay(server.port, delay=0.01) as relay, visit(relay.port) as session:
        await session.enter([m.Create(RoomOptions(ENDLESS))])
        await asyncio.gather(session.close(), session.close())
        await until(lambda: not server.lobby.rooms)


async def test_a_seat_left_while_reconnecting_is_freed_once_the_server_is_back(net):
    server = await net.serve(timing={"seat_held": 600})
    async with Relay(server.port) as relay, visit(relay.port) as session:
        await session.enter([m.Create(RoomOptions(people=2))])
        relay.cut()
        await until(lambda: session.connection.status is Status.RECONNECTING)
        session.leave()
        session.browse()
        await until(lambda: session.rooms == m.Rooms((), 0, online=1))
        assert session.room is None


async def test_a_spectator_pings_less_often_than_a_player_until_ticks_stop(net, monkeypatch):
    monkeypatch.setattr(connection, "PING_SECONDS", 0.2)
    monkeypatch.setattr(connection, "MISSED_PINGS", 1000)
    # Those that are sent to detect silence would count too.
    monkeypatch.setattr(connection, "_QUIET_SECONDS", 1000)
    server = await net.serve()
    async with visit(server.port) as ada, visit(server.port) as bob:
        room = await ada.enter([m.Create(RoomOptions(ENDLESS, speed=60))])
        await bob.enter([m.Join(room.code, seats=0)])
        await until(lambda: room.state.phase is Phase.PLAYING)

        async def spectators_pings():
            played, watched = [], []
            ada.connection.latency.add, bob.connection.latency.add = played.append, watched.append
            await until(lambda: len(played) >= 10)
            return len(watched)

        assert 1 <= await spectators_pings() <= 4
        room.send(m.Pause(paused=True))
        await until(lambda: bob.room.state.paused)
        assert await spectators_pings() >= 4


async def test_a_room_that_answers_after_the_player_gave_up_is_left(net):
    server = await net.serve()
    bob = await net.client("bob")
    code = await bob.create(people=3)
    async with visit(server.port) as session:
        entering = asyncio.create_task(session.enter([m.Join(code)]))
        await asyncio.sleep(0)
        entering.cancel()
        await asyncio.wait([entering])
        await session.ask(m.Browse(), m.Rooms)
        assert session.room is None
        await until(lambda: len(server.lobby.rooms[0].members) == 1)


async def test_one_rooms_match_is_not_offered_as_a_replay_in_the_next(net):
    server = await net.serve()
    brief = RoomOptions(GameSettings(width=6, height=6), speed=60)
    async with visit(server.port) as session:
        room = await session.enter([m.Create(brief)])
        await until(lambda: room.state.phase is Phase.FINISHED)
        assert session.recorder.last_match().last
        session.leave()
        await session.enter([m.Create(RoomOptions(people=2))])
        with pytest.raises(ReplayError, match="not seen a match end"):
            session.recorder.last_match()


@pytest.mark.parametrize("scheme", ["http", "socks5h"])
async def test_a_proxy_in_the_way_is_named(monkeypatch, scheme):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ws_proxy", f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "localhost")
        with pytest.raises(UnreachableError, match=r"no_proxy=school\.invalid"):
            await connect(Login(Address("school.invalid", 8765), "ada"))
