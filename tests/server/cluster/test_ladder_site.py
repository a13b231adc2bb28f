"""The ladder on a site of real processes, while nodes and the database fail."""

import asyncio
import signal
from contextlib import AsyncExitStack

import psutil
import pytest

from tailchase_server.ladder.key import KEY_FILE, read_key
from tailchase_shared.protocol import dial_in
from tailchase_shared.protocol import ladder as m
from tailchase_shared.protocol.messages import (
    Browse,
    Create,
    Feature,
    Nodes,
    Redirect,
    Rooms,
    Welcome,
)
from tailchase_shared.protocol.rooms import RoomOptions
from tests.ladder import ask, rows, student
from tests.stores import Node, free_port, on_postgres
from tests.wire import ENDLESS, PATIENCE, until

LADDER = [
    *("--ladder", "--ladder-size", "12x12", "--ladder-max-ticks", 6, "--ladder-mark", "greedy"),
    *("--ladder-timeout-ms", 5000, "--ladder-share", 10, "--workers", 1),
]
TOTALS = """SELECT sum(wins + draws + losses), count(*) FROM ladder_versions
JOIN ladder_entries ON ladder_entries.id = entry_id WHERE name = 'ada'"""


@pytest.fixture
async def start(tmp_path):
    async with AsyncExitStack() as stack:

        async def node(url, name, flags=LADDER):
            own = Node("--database", url, "--data-dir", tmp_path / name, *flags)
            return await stack.enter_async_context(own)

        yield node


async def eventually(check):
    async with asyncio.timeout(PATIENCE):
        while not (result := await check()):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
    return result


async def stored_games(url):
    ((games, versions),) = await asyncio.to_thread(on_postgres, url, TOTALS)
    assert versions == 1
    return games


async def answer_at(net, node):
    return await ask(net, m.AskStandings(), m.Standings | Redirect, node.port)


async def test_a_frozen_node_loses_the_ladder_and_its_bots_lose_nothing(
    net, postgres, start, tmp_path
):
    first = await start(postgres, "first")
    ada = await student(net, "ada", port=first.port)
    await ada.games(2)
    await ada.hold()

    async def all_stored():
        return await stored_games(postgres) == len(ada.results)

    await eventually(all_stored)
    first.process.send_signal(signal.SIGSTOP)
    await until(lambda: psutil.Process(first.process.pid).status() == psutil.STATUS_STOPPED)
    # In the middle of a game, which the node would take for dropping out.
    ada.cut()
    # No sooner, or a stall of the machine could give it the lease. It starts while that lapses.
    second = await start(postgres, "second")

    async def taken_over():
        answer = await answer_at(net, second)
        return isinstance(answer, m.Standings) and answer.rows

    await eventually(taken_over)
    first.process.send_signal(signal.SIGCONT)

    async def points_to_second():
        return await answer_at(net, first) == Redirect(second.url)

    await eventually(points_to_second)
    first.process.terminate()
    await first.process.wait()
    await eventually(taken_over)

    async def history():
        return (await ask(net, m.AskHistory("ada"), m.History, second.port)).games

    games = await eventually(history)
    assert len(games) == await stored_games(postgres) >= 2
    assert "dropped out" not in {game.ending for game in games}

    async def closed_with_the_first_nodes_key():
        close = m.Order(read_key(tmp_path / "first" / KEY_FILE), "close")
        return (await ask(net, close, m.OrderResult, second.port)).done

    await eventually(closed_with_the_first_nodes_key)
    await (await student(net, "ada", port=second.port)).games(1)


async def test_an_outage_pauses_the_ladder_but_no_room_and_every_game_counts_once(
    net, cluster, start, tmp_path
):
    node = await start(cluster.url, "node")
    ada = await student(net, "ada", port=node.port)
    person = await net.client("cy", node.port)
    await person.create(settings=ENDLESS, speed=10)
    await ada.games(2)
    await ada.hold()
    await asyncio.to_thread(cluster.stop, "immediate")
    await ada.resume()
    await until(lambda: list(tmp_path.glob("node/*.waiting/ladder/*.json")))
    await person.settle()
    await person.ticks(2)
    assert (await rows(net, port=node.port))["ada"].games >= 2

    await asyncio.to_thread(cluster.start)
    await ada.games(4)
    await ada.send(dial_in.WithdrawBot())

    async def agree():
        shown = (await rows(net, port=node.port))["ada"]
        return await stored_games(cluster.url) == shown.games == len(ada.results)

    await eventually(agree)
    await until(lambda: not list(tmp_path.glob("node/*.waiting/ladder/*")))


@pytest.mark.usefixtures("data_dir", "patient_ladder")
async def test_a_node_without_a_ladder_leads_to_the_sites_and_to_its_bots(net):
    own, other = free_port(), free_port()
    url = f"ws://127.0.0.1:{own}"
    await net.serve(ladder=True, ladder_mark=("greedy",), ladder_share=1, port=own, public_url=url)
    await net.serve(store=True, port=other, public_url=f"ws://127.0.0.1:{other}")
    await student(net, "ada", port=own)
    person = await net.client("cy", other)
    await person.send(Browse())
    await person.until(lambda: any(one.bots for one in person.heard if isinstance(one, Rooms)))

    late = await net.client("bob", other, secret=b"bob" * 8)
    await late.next(Nodes)
    assert Feature.LADDER in next(one for one in late.heard if isinstance(one, Welcome)).features
    challenge = Create(RoomOptions(bots=("ADA",)), stay=True)
    for request in (m.AskStandings(), dial_in.EnterBot("v1"), challenge):
        await late.send(request)
        assert await late.next(Redirect) == Redirect(url)
