"""The ladder's entries, games, orders and lease, on SQLite and PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest
import sqlalchemy as sa

from tailchase_server.store import schema
from tailchase_server.store.database import Database
from tailchase_server.store.filing import file_result
from tailchase_server.store.ladder import entries, games, lease, orders, reading, seasons
from tailchase_server.store.ladder_messages import (
    Batch,
    Enter,
    Lease,
    Meeting,
    Obey,
    ProposeRules,
    RenewLease,
    SeasonRules,
    Skill,
)
from tailchase_server.store.results import LadderRefusedError, StoreError
from tailchase_shared.formats.replay import Replay
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.ladder import GAMES_PER_PAGE, Action, AskHistory, Contestant
from tests.ladder_records import REPLAY, counts, played
from tests.stores import older_database, person, result

ONE, TWO = Lease("one", "ws://one"), Lease("two", "ws://two")
GAME_BYTES = games.size_on_disk(REPLAY)


class Holder:
    """Writes as the process that has the lease."""

    def __init__(self, database):
        self.database, self._batches = database, count(1)
        lease.renew(database, RenewLease(ONE))

    def enter(self, name, label="v1", author=None):
        return entries.enter(self.database, Enter(ONE.run, name, author or name.encode(), label))

    def refusal(self, *arguments, **keywords):
        with pytest.raises(LadderRefusedError) as raised:
            (self.order if isinstance(arguments[0], Action) else self.enter)(*arguments, **keywords)
        return str(raised.value)

    def file(self, *finished, cap=10**9):
        batch = Batch(ONE.run, next(self._batches), finished, cap)
        games.file_games(self.database, batch)
        return batch

    def order(self, action, *names):
        return orders.obey(self.database, Obey(ONE.run, action, *names)).text

    def season(self, number=None):
        return reading.read_season(self.database, number)

    def history(self, name, **fields):
        return reading.read_history(self.database, AskHistory(name, **fields))

    def lapse(self):
        with self.database.writing() as db:
            db.execute(schema.ladder.update().values(renewed_at=schema.ladder.c.renewed_at - 60))


@pytest.fixture
def ladder(database):
    return Holder(database)


def test_games_are_counted_by_version_and_a_batch_counts_once(ladder):
    ada, bob = ladder.enter("ada"), ladder.enter("bob")
    first = ladder.file(played(ada, bob, failed=(0, 3)), played(bob, ada, None, (995, 1005)))
    assert ladder.enter("ada").versions[-1].id == ada.versions[-1].id
    ladder.enter("ada", "v2")
    newer = ladder.enter("ada", "v1")
    ladder.file(played(bob, newer, 0, (1020, 980)))
    games.file_games(ladder.database, first)

    season = ladder.season()
    assert counts(season) == {"ada": (0, 0, 1), "bob": (1, 1, 1)}
    for entry in (newer, season.entries[0]):
        assert [version.number for version in entry.versions] == [1, 3]
    bobs = season.entries[1].versions[0]
    assert (bobs.skill, bobs.failed_moves) == (Skill(1020, 50), 3)
    assert set(season.meetings) == {
        Meeting(ada.versions[0].id, bobs.id, 1, 1, 0),
        Meeting(bobs.id, newer.versions[-1].id, 1, 0, 0),
    }
    history = ladder.history("ADA")
    assert [(one.number, one.label, one.rating, one.margin) for one in history.versions] == [
        (3, "v1", 980, 98),
        (2, "v2", None, 0),
        (1, "v1", 1005, 98),
    ]
    assert [(game.id, game.winner) for game in history.games] == [(3, 0), (2, None), (1, 0)]
    assert history.games[2].players == (Contestant("ada", 1, 1010), Contestant("bob", 1, 990, 3))


def test_a_history_comes_in_pages_and_odd_numbers_find_nothing(ladder):
    ada, bob = ladder.enter("ada"), ladder.enter("bob")
    ladder.file(*[played(ada, bob)] * (GAMES_PER_PAGE + 2))
    page = ladder.history("ada")
    rest = ladder.history("ada", before=page.games[-1].id)
    assert (len(page.games), page.more, rest.more) == (GAMES_PER_PAGE, True, False)
    assert [game.id for game in rest.games] == [2, 1]
    for number in (-1, 0, 99, 2**31, 2**64 - 1):
        assert ladder.season(number) is None
        assert ladder.history("ada", season=number).problem
        assert reading.read_replay(ladder.database, number).problem
    assert ladder.history("ada", before=-1).games == ()
    assert ladder.history("ada", before=2**64 - 1) == page
    assert ladder.history("no\0body").problem == "No bot on the ladder has that name."


def test_the_cap_deletes_old_games_but_no_counts_and_spares_an_absent_bots(ladder, monkeypatch):
    monkeypatch.setattr(games, "SPARED_GAMES", 2)
    ada, bob, away = map(ladder.enter, ("ada", "bob", "away"))
    ladder.file(*[played(away, ada)] * 3)
    for _ in range(4):
        ladder.file(*[played(ada, bob)] * 5, cap=10 * GAME_BYTES)
    assert [game.id for game in ladder.history("away").games] == [3, 2]
    assert [game.id for game in ladder.history("bob").games] == [23, 22, 21, 20, 19, 18, 17]
    assert reading.read_replay(ladder.database, 1).problem == "That game is not stored."

    ladder.file(played(ada, bob), cap=0)
    ladder.file(played(ada, bob))
    assert [game.id for game in ladder.history("ada").games] == [25]
    assert counts(ladder.season()) == {"ada": (22, 0, 3), "bob": (0, 0, 22), "away": (3, 0, 0)}
    with ladder.database.reading() as db:
        assert db.scalar(sa.select(schema.ladder.c.stored_bytes)) == GAME_BYTES
        assert len(db.execute(sa.select(schema.ladder_seats)).all()) == 2


def test_bots_and_players_share_one_set_of_names(ladder):
    file_result(ladder.database, result(person("ada")))
    ladder.enter("ada")
    ladder.enter("bob")
    assert "someone else's" in ladder.refusal("Ada", author=b"eve")
    assert file_result(ladder.database, result(person("bob", identity=b"eve")))[0].guest
    assert "built-in" in ladder.refusal("Greedy")
    assert entries.enter(ladder.database, Enter(ONE.run, "greedy", None, "")).mark
    assert "is a mark" in ladder.refusal(Action.REMOVE, "greedy")


def test_a_removed_bot_cannot_come_back_until_it_is_restored(ladder):
    rude, bob = ladder.enter("rude"), ladder.enter("bob")
    ladder.enter("second", author=b"rude")
    ladder.order(Action.REMOVE, "Rude")
    ladder.file(played(rude, bob))
    assert "has removed rude" in ladder.refusal("rude", "v2")
    assert "cannot enter another" in ladder.refusal("ruder", author=b"rude")
    assert "someone else's" in ladder.refusal("rude", author=b"a new identity")
    ladder.enter("second", "v2", author=b"rude")
    assert (list(counts(ladder.season())), ladder.season().meetings) == (["bob", "second"], ())
    assert ladder.history("rude").problem
    shown = reading.read_replay(ladder.database, 1)
    assert [one.name for one in shown.game.players] == ["(removed)", "bob"]

    assert "has not been removed" in ladder.refusal(Action.RESTORE, "bob")
    ladder.order(Action.RESTORE, "rude")
    assert ladder.enter("rude").versions[-1].wins == 1


def test_releasing_a_removed_name_lets_only_its_author_back(ladder):
    ladder.enter("rude")
    ladder.order(Action.REMOVE, "rude")
    assert "stays removed" in ladder.order(Action.RELEASE, "rude")
    assert "has removed rude" in ladder.refusal("rude")
    assert ladder.enter("kind", author=b"rude").name == "kind"


def test_a_renamed_bot_keeps_its_entry_under_both_names(ladder):
    rude, bob = ladder.enter("rude"), ladder.enter("bob")
    ladder.file(played(rude, bob))
    file_result(ladder.database, result(person("cy")))
    assert "another bot's" in ladder.refusal(Action.RENAME, "rude", "BOB")
    assert "someone else's" in ladder.refusal(Action.RENAME, "rude", "cy")
    assert "built-in" in ladder.refusal(Action.RENAME, "rude", "hunter")
    assert "No bot" in ladder.refusal(Action.RENAME, "nobody", "dee")
    ladder.order(Action.RENAME, "rude", "kind")
    ladder.order(Action.RENAME, "kind", "Kind")
    for name in ("rude", "kind"):
        entry = ladder.enter(name, author=b"rude")
        assert (entry.id, entry.name) == (rude.id, "Kind")
    assert "someone else's" in ladder.refusal("kind")
    replay = Replay(reading.read_replay(ladder.database, 1).replay)
    assert [one.name for one in replay.games[0].info.players] == ["Kind", "bob"]


def test_a_released_name_takes_its_entry_to_the_next_identity(ladder):
    ada = ladder.enter("typo", author=b"lost")
    ladder.order(Action.RENAME, "typo", "ada")
    ladder.order(Action.RELEASE, "ada")
    assert ladder.enter("ada", author=b"new").id == ada.id
    assert "someone else's" in ladder.refusal("ada", author=b"lost")
    assert ladder.enter("typo", author=b"lost").id != ada.id


def test_closed_entry_admits_only_those_who_have_entered_in_any_season(ladder):
    ada, bob = ladder.enter("ada"), ladder.enter("bob")
    ladder.order(Action.CLOSE)
    assert ladder.refusal("cy") == "The ladder is closed to new entries."
    assert "Season 2 has begun" in ladder.order(Action.SEASON)
    # It began before the order.
    ladder.file(played(ada, bob))
    assert ladder.enter("ada", "v2").versions[-1].number == 1
    old, new = ladder.season(1), ladder.season()
    assert counts(old) == {"ada": (1, 0, 0), "bob": (0, 0, 1)}
    assert (counts(new), new.number, new.open) == ({"ada": (0, 0, 0)}, 2, False)
    assert old.ended_at is not None and new.ended_at is None
    assert (len(ladder.history("ada", season=1).games), ladder.history("ada").games) == (1, ())
    ladder.order(Action.REMOVE, "ada")
    assert (counts(ladder.season(1)), counts(ladder.season())) == (counts(old), {})
    assert ladder.history("ada", season=1).games[0].players[0].name == "ada"
    ladder.order(Action.OPEN)
    # A refusal claimed nothing.
    assert ladder.enter("cy", author=b"another").name == "cy"


def test_a_season_keeps_the_settings_of_its_first_game_but_not_its_time_limit(ladder):
    def propose(rules):
        return seasons.propose_rules(ladder.database, ProposeRules(ONE.run, rules))

    walled, race = GameSettings(walls=(1, 2)), SeasonRules(GameSettings("race"), 900)
    ada, bob = ladder.enter("ada"), ladder.enter("bob")
    for rules in (race, SeasonRules(walled, 500)):
        assert propose(rules) == rules
    ladder.file(played(ada, bob))
    assert propose(race) == SeasonRules(walled, 900)
    ladder.order(Action.SEASON)
    assert propose(race) == ladder.season().rules == race
    assert ladder.season(1).rules == SeasonRules(walled, 900)


def test_a_season_has_room_for_only_so_many_bots_and_versions(ladder, monkeypatch):
    monkeypatch.setattr(entries, "MAX_ENTRIES", 1)
    monkeypatch.setattr(entries, "MAX_VERSIONS", 2)
    ladder.enter("ada")
    ladder.enter("ada", "v2")
    monkeypatch.setattr(reading, "VERSIONS_LISTED", 1)
    assert [one.label for one in ladder.history("ada").versions] == ["v2"]
    assert "2 versions" in ladder.refusal("ada", "v3")
    assert "full" in ladder.refusal("bob")
    ladder.order(Action.REMOVE, "ada")
    assert ladder.enter("bob").name == "bob"


def test_the_lease_passes_on_only_when_it_lapses_or_its_node_restarts(ladder):
    def renew(own, **fields):
        return lease.renew(ladder.database, RenewLease(own, **fields))

    assert renew(TWO, first=True) == ONE
    ladder.lapse()
    assert renew(TWO, take=False) is None
    assert renew(ONE, take=False) == ONE
    restarted = Lease("again", ONE.url)
    assert renew(restarted, first=True) == restarted
    assert renew(ONE) == restarted
    lease.release(ladder.database, ONE.run)
    assert renew(TWO) == restarted
    lease.release(ladder.database, restarted.run)
    rivals = [Lease(f"run {n}", f"ws://{n}") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(renew, rivals))) == 1


def test_a_node_that_lost_the_lease_adds_only_games_that_it_finished_in_time(ladder):
    ada, bob = ladder.enter("ada"), ladder.enter("bob")
    ladder.lapse()
    ladder.file(played(ada, bob, under_lease=False))
    lease.renew(ladder.database, RenewLease(TWO))
    ladder.file(played(ada, bob, None, (1, 1)), played(ada, bob, 1, under_lease=False))
    ladder.file(played(ada, bob, 1, under_lease=False))
    season = ladder.season()
    assert counts(season) == {"ada": (1, 1, 0), "bob": (0, 1, 1)}
    assert season.entries[0].versions[0].skill.rating == 1010
    for write in (lambda: ladder.enter("cy"), lambda: ladder.order(Action.SEASON)):
        with pytest.raises(StoreError, match="taken over"):
            write()


def test_a_version_2_database_gains_the_ladder_and_keeps_its_names(location):
    older_database(location, "2")
    with closing(Database(location)) as database:
        assert reading.read_season(database, None) is None
        assert "someone else's" in Holder(database).refusal("ada", author=b"eve")
        assert Holder(database).enter("ada").name == "ada"
