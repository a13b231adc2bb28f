"""The table and the pairing, on bots whose true ratings are known. No game is really played."""

import heapq
import math
from collections import Counter
from itertools import count
from random import Random
from statistics import correlation, fmean

import pytest

from tailchase_server.bots.catalog import RATINGS
from tailchase_server.ladder import pairing
from tailchase_server.ladder.game import Result
from tailchase_server.ladder.pairing import Pairing
from tailchase_server.ladder.ratings import MEMORY, expected_score
from tailchase_server.ladder.table import (
    MAX_PROVISIONAL_GAMES,
    PROVISIONAL_GAMES,
    Performance,
    Table,
)
from tailchase_server.store.ladder_messages import Entry, Season, Skill, Version

MARKS = ("easy", "greedy", "normal", "tricky", "hard")
QUICK, SLOW = 0.002, 0.4


class Simulation:
    def __init__(self, strengths, paces=None):
        self.table, self.luck = Table(Season(1, None, None, True, (), ())), Random(1)
        self.pairing = Pairing(self.table, self.luck)
        self.strengths = {name: RATINGS[name] for name in MARKS} | strengths
        self.paces, self.now, self.pairs = paces or {}, 0.0, Counter()
        self._ids, self._playing, self.failing = count(1), [], set()
        self.marks = [self.enter(name) for name in MARKS]
        self.bots = {name: self.enter(name) for name in strengths}
        self.free = list(self.bots.values())

    def enter(self, name):
        version = Version(next(self._ids), 1, "v", 0)
        return self.table.enter(
            Entry(list(self.strengths).index(name), name, name in MARKS, (version,))
        )

    def row(self, name):
        return next(row for row in self.table.standings().rows if row.name == name)

    def game(self, first, second, points=None):
        if points is None:
            own, rival = (Skill(self.strengths[one.name], 0) for one in (first, second))
            points = float(self.luck.random() < expected_score(own, rival))
        self.table.record(
            Performance(first, first.version, points),
            Performance(second, second.version, 1 - points),
        )

    def next_pair(self, *free):
        return self.pairing.next_pair(free or self.free, self.bots.values(), self.marks, self.now)

    def run(self, pairs=math.inf, seconds=math.inf):
        goal, end = self.pairs.total() + pairs, self.now + seconds
        while self.pairs.total() < goal and self.now < end:
            while pair := self.next_pair():
                self._start(pair)
            self.now += 0.25
            while self._playing and self._playing[0][0] <= self.now:
                self._finish(*heapq.heappop(self._playing)[2:])
        return self

    def play(self, pair):
        self.game(*pair.seats)
        failed = tuple(10 * (one.name in self.failing) for one in pair.seats)
        paces = tuple(map(self._pace, pair.seats))
        self.pairing.note_game(pair, Result(0, "", False, 10, b"", failed, paces), self.now)

    def _pace(self, bot):
        return self.paces.get(bot.name, QUICK)

    def _start(self, pair):
        self.free = [bot for bot in self.free if bot not in pair.seats]
        pace = max(self._pace(one) for one in pair.seats if not one.mark)
        end = self.now + pace * self.luck.uniform(200, 2000)
        heapq.heappush(self._playing, (end, next(self._ids), pair, self.now))

    def _finish(self, pair, began):
        while pair.games_left:
            self.play(pair)
        self.pairs[frozenset(one.name for one in pair.seats)] += 1
        self.pairing.stop(pair, began, self.now)
        self.free += [one for one in pair.seats if not one.mark]


@pytest.fixture(scope="module")
def field():
    return Simulation({f"bot{n}": 500 + 140 * n for n in range(30)}).run(750)


def test_the_order_is_learnt_in_under_two_round_robins_of_pairs(field):
    ratings = [field.row(name).rating for name in field.bots]
    places = [sorted(ratings).index(rating) for rating in ratings]
    assert correlation(places, range(30)) > 0.97


def test_the_intervals_hold_the_true_ratings(field):
    errors = {name: field.row(name).rating - field.strengths[name] for name in field.bots}
    assert sum(abs(error) <= field.row(name).margin for name, error in errors.items()) >= 26
    assert fmean(field.row(name).margin for name in field.bots) < 350


def test_every_bot_gets_its_share_of_games_and_many_rivals(field):
    games = [field.row(name).games for name in field.bots]
    assert min(games) > 0.7 * fmean(games)
    assert all(sum(name in pair for pair in field.pairs) >= 10 for name in field.bots)


def test_marks_never_move_and_take_no_rank(field):
    rows = field.table.standings().rows
    assert {row.name: (row.rating, row.margin, row.rank) for row in rows if row.mark} == {
        name: (RATINGS[name], 0, None) for name in MARKS
    }
    assert [row.rank for row in rows if not row.mark] == list(range(1, 31))
    assert [row.rating for row in rows] == sorted((row.rating for row in rows), reverse=True)


