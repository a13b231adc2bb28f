"""Which nodes a client tries when its own has gone."""

from types import SimpleNamespace

from tailchase_client.net import connection, failover
from tailchase_client.net.session import NODE_LOST, Session
from tailchase_server.play.moving import MovingError, SearchError
from tailchase_server.recovery.finder import RoomFinder
from tailchase_shared.net.handshake import Login, UnreachableError
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.address import parse_address
from tailchase_shared.protocol.rooms import RoomOptions
from tests.stores import free_port
from tests.wire import until


async def test_a_node_that_was_listed_earlier_is_tried_after_those_that_are(monkeypatch):
    tried = []

    async def connect(url, token):
        tried.append(url)
        raise UnreachableError("No server is listening there.")

    monkeypatch.setattr(failover, "connect", connect)
    nodes, login = failover.Failover(), SimpleNamespace(at=str)
    nodes.learn(("first", "second"))
    nodes.learn(("second", "third"))
    for _ in range(3):
        assert await nodes.find(login, None, at_once=True) is None
    assert tried == ["third", "first", "third"]


async def test_a_client_whose_room_never_comes_back_ends_in_another_nodes_lobby(
    net, data_dir, monkeypatch
):
    async def never_yet(*_):
        raise MovingError

    monkeypatch.setattr(connection, "RECONNECT_SECONDS", 0.3)
    monkeypatch.setattr(RoomFinder, "by_token", never_yet)
    ports = free_port(), free_port()
    other, own = [
        await net.serve(store=True, port=port, public_url=f"ws://127.0.0.1:{port}")
        for port in ports
    ]
    session = await Session(Login(parse_address(f"127.0.0.1:{own.port}"), "ada")).open()
    net.stack.push_async_callback(session.close)
    room = await session.enter([m.Create(RoomOptions(people=2), stay=True)])
    monkeypatch.setattr(RoomFinder, "by_code", never_yet)
    await net.stop(own)
    assert await until(lambda: room.ended) == NODE_LOST
    assert session.connection.login.address.port == other.port


async def test_a_room_that_may_be_saved_is_not_said_to_have_closed(net, monkeypatch):
    async def cannot_say(*_):
        raise SearchError

    async def long_outage(*_):
        return None

    first = await net.serve(store=True)
    session = await Session(Login(parse_address(f"127.0.0.1:{first.port}"), "ada")).open()
    net.stack.push_async_callback(session.close)
    room = await session.enter([m.Create(RoomOptions(people=2))])
    monkeypatch.setattr(RoomFinder, "by_token", long_outage)
    monkeypatch.setattr(RoomFinder, "by_code", cannot_say)
    await net.stop(first)
    await net.serve(store=True, port=first.port)
    assert "may be saved" in await until(lambda: room.ended)
