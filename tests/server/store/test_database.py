"""Opening databases: new, old, newer, damaged and out of reach."""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tailchase_server.bots.catalog import RATINGS
from tailchase_server.store import migrations, schema
from tailchase_server.store.database import Database, RejectedError
from tailchase_server.store.filing import file_result
from tailchase_server.store.messages import Open, Setup
from tailchase_server.store.process import StoreProcess
from tailchase_server.store.results import StoreError
from tailchase_server.store.spool import spool_beside
from tailchase_server.store.standings import read_scores
from tailchase_shared.protocol.scores import Record
from tests.stores import bot, free_port, new_postgres_database, person, result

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
    assert {one.name for one in seen.ratings if one.matches} == {"ada", "bob", "easy"}


def test_a_version_1_database_keeps_its_peoples_ratings_and_history(tmp_path):
    file = shutil.copytree(VERSION_1, tmp_path / "old") / "server.db"
    seen = read_scores(Database(file), "ada", b"ada")
    assert {one.name: one.rating for one in seen.ratings} == {"ada": 1056, "bob": 1151, **RATINGS}
    changes = [[one.rating_change for one in match.players] for match in seen.recent]
    assert changes == [[151, -82], [138, -73], [None]]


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


def test_a_result_that_keeps_failing_holds_up_no_other_and_is_logged_once(data_dir, caplog):
    file = data_dir / "server.db"
    # An error of the kind that an outage gives, but for one name alone.
    failure = "WHEN new.name = 'eve' BEGIN SELECT abs(-9223372036854775808); END"
    change(file, f"CREATE TRIGGER fail BEFORE INSERT ON players {failure}")
    stuck = [result(person("eve"), ended_at=1), result(person("bob", score=2**63), ended_at=2)]
    spool, store = spool_beside(file), StoreProcess(Setup(str(file)))
    for one in (*stuck, result(person("ada"))):
        spool.add(one)
    store.answer(Open())
    store.sweep()
    assert list(spool.waiting()) == stuck
    assert [one.key in line for one, line in zip(stuck, caplog.messages, strict=True)] == [True] * 2


def test_postgres_in_sql_ascii_keeps_any_name():
    with new_postgres_database("SQL_ASCII") as url, closing(Database(url)) as database:
        file_result(database, result(person("Łukasz")))
        assert read_scores(database, "ada", None).recent[0].players[0].name == "Łukasz"


def test_postgres_in_an_encoding_that_lacks_letters_is_refused():
    with new_postgres_database("LATIN1") as url:
        assert "has the encoding LATIN1" in refusal(url)


def test_such_a_database_that_already_holds_scores_still_opens():
    with new_postgres_database("LATIN1") as url:
        with sa.create_engine(url).begin() as connection:
            migrations.upgrade(connection)
        with closing(Database(url)) as database:
            file_result(database, result(person("Zoë")))
            with pytest.raises(RejectedError):
                file_result(database, result(person("Łukasz")))
            assert read_scores(database, "ada", None).recent[0].players[0].name == "Zoë"


def test_a_trial_write_changes_nothing(location, database):
    file_result(database, result(person("ada")))
    before = location.read_bytes() if isinstance(location, Path) else None
    database.check_writing()
    with database.reading() as db:
        versions = db.exec_driver_sql(f"SELECT * FROM {schema.VERSION_TABLE}").all()
    assert versions == [(schema.VERSION,)]
    assert before is None or location.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
@pytest.mark.parametrize("empty_file", [False, True])
def test_a_new_database_is_private_whatever_its_path(tmp_path, empty_file):
    file = tmp_path / "é 100%25?a=b#c.db"
    if empty_file:
        file.touch(0o644)
    file_result(Database(file), result(person("ada")))
    assert (list(tmp_path.iterdir()), file.stat().st_mode & 0o777) == ([file], 0o600)
