"""Several nodes as one site."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tests.stores import (
    ADA,
    BOB,
    DRAWN,
    FEAST,
    Node,
    free_port,
    on_postgres,
    scores,
)
from tests.wire import ENDLESS, until

DUEL = RoomOptions(ENDLESS, people=2, speed=30)


def latest(client, kind):
    return next((one for one in reversed(client.heard) if isinstance(one, kind)), None)


async def knows(client, nodes):
    await client.until(lambda: (told := latest(client, m.Nodes)) and len(told.urls) == nodes)


async def listed(client, codes):
    def agrees():
        told = latest(client, m.Rooms)
        return told and {room.code for room in told.rooms} == codes and told.total == len(codes)

    await client.send(m.Browse())
    await client.until(agrees)


async def open_here(client, options):
    await client.send(m.Create(options, stay=True))
    return (await client.next(m.Joined)).code


async def redirect(client, request):
    await client.send(request)
    return (await client.next(m.Redirect)).url


async def test_listing_placing_quick_matches_and_draining(net, data_dir):
    ports = free_port(), free_port()
    urls = [f"ws://127.0.0.1:{port}" for port in ports]
    one, _ = await asyncio.gather(
        *(
            net.serve(store=True, port=port, public_url=url, timing={"start_timer": 60})
            for port, url in zip(ports, urls, strict=True)
        )
    )
    ada, bob = await net.client("ada", ports[0]), await net.client("bob", ports[1])
    secret = await open_here(await net.client("cy", ports[0]), RoomOptions(people=2, private=True))
    assert await redirect(bob, m.Join(f" {secret.lower()}")) == urls[0]
    assert (await bob.refused(m.Join("BBBBB999"))).code == "no_room"

    await knows(ada, 2)
    assert await redirect(ada, m.Create(DUEL)) == urls[1]
    await ada.send(m.Quick(stay=True))
    await listed(bob, {(await ada.next(m.Joined)).code})
    assert await redirect(bob, m.Quick()) == urls[0]

    # The second node is now the busier, but the first takes no more rooms.
    hosts = [await net.client(f"host {number}", ports[1]) for number in range(3)]
    codes = {await open_here(host, DUEL) for host in hosts}
    late = await net.client("di", ports[0])
    one.lobby.draining = True
    await listed(bob, codes)
    await bob.create(settings=ENDLESS)
    assert await redirect(late, m.Create(DUEL)) == urls[1]


@pytest.fixture
async def start(tmp_path):
    """Starts nodes all at once, so they also race to create the tables."""
    async with AsyncExitStack() as stack:

        async def nodes(url, *names):
            wanted = (Node("--database", url, "--data-dir", tmp_path / name) for name in names)
            return await asyncio.gather(*map(stack.enter_async_context, wanted))

        yield nodes


async def meet(net, host, entry):
    """Ada opens a duel on one node, and Bob finds it through another."""
    ada = await net.client("ada", host.port, secret=ADA)
    code = await open_here(ada, DUEL)
    browser = await net.client("bob", entry.port, secret=BOB)
    await listed(browser, {code})
    assert await redirect(browser, m.Join(code)) == host.url
    bob = await net.client("bob", host.port, secret=BOB)
    await bob.join(code)
    await asyncio.gather(ada.steer(), bob.steer())
    await bob.phase("playing")
    return ada, bob, browser


async def test_players_meet_across_nodes_and_a_lost_node_leaves_the_lobby(net, postgres, start):
    killed, other = await start(postgres, "killed", "other")
    ada, bob, browser = await meet(net, killed, other)
    await ada.send(m.Leave())
    rating = (await bob.next(m.Result)).rating
    assert [one.rating for one in (await scores(browser)).ratings if one.you] == [rating]
    await knows(browser, 2)
    await killed.kill()
    await knows(browser, 1)
    await listed(browser, set())


async def test_two_nodes_rate_one_player_at_once(net, postgres, start):
    async def draw_matches(node, rival):
        ada = await net.client("ada", node.port, secret=ADA)
        other = await net.client(rival, node.port, secret=rival.encode() * 8)
        await other.join(await open_here(ada, RoomOptions(DRAWN, people=2, speed=5)))
        changes = []
        for match in (1, 2, 3):
            await asyncio.gather(ada.steer(match), other.steer(match))
            changes.append((await ada.next(m.Result)).rating_change)
            await ada.send(m.Ready(match < 3))
            await other.send(m.Ready(match < 3))
        return changes

    nodes = await start(postgres, "one", "two")
    played = await asyncio.gather(*(draw_matches(nodes[n % 2], f"r{n}") for n in range(8)))
    ada = on_postgres(postgres, "SELECT rated_matches, rating FROM players WHERE name = 'ada'")
    assert ada == [(24, 1000 + sum(map(sum, played)))]
    assert on_postgres(postgres, "SELECT count(*) FROM matches") == [(24,)]


async def test_the_database_stops_and_returns(net, cluster, start, tmp_path):
    one, two = await start(cluster.url, "one", "two")
    ada, bob, browser = await meet(net, one, two)
    await asyncio.to_thread(cluster.stop, "immediate")
    await bob.ticks(10)
    assert await redirect(browser, m.Join(ada.joined.code)) == one.url
    assert "cannot be read" in (await scores(browser)).problem
    await ada.send(m.Leave())
    newcomer = await net.client("cy", two.port, secret=b"cy" * 8)
    await open_here(newcomer, RoomOptions(FEAST, speed=60))
    for client in (bob, newcomer):
        told = await client.next(m.Result)
        assert (told.saved, "once the database is back" in told.note) == (True, True)

    await two.kill()
    await asyncio.to_thread(cluster.start)
    await start(cluster.url, "two")
    await until(lambda: not list(tmp_path.glob("*/*.waiting/*")))
    seen = await scores(bob)
    assert sorted(match.players[0].name for match in seen.recent) == ["bob", "cy"]
    people = [(one.name, one.matches) for one in seen.ratings if not one.bot]
    assert people == [("bob", 1), ("ada", 1)]
