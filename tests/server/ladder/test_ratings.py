"""The table and the pairing, on bots whose true ratings are known. No game is really played."""

import heapq
from collections import Counter
from itertools import count
from random import Random
from statistics import correlation, fmean

import pytest

from tailchase_server.bots.catalog import RATINGS
from tailchase_server.ladder import pairing
from tailchase_server.ladder.pairing import Candidate, next_pair
from tailchase_server.ladder.ratings import MEMORY, expected_score
from tailchase_server.ladder.table import PROVISIONAL_GAMES, Performance, Table
from tailchase_server.store.ladder_messages import Entry, Season, Skill, Version

MARKS = ("easy", "greedy", "normal", "tricky", "hard")
QUICK, SLOW = 0.002, 0.4


class Simulation:
    def __init__(self, strengths, paces=None):
        self.table, self.luck = Table(Season(1, 0, None, True, (), ())), Random(1)
        self.strengths = {name: RATINGS[name] for name in MARKS} | strengths
        self.paces, self.now, self.pairs = paces or {}, 0.0, Counter()
        self._ids, self._playing = count(1), []
        self.marks = [self.enter(name) for name in MARKS]
        self.bots = {name: Candidate(self.enter(name)) for name in strengths}
        self._free = list(self.bots.values())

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

    def run(self, pairs):
        goal = self.pairs.total() + pairs
        while self.pairs.total() < goal:
            everyone = self.bots.values()
            while pair := next_pair(
                self.table, self._free, everyone, self.marks, self.now, self.luck
            ):
                self._start(pair)
            self.now += 0.25
            while self._playing and self._playing[0][0] <= self.now:
                self._finish(*heapq.heappop(self._playing)[2:])
        return self

    def _pace(self, bot):
        return self.paces.get(bot.competitor.name, QUICK)

    def _start(self, pair):
        bots = [one for one in pair if isinstance(one, Candidate)]
        self._free = [bot for bot in self._free if bot not in bots]
        seconds = max(map(self._pace, bots)) * self.luck.uniform(200, 2000)
        heapq.heappush(self._playing, (self.now + seconds, next(self._ids), pair, bots, self.now))

    def _finish(self, pair, bots, began):
        first, second = (getattr(one, "competitor", one) for one in pair)
        self.game(first, second)
        self.game(second, first)
        self.pairs[frozenset((first.name, second.name))] += 1
        for bot in bots:
            bot.note_pace(bot.competitor.version, self._pace(bot))
            bot.note_pair(began, self.now)
            self._free.append(bot)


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


def test_slow_bots_play_only_marks_and_each_other():
    names = ("quick", "quicker", "slow", "slower")
    paces = {"slow": SLOW / 4, "slower": SLOW / 3}
    played = Simulation(dict.fromkeys(names, 2000), paces).run(1500).pairs
    assert {pair for pair in played if pair.isdisjoint(MARKS)} == {
        frozenset(names[:2]),
        frozenset(names[2:]),
    }


def test_a_slow_bot_costs_a_quick_one_no_time():
    alone = Simulation({"quick": 2000}).run(50)
    beside = Simulation({"quick": 2000, "slow": 2000}, {"slow": SLOW}).run(50)
    assert beside.now == pytest.approx(alone.now, rel=0.2)


def test_a_bot_that_dies_at_once_cannot_flood_the_ladder():
    ladder = Simulation({"broken": 0}, {"broken": 0}).run(20)
    assert ladder.now >= 19 * pairing.MIN_PAIR_SECONDS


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
    assert ladder.row("ada").rank == 1


def test_a_version_entered_during_a_game_does_not_escape_its_result():
    ladder = Simulation({"ada": 2000})
    ada, easy = ladder.bots["ada"].competitor, ladder.marks[0]
    before, playing = ladder.row("ada").rating, ada.version
    ladder.enter("ada")
    ladder.table.record(Performance(ada, playing, 0), Performance(easy, easy.version, 1))
    assert ladder.row("ada").rating < before - 500


def test_a_rating_stands_still_while_its_bot_is_away():
    ladder = Simulation({"ada": 2500, "bob": 2000}).run(40)
    before = ladder.row("ada")
    for _ in range(50):
        ladder.game(ladder.bots["bob"].competitor, ladder.marks[0], points=0)
    assert (ladder.row("ada").rating, ladder.row("ada").margin) == (before.rating, before.margin)


def test_a_lucky_start_does_not_top_the_table_once_its_bot_has_left():
    ladder = Simulation({"lucky": 0, "steady": 2300})
    lucky, steady = (bot.competitor for bot in ladder.bots.values())
    for _ in range(100):
        ladder.game(steady, ladder.marks[1])
    for _ in range(2):
        ladder.game(lucky, ladder.marks[1], points=1)

    def order(*connected):
        return [row.name for row in ladder.table.standings(connected).rows if not row.mark]

    assert (order(lucky), order()) == (["lucky", "steady"], ["steady", "lucky"])


def test_beating_the_weak_for_ever_gains_little():
    ladder = Simulation({"ada": 4000})
    ada = ladder.bots["ada"].competitor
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
            ladder.game(ladder.bots["ada"].competitor, ladder.marks[1])
    assert ladder.row("ada").rating == pytest.approx(2700, abs=150)
