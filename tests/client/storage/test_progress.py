import asyncio
import shutil
import sqlite3
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tailchase_client.storage import progress_database
from tailchase_client.storage.progress import Records, progress_file, save_unsaved

VERSION_1 = Path(__file__).parent / "version_1" / "progress.db"
COUNT_TO_TEN = """
import asyncio
from tailchase_client.storage.progress import Records

async def main():
    records = Records("counts", int, print)
    for _ in range(10):
        records.update("a", lambda count: (count or 0) + 1)

asyncio.run(main())
"""


def add_one(count):
    return (count or 0) + 1


async def loaded(kind="counts", report=pytest.fail):
    records = Records(kind, int, report)
    await records.load()
    return records


def run_sql(statement):
    with closing(sqlite3.connect(progress_file(), isolation_level=None)) as database:
        database.execute(statement)


@contextmanager
def locked(monkeypatch):
    monkeypatch.setattr(progress_database, "_LOCK_SECONDS", 0)
    with closing(sqlite3.connect(progress_file(), isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


async def test_records_are_kept_apart_by_kind_and_can_be_removed():
    counts, others = await loaded(), await loaded("others")
    counts.update("a", add_one)
    counts.update("b", add_one)
    counts.update("b", lambda _: None)
    others.update("a", lambda _: 7).cancel()
    assert counts.current == (await loaded()).current == {"a": 1}
    assert (await loaded("others")).current == {"a": 7}


async def test_a_change_made_while_loading_is_not_forgotten():
    await (await loaded()).update("a", add_one)
    records = Records("counts", int, pytest.fail)
    loading = asyncio.create_task(records.load())
    await asyncio.sleep(0)
    records.update("b", add_one)
    await loading
    assert records.current == {"a": 1, "b": 1}


async def test_two_clients_that_exit_without_waiting_lose_nothing():
    clients = [
        await asyncio.create_subprocess_exec(sys.executable, "-c", COUNT_TO_TEN) for _ in "ab"
    ]
    assert [await client.wait() for client in clients] == [0, 0]
    assert (await loaded()).current == {"a": 20}


async def test_a_version_1_file_opens():
    progress_file().parent.mkdir()
    shutil.copy(VERSION_1, progress_file())
    assert (await loaded()).current == {"a": 3}


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda: progress_file().write_text("not a database\n" * 20), "is damaged"),
        (lambda: progress_file().write_bytes(progress_file().read_bytes()[:5000]), "is damaged"),
        (lambda: run_sql("UPDATE records SET value = '[1'"), "is damaged"),
        (lambda: run_sql("PRAGMA application_id = 0"), "is damaged"),
        (lambda: run_sql("PRAGMA user_version = 2"), "newer release"),
    ],
)
async def test_a_file_that_cannot_be_trusted_is_reported_and_left_alone(spoil, words):
    await (await loaded()).update("a", add_one)
    spoil()
    before, problems = progress_file().read_bytes(), []
    records = await loaded(report=problems.append)
    await records.update("b", add_one)
    await records.load()
    assert records.current == {"b": 1}
    assert [words in problem for problem in problems] == [True] * 3
    assert progress_file().read_bytes() == before


async def test_a_folder_that_cannot_be_made_is_reported():
    progress_file().parent.write_text("a file")
    problems = []
    await Records("counts", int, problems.append).update("a", add_one)
    assert "cannot be used" in problems[0]


async def test_reading_creates_nothing():
    assert ((await loaded()).current, await save_unsaved()) == ({}, None)
    assert not progress_file().parent.exists()


@pytest.mark.parametrize(
    "retry", [save_unsaved, lambda: Records("b", int, print).update("b", add_one)]
)
async def test_a_change_that_could_not_be_written_stays_in_view_and_is_written_once_later(
    monkeypatch, retry
):
    await (await loaded()).update("a", add_one)
    with locked(monkeypatch):
        assert "locked" in await (await loaded(report=print)).update("a", add_one)
        assert (await loaded()).current == {"a": 2}
    assert await retry() is None
    assert await save_unsaved() is None
    assert progress_database.read_values(progress_file(), "counts") == ({"a": b"2"}, None)


async def test_a_damaged_record_hides_no_other_and_stops_every_write():
    await (await loaded()).update("a", add_one)
    run_sql("INSERT INTO records VALUES ('counts', 'b', '[1')")
    before, problems = progress_file().read_bytes(), []
    assert (await loaded(report=problems.append)).current == {"a": 1}
    await Records("others", int, problems.append).update("a", add_one)
    assert ["is damaged" in problem for problem in problems] == [True] * 2
    assert progress_file().read_bytes() == before


async def test_a_record_of_another_shape_is_left_alone_and_holds_up_no_other():
    await (await loaded()).update("a", add_one)
    run_sql("INSERT INTO records VALUES ('counts', 'b', '[1]')")
    records = await loaded(report=print)
    assert records.current == {"a": 1}
    assert "cannot read" in await records.update("b", add_one)
    await records.update("a", add_one)
    assert (await loaded()).current == {"a": 2, "b": 1}
    assert progress_database.read_values(progress_file(), "counts")[0] == {"a": b"2", "b": b"[1]"}
