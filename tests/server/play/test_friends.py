"""Emotes, offers, new options and the count of people, over real sockets."""

import pytest
from msgspec.structs import replace

from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tests.stores import ADA, free_port, scores
from tests.wire import ENDLESS


def latest(client, kind):
    return next((one for one in reversed(client.heard) if isinstance(one, kind)), None)


async def test_the_welcome_names_every_feature(net):
    assert latest(await net.client(), m.Welcome).features == tuple(
        one for one in m.Feature if one != "ladder"
    )


async def test_emotes_reach_the_room_and_are_limited(net):
    ada, bob = await net.duel()
    await ada.send(*[m.Emote("nice")] * 3)
    assert (await ada.refused(m.Emote("nice"))).code == "too_fast"
    assert (await bob.refused(m.Emote("anything at all"))).code == "not_allowed"
    heard = [one for one in bob.heard if isinstance(one, m.Emoted)]
    assert heard == [m.Emoted(ada.joined.member, "ada", "nice")] * 3


async def test_a_crowd_cannot_drown_the_players_emotes(net):
    ada, bob = await net.duel()
    crowd = [await net.client(f"fan {number}") for number in range(8)]
    for fan in crowd:
        await fan.join(ada.joined.code, seats=0)
    for fan in crowd:
        await fan.send(*[m.Emote("oops")] * 3)
        await fan.settle()
    await ada.send(m.Emote("hello"))
    await bob.until(lambda: (last := latest(bob, m.Emoted)) and last.emote == "hello")
    assert 5 < sum(isinstance(one, m.Emoted) for one in bob.heard) < 24


async def test_the_owner_changes_the_match_within_the_servers_limits(net):
    await net.serve(max_bots=2)
    ada, bob = await net.client(), await net.client("bob")
    await bob.join(await ada.create(people=3, bots=("easy", "easy"), private=True))
    for options, code in (({"bots": ("easy",) * 3}, "full"), ({"bots": ("mine.py",)}, "settings")):
        assert (await ada.refused(m.Configure(RoomOptions(people=3, **options)))).code == code
    wanted = RoomOptions(ENDLESS, people=2, bots=("greedy", "easy"))
    await ada.send(m.Configure(wanted))
    assert (await bob.next(m.Configured)).options == replace(wanted, private=True)
    assert "race on 100x100" in (await bob.next(m.Notice)).message
    await bob.send(m.Ready())
    await bob.phase("playing")
    assert (bob.board.settings, len(bob.board.snakes)) == (ENDLESS, 4)


async def test_joining_a_full_room_queues_if_the_winner_stays(net):
    ada, _ = await net.duel(winner_stays=True)
    cy = await net.client("cy")
    await cy.join(ada.joined.code)
    await ada.until(lambda: [one.name for one in ada.state.queue] == ["cy"])
    assert "in the queue" in (await cy.next(m.Notice)).message
    await cy.send(m.Queue(False))
    await ada.until(lambda: not ada.state.queue)


async def warm_up(client):
    await client.send(m.Quick(stay=True), m.Start())
    await client.phase("playing", warm_up=True)


@pytest.mark.usefixtures("data_dir")
async def test_a_bot_is_played_while_waiting_and_left_at_no_cost(net):
    await net.serve(store=True, timing={"start_timer": 60})
    ada, bob = await net.client(secret=ADA), await net.client("bob")
    await warm_up(ada)
    await ada.send(m.Pause(True))
    await bob.send(m.Quick())
    assert await ada.next(m.Offer) == m.Offer(True, "bob", waiting=True)
    await ada.send(m.Quick())
    await bob.phase("playing", warm_up=False)
    assert [seat.name for seat in bob.state.seats] == ["bob", "ada"]
    assert (await scores(ada)).recent == ()


async def test_two_who_both_play_bots_meet_and_an_offer_ends_with_its_player(net):
    await net.serve(timing={"start_timer": 60})
    ada, bob, cy = [await net.client(name) for name in ("ada", "bob", "cy")]
    for client in (ada, cy):
        await warm_up(client)
    await ada.until(lambda: latest(ada, m.Offer) == m.Offer(True, "cy"))
    cy.cut()
    await ada.until(lambda: latest(ada, m.Offer) == m.Offer(False))
    await warm_up(bob)
    await ada.send(m.Quick())
    await bob.until(lambda: latest(bob, m.Offer) == m.Offer(True, "ada", waiting=True))
    await bob.send(m.Quick())
    await ada.phase("playing", warm_up=False)


async def test_the_lobby_counts_people(net):
    ada, bob = await net.client(), await net.client("bob")
    await ada.send(m.Browse())
    assert (await ada.next(m.Rooms)).online == 2
    await bob.socket.close()
    assert (await ada.next(m.Rooms)).online == 1


@pytest.mark.usefixtures("data_dir")
async def test_offers_and_the_count_span_a_site(net):
    ports = free_port(), free_port()
    for port in ports:
        url = f"ws://127.0.0.1:{port}"
        await net.serve(store=True, port=port, public_url=url, timing={"start_timer": 60})
    ada, bob = await net.client("ada", ports[0]), await net.client("bob", ports[1])
    await bob.send(m.Browse())
    await bob.until(lambda: (rooms := latest(bob, m.Rooms)) and rooms.online == 2)
    await warm_up(ada)
    await bob.send(m.Quick(stay=True))
    assert await ada.next(m.Offer) == m.Offer(True, waiting=True)
    await ada.send(m.Quick())
    assert (await ada.next(m.Redirect)).url == url
