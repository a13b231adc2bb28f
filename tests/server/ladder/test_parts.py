"""The ladder's smaller parts, each by itself."""

import pytest

from tailchase_server.cli.ladder_terms import DEFAULT_MARKS, ladder_terms
from tailchase_server.cli.options import Options
from tailchase_server.ladder import share, viewers
from tailchase_server.ladder.featured import HOLD_SECONDS, STALE_SECONDS, Featured
from tailchase_server.play.client import Client
from tailchase_server.room.seats import Member
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.codec import decode_from_server
from tailchase_shared.protocol.ladder import Contestant, GameRecord, Standings
from tests.wire import until


def offer(featured, label, ratings, now, ticks=300, forfeited=False):
    players = tuple(Contestant("bot", 1, rating) for rating in ratings)
    featured.offer(GameRecord(None, 0, players, 0, "", ticks), label, now, forfeited=forfeited)


def test_the_featured_game_is_the_best_since_the_last_was_shown():
    featured = Featured()
    offer(featured, b"uneven", (5000, 1000), 0)
    offer(featured, b"best", (3000, 2900), 0)
    offer(featured, b"forfeit", (5000, 4000), 0, forfeited=True)
    offer(featured, b"blink", (5000, 4000), 0, ticks=3)
    assert featured.show(1).replay == b"best"
    offer(featured, b"next", (1000, 1000), 2)
    assert featured.show(3).replay == b"best"
    assert featured.show(1 + HOLD_SECONDS).replay == featured.show(99).replay == b"next"


def test_a_projector_that_comes_late_is_not_shown_an_old_game():
    featured = Featured()
    offer(featured, b"old", (5000, 5000), 0)
    offer(featured, b"new", (1000, 1000), STALE_SECONDS + 1)
    assert featured.show(STALE_SECONDS + 2).replay == b"new"


class Reader:
    def __init__(self):
        self.writable, self.games = True, []

    def deliver(self, frame):
        self.games.append(decode_from_server(frame).games)

    def offer(self, frame):
        if self.writable:
            self.deliver(frame)
        return self.writable


async def test_a_slow_reader_gets_only_the_latest_standings(monkeypatch):
    monkeypatch.setattr(viewers, "GAP_SECONDS", 0)
    latest, quick, slow = [Standings()], Reader(), Reader()
    watching = viewers.Viewers(lambda: latest[-1])
    clients = [
        Client(Member(number, "viewer", None, "", frozenset()), reader, first_release=False)
        for number, reader in enumerate((quick, slow))
    ]
    for client in clients:
        watching.add(client)
    slow.writable = False
    for games in (1, 2, 3):
        latest.append(Standings(games=games))
        watching.changed()
        await until(lambda: quick.games[-1] == latest[-1].games)
    slow.writable = True
    watching.catch_up(clients[1])
    await until(lambda: len(slow.games) == 2)
    assert (quick.games, slow.games) == ([0, 1, 2, 3], [0, 3])


class Machine:
    """Clocks that only work and sleep move."""

    def __init__(self, monkeypatch):
        self.now = self.used = 0.0
        monkeypatch.setattr(share, "time", self)
        monkeypatch.setattr(share.asyncio, "sleep", self.sleep)

    def monotonic(self):
        return self.now

    def thread_time(self):
        return self.used

    def work(self, seconds):
        self.now, self.used = self.now + seconds, self.used + seconds

    async def sleep(self, seconds):
        self.now += max(0, seconds)


@pytest.mark.parametrize("wanted", [0.1, 0.5, 1])
async def test_the_loop_is_kept_to_the_share(monkeypatch, wanted):
    machine, limit = Machine(monkeypatch), share.LoopShare(wanted)
    for _ in range(2000):
        await limit.turn()
        machine.work(0.0003)
    assert machine.used / machine.now == pytest.approx(wanted, rel=0.02)


async def test_a_busy_server_slows_the_ladder_but_never_stops_it(monkeypatch):
    machine, limit = Machine(monkeypatch), share.LoopShare(0.5)
    machine.work(60)
    await limit.turn()
    assert machine.now == pytest.approx(60 + share.MAX_WAIT_SECONDS)


def test_the_terms_follow_the_options():
    usual = ladder_terms(Options(timeout_ms=80))
    assert (str(usual.rules), usual.share) == ("survival 38x18, 80 ms a move", 0.5)
    assert tuple(mark.name for mark in usual.marks) == DEFAULT_MARKS
    chosen = ladder_terms(Options(ladder_rules=" Race", ladder_mark=("Easy, normal", "easy")))
    assert (chosen.rules.settings.rules, [mark.name for mark in chosen.marks]) == (
        "race",
        ["easy", "normal"],
    )


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"ladder_rules": "chess"}, "There are no rules called 'chess'"),
        ({"ladder_rules": "daily"}, "The ladder cannot start"),
        ({"ladder_size": "big"}, "'big' is not a size"),
        ({"ladder_size": "100x100"}, "may have 2,500 cells, not 100x100"),
        ({"ladder_map": "missing.txt"}, "missing.txt"),
        ({"ladder_mark": ("filler",)}, "'filler' cannot be a mark. Try easy, greedy"),
        ({"max_connected_bots": 0}, "--max-connected-bots is 0"),
    ],
)
def test_terms_that_cannot_be_played_are_refused(options, problem):
    with pytest.raises(SettingsError, match=problem):
        ladder_terms(Options(**options))
