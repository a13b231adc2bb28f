"""What stored matches add up to. Each test with a database runs on SQLite and on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from tailchase_server.store import filing, schema, standings
from tailchase_server.store.database import Database
from tailchase_server.store.filing import file_result
from tailchase_server.store.messages import Setup
from tailchase_server.store.process import StoreProcess
from tailchase_server.store.ratings import Skill, rate
from tailchase_server.store.spool import spool_beside
from tailchase_server.store.standings import name_is_taken, read_scores
from tailchase_shared.formats.map_file import with_map
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.rooms import DIFFICULTIES, RoomOptions
from tailchase_shared.protocol.scores import Record, category_of
from tests.stores import bot, person, result


def seen_by(database, name):
    return read_scores(database, name, name.encode())


def who_played(seen):
    """The ratings without those of the built-in bots that are only listed."""
    return [one for one in seen.ratings if one.matches]


def count(database, table):
    with database.reading() as db:
        return db.scalar(sa.select(sa.func.count()).select_from(table))


def test_a_match_is_stored_once_and_gives_the_same_receipts(database):
    duel = result(person("ada", score=7), bot("easy", 2))
    receipts = file_result(database, duel)
    assert file_result(database, duel) == receipts
    assert receipts[0].rating_change > 0
    seen = seen_by(database, "ada")
    assert len(seen.recent) == 1
    assert seen.records == (Record("easy", 1), *map(Record, DIFFICULTIES[1:]))
    assert [(one.name, one.rating, one.matches, one.bot, one.you) for one in who_played(seen)] == [
        ("ada", receipts[0].rating, 1, False, True),
        ("easy", receipts[1].rating, 1, True, False),
    ]
    assert seen.tables[0].game.title == "survival 38x18, speed 8, vs easy"


def test_a_failure_part_way_stores_nothing(database, monkeypatch):
    monkeypatch.setattr(filing, "_update_best", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        file_result(database, result(person("ada", score=7), bot("easy", 2)))
    for table in (schema.matches, schema.players, schema.records, schema.games):
        assert count(database, table) == 0


def test_high_scores_keep_each_persons_best_and_the_first_to_reach_it(database):
    games = [("ada", 5), ("ada", 9), ("bob", 9), ("ada", 9), ("ada", 2), ("cy", 4), ("di", 0)]
    before = [file_result(database, result(person(n, score=s)))[0].best_before for n, s in games]
    assert before == [0, 5, 0, 9, 9, 0, 0]
    (table,) = seen_by(database, "bob").tables
    assert [(one.rank, one.name, one.score, one.you) for one in table.scores] == [
        (1, "ada", 9, False),
        (1, "bob", 9, True),
        (3, "cy", 4, False),
    ]
    for number in range(standings.SCORES_PER_TABLE):
        file_result(database, result(person(f"p{number}", score=20)))
    own = seen_by(database, "cy").tables[0].scores[-1]
    assert (own.rank, own.name, own.you) == (13, "cy", True)


def test_only_like_games_share_a_table():
    usual = GameSettings()
    games = [
        category_of(RoomOptions(settings), ())
        for settings in (
            usual,
            GameSettings(food=100),
            GameSettings(wrap=True, start_length=9),
            with_map(usual, "fort"),
            GameSettings(walls=(1, 2)),
            GameSettings(walls=(1, 3)),
            GameSettings(rules="race"),
            GameSettings(width=20),
        )
    ]
    games += [category_of(RoomOptions(speed=9), ()), category_of(RoomOptions(speed_up=True), ())]
    assert len(set(games)) == len(games)
    assert [one.variant for one in games[:4]] == [
        "",
        "food 100",
        "wrap, start length 9",
        "map fort",
    ]
    same = RoomOptions(GameSettings(max_ticks=9), rounds=1, private=True)
    assert category_of(same, ()) == games[0]
    assert category_of(RoomOptions(GameSettings(walls=(2, 1, 2))), ()) == games[4]


@pytest.mark.parametrize(
    ("rules", "variant"),
    [
        ("survival", "wrap, food 2, max ticks 9"),
        ("battlesnake-wrapped", "food 2, food chance 9"),
        ("battlesnake-constrictor", "wrap"),
        ("battlesnake-royale", "wrap, food 2, hazard damage 9, food chance 9, shrink every 9"),
    ],
)
def test_a_setting_that_the_rules_ignore_makes_no_table_of_its_own(rules, variant):
    numbers = dict.fromkeys(("max_ticks", "hazard_damage", "food_chance", "shrink_every"), 9)
    options = RoomOptions(GameSettings(rules, food=2, wrap=True, **numbers), people=2)
    assert category_of(options, ()).variant == variant


def test_a_waiting_result_under_newer_rules_holds_up_no_other(data_dir):
    file, newer = data_dir / "scores.db", RoomOptions(GameSettings("newer"))
    spool = spool_beside(file)
    spool.add(result(person("ada"), options=newer, ended_at=1))
    spool.add(result(person("bob"), ended_at=2))
    StoreProcess(Setup(str(file))).sweep()
    assert [one.options for one in spool.waiting()] == [newer]


def test_a_name_belongs_to_the_first_to_store_a_match_under_it(database):
    assert not name_is_taken(database, "Ada", b"other")
    file_result(database, result(person("ada", score=3)))
    assert name_is_taken(database, "ＡＤＡ", b"other")
    assert not name_is_taken(database, "ADA", b"ada")
    for identity in (b"other", None):
        impostor = person("ADA", score=50, identity=identity)
        guest, easy = file_result(database, result(impostor, bot("easy", 2)))
        assert (guest.guest, guest.rating, easy.rating) == (True, None, None)
    seen = seen_by(database, "ada")
    assert [one.score for table in seen.tables for one in table.scores] == [3]
    assert [match.players[0].name for match in seen.recent] == [None, None, "ada"]
    assert not read_scores(database, "ada", b"other").tables[0].scores[0].you
    # A second name, and a bot's, are free to take.
    for name in ("lovelace", "easy"):
        assert not file_result(database, result(person(name, identity=b"ada")))[0].guest


def test_a_host_can_free_a_name(database):
    file_result(database, result(person("ada", score=3)))
    with database.writing() as db:
        db.exec_driver_sql("UPDATE players SET owner = NULL WHERE name = 'ada'")
    (receipt,) = file_result(database, result(person("ada", identity=b"new")))
    assert (receipt.guest, receipt.best_before) == (False, 3)
    assert name_is_taken(database, "ada", b"ada")


def test_names_stay_text(database):
    names = ["'; DROP TABLE x", "%(a)s :b ?", "=1+1", "蛇"]
    file_result(database, result(*(person(name, place) for place, name in enumerate(names, 1))))
    assert [one.name for one in who_played(seen_by(database, names[0]))] == names


def test_what_does_not_count_changes_no_standing(database):
    file_result(database, result(person("ada", score=9), bot("easy", 2), counted=False))
    (helped, _) = file_result(
        database, result(person("ada", score=9, may_gain=False), bot("easy", 2))
    )
    seen = seen_by(database, "ada")
    assert (seen.tables, seen.records[0], helped.rating_change) == ((), Record("easy"), 0)
    assert [match.counted for match in seen.recent] == [True, False]
    (beaten, _) = file_result(database, result(person("ada", 2, may_gain=False), bot("easy")))
    assert beaten.rating_change < 0
    assert seen_by(database, "ada").records[0] == Record("easy", losses=1)


def test_two_seats_of_one_player_and_of_one_bot(database):
    twins = person("ada"), person("bob", 2, identity=b"ada")
    receipts = file_result(
        database, result(*twins, person("cy", 3), bot("easy", 4), bot("easy", 1))
    )
    assert [one.rating is not None for one in receipts] == [False, False, True, False, True]
    assert receipts[2].rating_change < 0
    file_result(database, result(bot("easy"), bot("hard", 2)))
    seen = seen_by(database, "cy")
    assert {one.name: one.matches for one in who_played(seen)} == {"easy": 2, "cy": 1, "hard": 1}
    assert len(seen.recent) == 1


def test_losing_never_lifts_a_rating():
    newcomer, champion = Skill(), Skill(70, 1)
    after, _ = rate([person("ada", 2), person("bob")], [newcomer, champion])
    assert after.rating <= newcomer.rating == 1000


def test_writers_at_once_lose_and_double_nothing(location):
    names = ["ada", "bob", "cy"]
    duels = [result(person(names[n % 3]), person(names[(n + 1) % 3], 2)) for n in range(18)]

    def file_all(order):
        with closing(Database(location)) as own:
            for duel in order:
                file_result(own, duel)

    with ThreadPoolExecutor() as threads:
        # Alembic keeps its state in a module, so only processes may race to migrate.
        file_all(duels[:1])
        list(threads.map(file_all, [duels, duels[::-1], duels[7:] + duels[:7]]))
    with closing(Database(location)) as database:
        seen = seen_by(database, "ada")
    assert len(seen.recent) == len(duels)
    for rated in who_played(seen):
        seats = [one for match in seen.recent for one in match.players if one.name == rated.name]
        assert (rated.matches, rated.rating) == (12, 1000 + sum(s.rating_change for s in seats))
