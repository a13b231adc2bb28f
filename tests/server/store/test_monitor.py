"""What a host is told when storage fails under a running server."""

import asyncio
import logging

import psutil
import pytest

from tailchase_server.store import client, monitor
from tailchase_server.store.ladder_messages import Batch, Entry, Version
from tailchase_server.store.results import StoreError
from tailchase_server.store.spool import BatchSpool, spool_beside
from tailchase_shared.protocol import messages as m
from tests.ladder_records import played
from tests.stores import ADA, FEAST, scores
from tests.wire import PATIENCE, is_alive, metric, until

pytestmark = pytest.mark.usefixtures("data_dir")


@pytest.fixture(autouse=True)
def frequent_checks(monkeypatch, caplog):
    monkeypatch.setattr(monitor, "CHECK_SECONDS", 0.05)
    caplog.set_level(logging.INFO, "tailchase_server.store")


async def serve(net):
    """Returns the store's process."""
    others = set(psutil.Process().children())
    await net.serve(store=True)
    (store,) = set(psutil.Process().children()) - others
    return store


async def play(net):
    ada = await net.client("ada", secret=ADA)
    await ada.create(settings=FEAST, speed=60)
    return ada, await ada.next(m.Result)


async def health(net, *lines):
    async with asyncio.timeout(PATIENCE):
        while await net.get("/healthz") != (200, "\n".join([*lines, ""])):  # noqa: ASYNC110
            await asyncio.sleep(0.1)


async def test_a_database_that_is_moved_away_is_missed_and_not_replaced(net, data_dir, caplog):
    store, file = await serve(net), data_dir / "server.db"
    await health(net, "ok")
    moved = file.rename(data_dir / "moved.db")
    await until(lambda: f"{file} has been moved, deleted or emptied" in caplog.text)
    # Nor does the next process make a new one.
    store.kill()
    await until(lambda: "results ended. Starting another" in caplog.text)
    ada, told = await play(net)
    await health(net, "degraded", "database: down", "results waiting: 1")
    assert (metric("database_up"), metric("results_waiting"), file.exists()) == (0, 1, False)
    assert caplog.text.count("has been moved") == 1

    moved.rename(file)
    await health(net, "ok")
    assert (metric("database_up"), metric("results_waiting")) == (1, 0)
    assert (await scores(ada)).tables[0].scores[0].score == told.score
    assert "take writes again" in caplog.messages[-1]


async def test_the_ladders_games_count_among_the_results_that_wait(net, data_dir):
    await serve(net)
    file = data_dir / "server.db"
    file.rename(data_dir / "moved.db")
    await health(net, "degraded", "database: down")
    ada = Entry(1, "ada", False, (Version(1, 1, "v1", 0),))
    BatchSpool(spool_beside(file)).add(Batch("run", 1, (played(ada, ada),) * 3, 10**9))
    await health(net, "degraded", "database: down", "results waiting: 3")


async def test_a_frozen_store_is_noticed_and_replaced(net, monkeypatch, caplog):
    monkeypatch.setattr(monitor, "_PATIENCE_SECONDS", 0.5)
    store = await serve(net)
    monkeypatch.setattr(client, "FROZEN_SECONDS", 3)
    await play(net)
    store.suspend()
    await health(net, "degraded", "database: down")
    await until(lambda: "was silent for 3 s. Starting another" in caplog.text)
    monkeypatch.setattr(client, "FROZEN_SECONDS", PATIENCE)
    await health(net, "ok")
    assert not is_alive(store)
    assert (await play(net))[1].best is not None


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs limits on another process")
async def test_a_database_that_can_only_be_read_is_down(net, data_dir, caplog):
    store, spool = await serve(net), data_dir / "server.waiting"
    store.rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
    await until(lambda: "results wait on disk" in caplog.text)
    await until(lambda: replace_with_file(spool))
    ada, told = await play(net)
    assert (told.saved, (await scores(ada)).problem) == (False, None)
    await health(net, "degraded", "database: down", "data folder: not writable")
    assert "their results are lost" in caplog.text
    assert f"A result from room {told.code} could not be saved" in caplog.text
    assert "again" not in caplog.text
    assert (metric("database_up"), metric("spool_up")) == (0, 0)


def replace_with_file(folder):
    """It stops even root from writing there. A check may make the folder again just then."""
    folder.rmdir()
    folder.touch()
    return folder.is_file()


async def test_a_server_that_could_not_keep_results_does_not_start(net, data_dir):
    (data_dir / "server.waiting").touch()
    with pytest.raises(StoreError, match=r"Cannot write to .*server\.waiting"):
        await net.serve(store=True)
