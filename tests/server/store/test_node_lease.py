"""When a node may be sure that its rooms are its own."""

from types import SimpleNamespace

import pytest

from tailchase_server.store import node_lease
from tailchase_server.store.node_lease import LEASE_SECONDS, NodeLease


@pytest.mark.parametrize("clock", ["monotonic", "time"])
def test_a_lease_lapses_by_either_clock_and_a_renewal_does_not_hide_that(monkeypatch, clock):
    clocks = SimpleNamespace(monotonic=lambda: 100, time=lambda: 100)
    monkeypatch.setattr(node_lease, "time", clocks)
    lease = NodeLease()
    assert not lease.held_since(100)
    lease.renew(100)
    clocks.monotonic = clocks.time = lambda: 101
    lease.renew(101)
    assert lease.held_since(100)
    setattr(clocks, clock, lambda: 101 + LEASE_SECONDS)
    assert not lease.held_since(100)
    lease.renew(clocks.monotonic())
    assert (lease.held_since(100), lease.held_since(clocks.monotonic())) == (False, True)
