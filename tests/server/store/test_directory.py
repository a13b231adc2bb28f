import pytest
from msgspec.structs import replace

from tailchase_server.play.codes import node_mark
from tailchase_server.store.directory import enrol, heartbeat, retire
from tailchase_server.store.messages import SILENCE_SECONDS, Directory, Heartbeat, Retire, Status
from tailchase_server.store.results import StoreError
from tailchase_server.store.schema import nodes
from tailchase_shared.protocol.rooms import Phase, RoomSummary

ROOM = RoomSummary("BBBBBC", "race", 9, 9, 8, Phase.WAITING, ("ada",), 2, 1, 0, False)
BUSY = Status(load=2, public_rooms=1)


@pytest.fixture
def two(database):
    """The first node's number, and a way to see the site from the second."""
    first, second = (enrol(database, url) for url in ("ws://one:1", "ws://two:2"))
    heartbeat(database, Heartbeat(first, "run", BUSY, (ROOM,), whole=True, first=True))
    return first, lambda: heartbeat(database, Heartbeat(second, "other", Status(), first=True))


def test_nodes_see_each_others_rooms_change_and_close(database, two):
    first, survey = two
    assert [(peer.url, peer.status) for peer in survey().peers] == [("ws://one:1", BUSY)]
    full, other = replace(ROOM, free_seats=0), replace(ROOM, code="DDDDDC")
    heartbeat(database, Heartbeat(first, "run", BUSY, (full, other)))
    assert survey().rooms == (other, full)
    heartbeat(database, Heartbeat(first, "run", BUSY, closed=(ROOM.code,)))
    assert survey().rooms == (other,)
    retire(database, Retire(first, "run"))
    assert survey() == Directory()


def test_a_silent_node_leaves_by_the_databases_clock(database, two, monkeypatch):
    first, survey = two
    monkeypatch.setattr("time.time", lambda: 4e9)
    assert survey().rooms == (ROOM,)
    with database.writing() as db:
        db.execute(nodes.update().values(seen_at=nodes.c.seen_at - SILENCE_SECONDS - 0.01))
    assert survey() == Directory()
    heartbeat(database, Heartbeat(first, "run", BUSY))
    assert survey().rooms == (ROOM,)


def test_a_restarted_node_keeps_its_number_and_replaces_the_old_process(database, two):
    first, survey = two
    assert enrol(database, "ws://one:1") == first
    heartbeat(database, Heartbeat(first, "again", BUSY, whole=True, first=True))
    with pytest.raises(StoreError, match="--public-url"):
        heartbeat(database, Heartbeat(first, "run", BUSY, (ROOM,)))
    retire(database, Retire(first, "run"))
    assert (len(survey().peers), survey().rooms) == (1, ())


def test_every_node_has_its_own_mark():
    assert len({node_mark(node) for node in range(1, 2000)}) == 1999
