"""The index agrees with a scan of every room, whatever clients do."""

import asyncio
from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from tailchase_server.bots.roster import Roster
from tailchase_server.net import dispatcher
from tailchase_server.net.addresses import TokenBuckets
from tailchase_server.play.bot_use import BotUse
from tailchase_server.play.client import Client
from tailchase_server.room.views import room_summary
from tailchase_shared.game.rules import known_rules
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions, appeal
from tests.rooms import SMALL
from tests.wire import NoScores, metric

ROSTER = Roster((), 500)


class Unread:
    """A connection that takes every frame."""

    writable = True

    @property
    def outlet(self):
        return self

    def deliver(self, frame):
        pass

    def offer(self, frame):
        return True

    def refuse(self, refusal):
        pass


def check(lobby):
    index, rooms = lobby.index, lobby.rooms
    assert index.size == sum(1 + len(room.members) for room in rooms)
    # As dicts, because counters are equal even if one of them keeps its zeros for ever.
    assert dict(index.by_address) == dict(Counter(room.owner.address for room in rooms))
    assert dict(index.by_identity) == dict(Counter(room.owner.identity for room in rooms))
    full = [room for room in rooms if room.quick and len(room.people) == 2]
    paired = [room for room in full if all(seat.bot is None for seat in room.seats)]
    with_bots = (room for room in rooms if room not in paired)
    assert index.bots == sum((BotUse.of(room.options, ROSTER) for room in with_bots), BotUse())
    alone = [room for room in rooms if room.warming_up and not room.locked]
    present = {room: seat.member.id for room in alone for seat in room.people if not seat.away}
    assert index.seekers == present
    waiting = {room for room in rooms if room.quick and room.phase == "waiting" and room.free_seats}
    assert set(index.quick) == {room for room in waiting if not (room.held_until or room.locked)}
    listed = list(index.summaries())
    assert listed == sorted(listed, key=appeal, reverse=True)
    assert index.public == len(listed)
    # A room that hurries announces its new speed only once its bots have answered.
    assert {replace(one, speed=0) for one in listed} == {
        replace(room_summary(room), speed=0) for room in rooms if not room.options.private
    }


def random_request(rng, lobby):
    options = RoomOptions(
        settings=SMALL,
        people=rng.randrange(3),
        bots=("easy",) * rng.randrange(3),
        substitute=rng.choice([None, None, "easy"]),
        speed=rng.choice([10, 12, 15]),
        private=rng.random() < 0.3,
        winner_stays=rng.random() < 0.2,
    )
    code = rng.choice([room.code for room in lobby.rooms] or ["BCDFG"])
    yes = rng.random() < 0.5
    in_lobby = [m.Create(options, int(yes)), m.Quick(), m.Join(code, int(yes)), m.Browse()]
    in_room = [m.Configure(options), m.Start(), m.Ready(yes), m.Lock(yes), m.Queue(yes), m.Leave()]
    return rng.choice([*in_lobby, *in_room, m.Kick(rng.choice(list(lobby.clients)))])


@pytest.mark.parametrize("seed", range(2))
async def test_the_index_agrees_with_a_full_scan_after_any_requests(net, monkeypatch, seed):
    monkeypatch.setattr(dispatcher, "COSTLY_BURST", 1000)
    rng, lobby = Random(seed), (await net.serve(timing={"seat_held": 0.05})).lobby
    failures = metric("room_failures_total")
    guesses, seen = TokenBuckets(1, 1000), Counter()
    for step in range(1500):
        while len(lobby.clients) < 20:
            identity, address = rng.choice([None, b"a", b"b", b"c"]), f"address {rng.randrange(3)}"
            lobby.connect(
                Client.new(f"p{rng.random()}", identity, address, known_rules(), Unread())
            )
        client = rng.choice(list(lobby.clients.values()))
        if client.connection is None:
            lobby.resume(client.token, Unread())
        elif rng.random() < 0.1:
            lobby.disconnect(client, on_purpose=rng.random() < 0.3)
        else:
            handler = dispatcher.Dispatcher(
                client.connection, client, lobby, NoScores(), None, None, None, guesses
            )
            handler.handle(random_request(rng, lobby))
        check(lobby)
        if step % 3 == 0:
            await asyncio.sleep(0)
            check(lobby)
        index = lobby.index
        seen.update(quick=len(index.quick), seekers=len(index.seekers), bots=index.bots.weight)
    assert all(seen.values())
    assert metric("room_failures_total") == failures
    await lobby.close()
    check(lobby)
