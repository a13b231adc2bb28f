"""Opening databases: new, old, newer, damaged and out of reach."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tailchase_server.store import migrations, schema
from tailchase_server.store.database import Database
from tailchase_server.store.filing import file_result
from tailchase_server.store.messages import Setup
from tailchase_server.store.process import StoreProcess
from tailchase_server.store.results import StoreError
from tailchase_server.store.spool import spool_beside
from tailchase_server.store.standings import read_scores
from tailchase_shared.protocol.scores import Record
from tests.stores import bot, free_port, person, result

VERSION_1 = Path(__file__).with_name("version_1")


def refusal(location):
    with pytest.raises(StoreError) as raised, closing(Database(location)) as database:
        file_result(database, result(person("ada")))
    return str(raised.value)


def test_the_migrations_build_the_schema(database):
    assert migrations.known_versions()[0] == schema.VERSION
    with database.reading() as db:
        context = MigrationContext.configure(db, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []


def test_a_version_1_database_and_its_waiting_result_open(tmp_path):
    file = shutil.copytree(VERSION_1, tmp_path / "old") / "server.db"
    StoreProcess(Setup(str(file))).sweep()
    database = Database(file)
    (receipt,) = file_result(database, result(person("ada", score=13)))
    seen = read_scores(database, "ada", b"ada")
    assert (receipt.best_before, len(seen.recent)) == (12, 5)
    assert seen.records[0] == Record("easy", wins=1, losses=1)
    assert {one.name for one in seen.ratings} == {"ada", "bob", "easy"}


def test_a_newer_database_is_named_and_left_alone(location, database):
    with database.writing() as db:
        db.exec_driver_sql(f"UPDATE {schema.VERSION_TABLE} SET version_num = '99'")
    before = location.read_bytes() if isinstance(location, Path) else None
    assert f"{database.name} is from a newer release" in refusal(location)
    # Nor does a process that opened it earlier write to it.
    with pytest.raises(StoreError, match="newer release"):
        file_result(database, result(person("ada")))
    with database.reading() as db:
        assert db.execute(sa.select(schema.matches)).all() == []
    assert before is None or location.read_bytes() == before


def change(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: file.write_text("my shopping list\n" * 50),
        lambda file: file.write_bytes(file.read_bytes()[:10_000]),
        lambda file: file.write_bytes(file.read_bytes()[:-4096] + b"\xff" * 4096),
        lambda file: change(file, "DROP TABLE bests"),
        lambda file: change(file, f"DROP TABLE {schema.VERSION_TABLE}"),
    ],
    ids=["text", "cut short", "one bad page", "lost table", "foreign"],
)
def test_a_damaged_database_is_named_and_left_alone(data_dir, spoil):
    file = data_dir / "server.db"
    spoil(file)
    before = {path: path.read_bytes() for path in data_dir.iterdir()}
    assert f"{file} is damaged" in refusal(file)
    assert {path: path.read_bytes() for path in data_dir.iterdir()} == before


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ada:hunter2@127.0.0.1:PORT/snakes",
        "postgres://ada@127.0.0.1:PORT/snakes?password=hunter2",
        "postgresql://ada:x@hunter2@127.0.0.1:PORT/snakes",
        "postgresql://ada:hunter2/snakes",
        "postgresql://ada:hunter2@127.0.0.1:PORT/snakes?sslmode=hunter2",
        "mysql://ada:hunter2@127.0.0.1:PORT/snakes",
        "password=hunter2",
    ],
)
def test_no_message_holds_the_password(url):
    message = refusal(url.replace("PORT", str(free_port())))
    assert "postgresql://" in message
    assert "hunter2" not in message


def test_a_damaged_waiting_result_holds_up_no_other(data_dir):
    file = data_dir / "server.db"
    spool = spool_beside(file)
    spool.add(result(person("ada"), bot("easy", 2)))
    (spool.folder / "0-first.json").write_bytes(b'{"key": "\xff')
    StoreProcess(Setup(str(file))).sweep()
    assert [path.name for path in spool.folder.iterdir()] == ["0-first.damaged"]
    assert len(read_scores(Database(file), "ada", None).recent) == 1
