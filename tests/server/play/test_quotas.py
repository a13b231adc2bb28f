"""What counts against the limits on rooms, and how a host learns that one was reached."""

import pytest

from tailchase_server.play import quotas
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tests.wire import metric

WITH_A_BOT = m.Create(RoomOptions(people=2, bots=("easy",)))


@pytest.mark.parametrize(
    "limit", ["max_rooms", "max_rooms_per_address", "max_rooms_per_client", "max_bots"]
)
async def test_every_refusal_is_counted_and_some_are_logged(net, caplog, monkeypatch, limit):
    await net.serve(**{limit: 2})
    *owners, late = [await net.client(secret=b"s" * 32) for _ in range(3)]
    for owner in owners:
        await owner.send(WITH_A_BOT)
        await owner.next(m.Joined)
    before = metric("rooms_refused_total", limit=limit)
    for gap, lines in (0, 1), (3600, 2), (3600, 2):
        monkeypatch.setattr(quotas, "_LOG_GAP_SECONDS", gap)
        await late.refused(WITH_A_BOT)
        assert caplog.text.count(f"because of the option {limit}:") == lines
    assert metric("rooms_refused_total", limit=limit) == before + 3


async def test_a_quick_match_counts_as_a_bot_only_while_it_lacks_a_second_person(net):
    lobby = (await net.serve(max_bots=2, timing={"start_timer": 60, "first_countdown": 60})).lobby
    for number in range(6):
        client = await net.client(f"p{number}")
        await client.send(m.Quick())
        await client.next(m.Joined)
        assert lobby.index.bots.weight == (number % 2 == 0)
    await client.send(m.Leave())
    await client.next(m.Left)
    assert (len(lobby.rooms), lobby.index.bots.weight) == (3, 1)