@pytest.mark.parametrize("bots", [2, 3, 4])
def test_a_few_bots_all_meet_each_other_and_the_marks(bots):
    played = Simulation({f"bot{n}": 2000 + 100 * n for n in range(bots)}).run(200).pairs
    among_bots = [times for pair, times in played.items() if pair.isdisjoint(MARKS)]
    assert len(among_bots) == bots * (bots - 1) // 2
    assert min(among_bots) >= 10
    assert played.total() - sum(among_bots) >= 20


def test_at_first_slow_bots_play_only_marks_and_each_other():
    names = ("quick", "quicker", "slow", "slower")
    paces = {"slow": SLOW / 4, "slower": SLOW / 3}
    ladder = Simulation(dict.fromkeys(names, 2000), paces).run(seconds=pairing.SPARE_AFTER_SECONDS)
    assert {pair for pair in ladder.pairs if pair.isdisjoint(MARKS)} == {
        frozenset(names[:2]),
        frozenset(names[2:]),
    }


def test_a_slow_bot_costs_a_new_version_no_time():
    alone = Simulation({"quick": 2000}).run(50)
    beside = Simulation({"quick": 2000, "slow": 2000}, {"slow": SLOW}).run(50)
    assert beside.now == pytest.approx(alone.now, rel=0.2)


def test_a_slow_bot_meets_an_older_version_in_a_fifth_of_that_ones_time():
    def games(**paces):
        names = dict.fromkeys(["quick", *paces], 2000)
        ladder = Simulation(names, {"quick": 0.01, **paces}).run(seconds=7200)
        return ladder.row("quick").games, ladder.pairs[frozenset(("quick", "slow"))]

    (alone, _), (beside, met) = games(), games(slow=SLOW / 4)
    assert met >= 5
    assert beside > 0.75 * alone


def test_two_bots_that_are_left_on_slow_down_but_a_newcomer_plays_them_at_once(monkeypatch):
    monkeypatch.setattr(pairing, "MEMORY", 50)
    ladder = Simulation({"ada": 2000, "bob": 2000, "cy": 2000})
    newcomer = ladder.free.pop()
    before = ladder.run(100).pairs.total()
    assert 8 <= ladder.run(seconds=600).pairs.total() - before <= 20
    ladder.free.append(newcomer)
    ladder.run(seconds=60)
    assert ladder.pairs[frozenset(("ada", "cy"))] + ladder.pairs[frozenset(("bob", "cy"))] >= 8


@pytest.fixture
def meeting():
    """Three bots, and a pair between two of them that has just been chosen."""
    ladder = Simulation(dict.fromkeys(("ada", "bob", "cy"), 2000))
    for bot in ladder.bots.values():
        pair = ladder.next_pair(bot)
        ladder.play(pair)
        ladder.play(pair)
    return ladder, ladder.next_pair(), *ladder.bots.values()


def test_a_pair_that_is_cut_short_is_resumed_when_both_are_next_free(meeting):
    ladder, pair, *bots = meeting
    first, second = pair.seats
    ladder.play(pair)
    ladder.pairing.stop(pair, 0, 1)
    ladder.now = 100
    assert second not in ladder.next_pair(first).seats
    assert ladder.next_pair(*bots) is pair
    assert (pair.seats, pair.games_left) == ((second, first), 1)
    assert ladder.next_pair(*bots) is not pair


def test_a_bot_that_declines_gets_no_other_game_and_holds_its_rival_little(meeting):
    ladder, pair, *_ = meeting
    shy, rival = pair.seats
    pair.declined_by = [shy]
    ladder.pairing.stop(pair, 0, 20)
    ladder.now = 99
    assert ladder.next_pair(shy) is None
    assert shy not in ladder.next_pair(shy, rival).seats
    assert shy in ladder.pairing.next_pair([shy], [shy], ladder.marks, ladder.now).seats
    ladder.now = 100
    assert ladder.next_pair(shy, rival) is pair


def test_a_new_version_of_either_bot_ends_an_unfinished_pair(meeting):
    ladder, pair, *_ = meeting
    shy, rival = pair.seats
    pair.declined_by = [shy]
    ladder.pairing.stop(pair, 0, 1)
    ladder.enter(rival.name)
    ladder.now = 100
    assert ladder.next_pair(shy) not in (None, pair)


def test_a_bot_that_dies_at_once_cannot_flood_the_ladder():
    ladder = Simulation({"broken": 0}, {"broken": 0}).run(20)
    assert ladder.now >= 19 * pairing.MIN_PAIR_SECONDS


