from contextlib import closing
from datetime import timedelta

from tailchase_server.store import daily
from tailchase_server.store.daily import file_run, read_ranking
from tailchase_server.store.database import Database
from tailchase_server.store.messages import Setup
from tailchase_server.store.process import StoreProcess
from tailchase_server.store.spool import spool_beside
from tailchase_shared.protocol.rooms import daily_options
from tests.daily import DAY
from tests.stores import older_database, person, result


def run(name, ticks, at=0, day=DAY, **fields):
    return result(person(name, **fields), options=daily_options(day), run_ticks=ticks, ended_at=at)


def ranking(database, name="ada", day=DAY):
    seen = read_ranking(database, str(day), name, name.encode())
    return [(one.rank, one.name, one.score, one.you) for one in seen.runs], seen.players


def test_each_players_best_is_ranked_in_whatever_order_runs_arrive(database):
    runs = [run("ada", 400, 5), run("bob", 380, 4), run("ada", 380, 6), run("ada", 390, 7)]
    runs += [run("cy", 382, 1), run("ada", 380, 3), run("di", 300, day=DAY - timedelta(1))]
    assert [file_run(database, one)[0].rank for one in runs] == [1, 1, 1, 1, 3, 1, 1]
    for one in runs:
        file_run(database, one)
    expected = [(1, "ada", 380, True), (1, "bob", 380, False), (3, "cy", 382, False)]
    assert ranking(database) == (expected, 3)


def test_a_guest_is_not_ranked_and_the_asker_always_is(database, monkeypatch):
    monkeypatch.setattr(daily, "RUNS_LISTED", 1)
    for name, ticks in (("bob", 380), ("cy", 384), ("ada", 390)):
        file_run(database, run(name, ticks))
    for identity in (None, b"someone else"):
        assert file_run(database, run("ada", 300, identity=identity))[0].guest
    assert ranking(database) == ([(1, "bob", 380, False), (3, "ada", 390, True)], 3)


def test_a_version_1_database_gains_the_ranking_and_keeps_its_names(location):
    older_database(location, "1")
    with closing(Database(location)) as database:
        assert file_run(database, run("ada", 300, identity=b"someone else"))[0].guest
        file_run(database, run("ada", 390))
        assert ranking(database) == ([(1, "ada", 390, True)], 1)


def test_a_run_that_waited_on_disk_is_ranked_on_its_own_day(data_dir):
    file = data_dir / "server.db"
    spool_beside(file).add(run("ada", 390))
    StoreProcess(Setup(str(file))).sweep()
    assert ranking(Database(file)) == ([(1, "ada", 390, True)], 1)
