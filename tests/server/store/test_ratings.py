"""The built-in bots' fixed ratings, and how a person's compares with them."""

import random
from itertools import pairwise
from statistics import fmean

import pytest

from tailchase_server.bots.catalog import BUILT_IN, RATINGS
from tailchase_server.store import schema, standings
from tailchase_server.store.filing import file_result
from tailchase_server.store.ratings import MAX_LEAD, Skill, rate, settled
from tailchase_server.store.standings import read_scores
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.rooms import DIFFICULTIES
from tests.stores import bot, person, result


def listed(database, name="ada"):
    return read_scores(database, name, name.encode()).ratings


def after_duels(level, wins, skill=None):
    skill = skill or Skill()
    for won in wins:
        entrants = person("ada", 1 if won else 2), bot(level, 2 if won else 1)
        skill, _ = rate(entrants, [skill, Skill()])
    return skill


def test_each_bot_that_plays_rivals_has_a_rating_and_the_levels_rise():
    duelists = {name for name, kind in BUILT_IN.items() if not kind.refusal(GameSettings(), 2)}
    assert set(RATINGS) == duelists
    assert all(RATINGS[lower] < RATINGS[higher] for lower, higher in pairwise(DIFFICULTIES))
    assert (RATINGS["easy"], RATINGS["hunter"]) == (Skill().rating, RATINGS["brutal"])


def test_a_fresh_database_lists_them_in_order(database):
    ratings = listed(database)
    assert [(one.name, one.rating, one.matches, one.bot) for one in ratings] == [
        (name, rating, 0, True) for name, rating in RATINGS.items()
    ]
    assert [one.rank for one in ratings] == [1, 1, *range(3, len(RATINGS) + 1)]


def test_no_match_moves_them_but_a_hosts_bot_and_a_namesake_move(database):
    for winner in (bot("easy"), person("hard"), bot("mine")):
        _, beaten = file_result(database, result(winner, bot("brutal", 2)))
        assert (beaten.rating, beaten.rating_change) == (RATINGS["brutal"], None)
    ratings = {(one.name, one.bot): one for one in listed(database)}
    assert {name: ratings[name, True].rating for name in RATINGS} == RATINGS
    assert ratings["brutal", True].matches == 3
    assert 1000 < ratings["mine", True].rating == ratings["hard", False].rating < RATINGS["hard"]


def test_what_a_released_node_stores_for_them_is_ignored(database):
    file_result(database, result(bot("easy"), bot("hard", 2)))
    before = listed(database)
    with database.writing() as db:
        db.execute(schema.players.update().values(mu=900, sigma=1, rating=36_880))
    assert listed(database) == before
    ada, _ = file_result(database, result(person("ada"), bot("easy", 2)))
    assert ada.rating == after_duels("easy", [True]).rating


@pytest.mark.parametrize(
    ("crowd", "ranks"),
    [(60, [61, 61, *range(63, 72)]), (997, [998, 998, 1000, *[None] * 8])],
)
def test_they_are_listed_and_ranked_below_a_crowd(database, crowd, ranks):
    file_result(database, result(person("ada", 2), bot("easy")))
    strong = {"bot": False, "rating": 99_000, "rated_matches": 1}
    with database.writing() as db:
        rows = [{"name": f"p{n}", "name_key": f"p{n}", **strong} for n in range(crowd)]
        db.execute(schema.players.insert(), rows)
    below = listed(database)[standings.RATINGS_LISTED :]
    assert [one.name for one in below] == [*RATINGS, "ada"]
    assert [one.rank for one in below] == ranks


@pytest.mark.parametrize("matches", [50, 300])
def test_a_player_as_strong_as_normal_settles_near_it(matches):
    luck = random.Random(1)
    skills = [after_duels("normal", luck.choices((True, False), k=matches)) for _ in range(60)]
    assert fmean(skill.rating for skill in skills) == pytest.approx(RATINGS["normal"], abs=100)


def test_beating_easy_stops_paying_but_losing_to_it_still_costs():
    farmer = after_duels("easy", [True] * 2000)
    assert RATINGS["easy"] + MAX_LEAD <= farmer.rating < RATINGS["hard"]
    assert after_duels("easy", [True], farmer) == farmer
    assert after_duels("easy", [False], farmer).rating < farmer.rating
    assert after_duels("normal", [True], farmer).rating > farmer.rating


def test_a_rating_still_moves_after_many_matches():
    regular = after_duels("normal", [True, False] * 500)
    assert after_duels("normal", [True], regular).rating > regular.rating + 30


def test_someone_the_model_was_already_surer_of_loses_nothing_by_it():
    veteran = Skill(settled(RATINGS["normal"]).mu, sigma=2)
    assert after_duels("normal", [True, False], veteran).rating == pytest.approx(
        veteran.rating, abs=5
    )