def test_a_version_that_keeps_failing_plays_only_marks_and_seldom_until_it_is_replaced():
    ladder = Simulation({"broken": 0, "ada": 2000})
    ladder.failing.add("broken")
    assert ladder.run(seconds=600).row("broken").games <= 30
    assert not ladder.pairs[frozenset(("ada", "broken"))]
    ladder.failing.clear()
    ladder.enter("broken")
    assert ladder.run(seconds=15).pairs[frozenset(("ada", "broken"))]


def test_the_worst_bot_is_not_first_while_the_others_are_provisional():
    ladder = Simulation({"worst": 0, "ada": 2000})
    for _ in range(PROVISIONAL_GAMES):
        ladder.game(ladder.bots["worst"], ladder.marks[0], points=0)
    ladder.game(ladder.bots["ada"], ladder.marks[-1], points=1)
    assert (ladder.row("ada").rank, ladder.row("worst").rank) == (None, 2)


def test_a_new_version_starts_from_the_last_and_moves_quickly():
    ladder = Simulation({"ada": 1200, "bob": 2000, "cy": 3000}).run(300)
    before = ladder.row("ada")
    ladder.strengths["ada"] = 3800
    ladder.enter("ada")
    fresh = ladder.row("ada")
    assert (fresh.rating, fresh.games) == (before.rating, before.games)
    assert fresh.provisional and fresh.rank is None and fresh.margin > 3 * before.margin
    while ladder.row("ada").games < before.games + 2 * PROVISIONAL_GAMES:
        ladder.run(1)
    assert ladder.row("ada").rating > ladder.row("cy").rating


def test_the_more_a_bot_has_played_the_longer_a_new_version_waits_for_a_rank():
    ladder, waits = Simulation({"ada": 2000}), []
    for _ in range(6):
        ada = ladder.enter("ada")
        while ladder.row("ada").rank is None:
            ladder.game(ada, ladder.marks[1])
        waits.append(ada.version.games)
    assert waits == [20, 20, 40, 80, MAX_PROVISIONAL_GAMES, MAX_PROVISIONAL_GAMES]


def test_a_version_that_is_gone_back_to_starts_from_the_rating_that_it_had():
    good, bad = Version(1, 1, "good", 0, Skill(3000, 50)), Version(2, 2, "bad", 0, Skill(900, 50))
    before, undone = (
        Entry(1, "ada", False, (good, bad, *more)) for more in ((), [Version(3, 3, "good", 0)])
    )
    running, restarted = (
        Table(Season(1, None, None, True, (one,), ())) for one in (before, undone)
    )
    running.enter(undone)
    assert running.standings() == restarted.standings()
    assert running.standings().rows[0].rating == 3000


def test_a_version_entered_during_a_game_does_not_escape_its_result():
    ladder = Simulation({"ada": 2000})
    ada, easy = ladder.bots["ada"], ladder.marks[0]
    before, playing = ladder.row("ada").rating, ada.version
    ladder.enter("ada")
    ladder.table.record(Performance(ada, playing, 0), Performance(easy, easy.version, 1))
    assert ladder.row("ada").rating < before - 500


def test_a_rating_stands_still_while_its_bot_is_away():
    ladder = Simulation({"ada": 2500, "bob": 2000}).run(40)
    before = ladder.row("ada")
    for _ in range(50):
        ladder.game(ladder.bots["bob"], ladder.marks[0], points=0)
    assert (ladder.row("ada").rating, ladder.row("ada").margin) == (before.rating, before.margin)


def test_a_lucky_start_does_not_top_the_table_once_its_bot_has_left():
    ladder = Simulation({"lucky": 0, "steady": 2300})
    lucky, steady = ladder.bots.values()
    for _ in range(100):
        ladder.game(steady, ladder.marks[1])
    for _ in range(2):
        ladder.game(lucky, ladder.marks[1], points=1)

    def order(*connected):
        return [row.name for row in ladder.table.standings(connected).rows if not row.mark]

    assert (order(lucky), order()) == (["lucky", "steady"], ["steady", "lucky"])


def test_beating_the_weak_for_ever_gains_little():
    ladder = Simulation({"ada": 4000})
    ada = ladder.bots["ada"]
    for _ in range(40):
        ladder.game(ada, ladder.marks[-1])
    before = ladder.row("ada").rating
    for _ in range(500):
        ladder.game(ada, ladder.marks[0], points=1)
    assert ladder.row("ada").rating - before < ladder.row("ada").margin


def test_a_bot_that_changes_without_a_new_version_is_followed():
    ladder = Simulation({"ada": 1500})
    for strength, games in ((1500, 4 * MEMORY), (2700, 3 * MEMORY)):
        ladder.strengths["ada"] = strength
        for _ in range(games):
            ladder.game(ladder.bots["ada"], ladder.marks[1])
    assert ladder.row("ada").rating == pytest.approx(2700, abs=150)
