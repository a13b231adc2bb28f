"""Games, the lease and orders, on their way through the store's process."""

import asyncio
import logging
from contextlib import AsyncExitStack

import pytest

from tailchase_server.ladder import lease as leases
from tailchase_server.ladder import records as recording
from tailchase_server.ladder.lease import LadderLease
from tailchase_server.ladder.orders import GUESS_BURST, Orders
from tailchase_server.ladder.records import Records
from tailchase_server.store.client import StoreClient
from tailchase_server.store.ladder_messages import Entry, Version
from tailchase_server.store.messages import Open, Opened, Setup
from tailchase_server.store.results import StoreError
from tailchase_server.store.spool import BatchSpool, spool_beside
from tailchase_shared.protocol.ladder import AskHistory, Order
from tests.ladder_records import counts, played
from tests.wire import PATIENCE, until

pytestmark = pytest.mark.usefixtures("patient_ladder")


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(leases, "RENEW_SECONDS", 0.05)
    monkeypatch.setattr(recording, "BATCH_SECONDS", 0.05)


class Host(AsyncExitStack):
    """A store's process, a lease and the records, as a server has them."""

    async def start(self, file):
        self.store = StoreClient(Setup(str(file)))
        self.push_async_callback(self.store.close)
        await self.store.ask(Open(), Opened, None)
        self.lease = await self.enter_async_context(LadderLease(self.store, "ws://one"))
        records = Records(self.store, spool_beside(file), self.lease, 10**9)
        self.records = await self.enter_async_context(records)
        return self.records


async def test_an_outage_and_a_restart_in_it_neither_lose_nor_double_games(data_dir):
    file = data_dir / "server.db"
    waiting = BatchSpool(spool_beside(file))
    async with Host() as host:
        records = await host.start(file)
        ada, bob = [await records.enter(name, name.encode(), "v1") for name in ("ada", "bob")]
        records.add(played(ada, bob))
        assert counts(await records.load())["ada"] == (1, 0, 0)

        moved = file.rename(data_dir / "moved.db")
        records.add(played(ada, bob, None))
        await until(waiting.files)
        assert not records.keeping_up
        assert (await records.history(AskHistory("ada"))).problem == recording.UNAVAILABLE
        assert (await records.replay(1)).problem == recording.UNAVAILABLE
        with pytest.raises(StoreError):
            await records.load()
        moved.rename(file)
        await until(lambda: records.keeping_up)
        assert counts(await records.load())["ada"] == (1, 1, 0)

        file.rename(moved)
        records.add(played(ada, bob, 1, (1234, 900)))
    moved.rename(file)
    # As if the process had been killed between the commit and the file's removal.
    copies = {path: path.read_bytes() for path in waiting.files()}
    async with Host() as host:
        records = await host.start(file)
        for path, data in copies.items():
            path.write_bytes(data)
        await host.store.ask(Open(), Opened, None)
        season = await records.load()
    assert (counts(season)["ada"], len(copies), waiting.files()) == ((1, 1, 1), 1, [])
    assert season.entries[0].versions[0].skill.rating == 1234


async def test_a_batch_that_can_never_be_stored_holds_up_no_other(data_dir, caplog):
    async with Host() as host:
        records = await host.start(data_dir / "server.db")
        ada, bob = [await records.enter(name, name.encode(), "v1") for name in ("ada", "bob")]
        # As after a backup from before its entry was restored.
        unknown = Entry(99, "cy", False, (Version(99, 1, "v1", 0),))
        records.add(played(ada, unknown))
        assert await records.flush()
        records.add(played(ada, bob))
        assert counts(await records.load())["ada"] == (1, 0, 0)
    assert "1 of the ladder's games cannot be stored" in caplog.text


async def test_a_standby_points_to_the_holder_and_takes_over_when_it_stops(data_dir):
    async with Host() as host, asyncio.timeout(PATIENCE):
        await host.start(data_dir / "server.db")
        async with LadderLease(host.store, "ws://two") as standby:
            assert (standby.elsewhere(), standby.is_sure) == ("ws://one", False)
            async with LadderLease(host.store, "ws://one") as restarted:
                await host.lease.lost()
                assert restarted.elsewhere() is host.lease.elsewhere() is None
                assert not host.records.keeping_up
                await host.lease.__aexit__()
            await standby.acquired()
            assert (standby.elsewhere(), standby.is_sure) == (None, True)


async def test_orders_need_the_key_and_guesses_run_out(data_dir, caplog):
    caplog.set_level(logging.INFO)
    followed = []

    class Ladder:
        async def follow(self, action, names, new_name):
            followed.append((action, (await records.load()).open))

    async def answer(orders, *fields):
        return (await orders.obey(Order(*fields), "192.0.2.1")).message

    short, long = "twelve chars", "k" * 32
    async with Host() as host:
        records = await host.start(data_dir / "server.db")
        orders = Orders(records, short, Ladder())
        assert "not this ladder's key" in await answer(orders, "é", "close")
        assert "does not know" in await answer(orders, short, "dance")
        assert "control characters" in await answer(orders, short, "remove", "a\nb")
        assert "visible character" in await answer(orders, short, "rename", "ada", " ")
        assert "Entry is closed" in await answer(orders, short, "close")

        for key, afterwards in ((short, "too many wrong keys"), (long, "Entry is open")):
            orders = Orders(records, key, Ladder())
            for _ in range(2 * GUESS_BURST):
                refusal = await answer(orders, "a guess", "open")
            assert "too many wrong keys" in refusal
            assert afterwards in await answer(orders, key, "open")
    assert followed == [("close", False), ("open", True)]
    assert "Order from 192.0.2.1: Entry is closed" in caplog.text
    assert not any(secret in caplog.text for secret in (short, long, "a guess"))
