"""Which nodes a client tries when its own has gone."""

from types import SimpleNamespace

from tailchase_client.net import failover
from tailchase_shared.net.handshake import UnreachableError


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
