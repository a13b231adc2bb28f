"""Who plays whom, and when. It is given the time, and has no clock, socket or task."""

import secrets
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from random import Random

from tailchase_server.ladder.game import Result
from tailchase_server.ladder.ratings import MEMORY, expected_score
from tailchase_server.ladder.table import Competitor, RatedVersion, Table
from tailchase_shared.game.settings import MAX_SEED

GAMES_PER_PAIR = 2
# Between the starts of one bot's pairs. A bot that dies at once would otherwise fill the storage.
MIN_PAIR_SECONDS = 0.5
# Between the pairs of a version that keeps failing, or has played more games than a rating
# remembers. Its games teach nothing, and in a night they would displace every other replay.
MAX_PAUSE_SECONDS = 60.0
# A free bot waits for a choice of rivals for this share of the time that its last pair took.
PATIENCE = 0.5
MAX_WAIT_SECONDS = 60.0
# A bot is too slow for another if it takes over this many times as long a move, plus the slack.
SLOWER_BY = 3
SLACK_SECONDS = 0.025
# A version gives this share of its time to bots that are too slow for it, or their ratings would
# rest on the marks alone. It does so once it is so old that its author no longer waits for results.
SPARE_SHARE = 0.2
SPARE_AFTER_SECONDS = 900.0

# Even a foregone result is worth this much beside an even game's 0.25, since some bots beat the
# very ones that their ratings say they should not.
_UPSET = 0.02
# A game against a mark also ties the whole field to the scale. With too few of those, all the
# ratings drift together, beyond what their intervals say.
_MARK_WORTH = 2.5
# Of a bot's games, unless no other bot is free. In a small field, marks would crowd out the rest.
_MAX_MARK_SHARE = 0.25
# One quick game does not make a slow bot quick.
_PACE_MEMORY = 0.7


@dataclass(eq=False)
class Pair:
    """Two games between two versions, on one seed, with the seats swapped."""

    # By seat, in the next game.
    seats: tuple[Competitor, ...]
    versions: frozenset[RatedVersion]
    # No bot may be able to guess it, since it decides the food.
    seed: int = field(default_factory=lambda: secrets.randbelow(MAX_SEED))
    games_left: int = GAMES_PER_PAIR
    # Those that did not get ready for the next game, and when it may be offered again.
    declined_by: Collection[Competitor] = ()
    resumes_at: float = 0.0

    @property
    def outdated(self) -> bool:
        return any(one.version not in self.versions for one in self.seats)


@dataclass
class _Timing:
    # The bot plays no sooner, waits for more rivals no longer, and meets a slow one no sooner.
    rests_until: float = 0.0
    waits_until: float = 0.0
    spares_from: float = 0.0
    # The version that played last, the seconds that it takes a move, and in how many games in a
    # row most of its moves have failed.
    version: RatedVersion | None = None
    pace: float = 0.0
    failed_games: int = 0


class Pairing:
    """Chooses a season's pairs. A bot cannot change that choice by declining, leaving or coming
    back: what is known of it outlasts its connection, and a pair that is cut short is resumed."""

    def __init__(self, table: Table, luck: Random) -> None:
        self._table, self._luck = table, luck
        self._timings: dict[Competitor, _Timing] = defaultdict(_Timing)
        self._unfinished: list[Pair] = []

    def next_pair(
        self,
        free: Collection[Competitor],
        connected: Collection[Competitor],
        marks: Sequence[Competitor],
        now: float,
    ) -> Pair | None:
        """Give it back to `stop`. `marks` are those that can play, and are not among the others."""
        timings = self._timings
        rested = [bot for bot in free if timings[bot].rests_until <= now]
        at_hand, excluded = {*rested, *marks}, set[Competitor]()
        self._unfinished = [pair for pair in self._unfinished if not pair.outdated]
        for pair in self._unfinished:
            if all(one.mark or one in connected for one in pair.seats) and self.may_play(pair, now):
                if now >= pair.resumes_at and at_hand.issuperset(pair.seats):
                    self._unfinished.remove(pair)
                    return pair
                # Or a bot could decline every game against a rival that it fears.
                excluded.update(pair.declined_by)
        rested = sorted(
            (bot for bot in rested if bot not in excluded), key=lambda bot: timings[bot].rests_until
        )
        return self._new_pair(rested, connected, marks, now)

    def may_play(self, pair: Pair, now: float) -> bool:
        """Whether the pair has a game left, for which neither bot is too slow."""
        quick = self._held_up(pair)
        return pair.games_left > 0 and (quick is None or self._has_spare_time(quick, now))

    def note_game(self, pair: Pair, result: Result, now: float) -> None:
        """Its next game has been played."""
        for bot, pace, failed in zip(pair.seats, result.paces, result.failed_moves, strict=True):
            if bot.mark or bot.version not in pair.versions:
                continue
            if (timing := self._timings[bot]).version is not bot.version:
                timing = _Timing(spares_from=now + SPARE_AFTER_SECONDS, version=bot.version)
                self._timings[bot] = timing
            timing.pace = max(pace, _PACE_MEMORY * timing.pace)
            broken = failed > result.ticks / 2
            timing.failed_games = timing.failed_games + 1 if broken else 0
        pair.seats, pair.games_left, pair.declined_by = pair.seats[::-1], pair.games_left - 1, ()

    def stop(self, pair: Pair, began: float, now: float) -> None:
        """Its bots are free again. Any games that it has left come first when both next are."""
        took = now - began
        for bot in pair.seats:
            timing = self._timings[bot]
            timing.rests_until = max(now, began + MIN_PAIR_SECONDS)
            timing.waits_until = timing.rests_until + min(MAX_WAIT_SECONDS, PATIENCE * took)
        spares_from = began + took / SPARE_SHARE
        if (quick := self._held_up(pair)) is not None:
            timing = self._timings[quick]
            timing.spares_from = max(timing.spares_from, spares_from)
        if pair.games_left:
            # A bot may take its time over declining.
            pair.resumes_at = spares_from if pair.declined_by else now
            self._unfinished.append(pair)

    def _new_pair(
        self,
        rested: Sequence[Competitor],
        connected: Collection[Competitor],
        marks: Sequence[Competitor],
        now: float,
    ) -> Pair | None:
        """The first bot that may choose, with the rival from which most is learnt.

        Bots come free two at a time, so pairing at once would only repeat the last pair. A bot
        therefore waits, for a while, until a fair part of its possible rivals are free.
        """
        paces = {bot: pace for bot in connected if (pace := self._pace(bot)) is not None}
        timed, all_paces = [bot for bot in rested if bot in paces], sorted(paces.values())
        sparing = {bot for bot in paces if self._has_spare_time(bot, now)}
        quickest_sparing = min((paces[bot] for bot in sparing), default=float("inf"))
        for bot in rested:
            timing, rivals = self._timings[bot], []
            if now < timing.rests_until + self._pause(bot):
                continue
            # Any other plays a mark, which shows whether it works and how fast.
            if bot in paces:
                least, most = _like_paces(paces[bot])
                rivals = [one for one in timed if one is not bot and least <= paces[one] <= most]
                quicker = [one for one in timed if paces[one] < least and one in sparing]
                peers = bisect_right(all_paces, most) - bisect_left(all_paces, least) - 1
                few = len(rivals) < min(peers, max(2, peers // 3)) or quickest_sparing < least
                if few and not quicker and now < timing.waits_until:
                    continue
                rivals += quicker
            if not rivals or _share_against(marks, bot) < _MAX_MARK_SHARE:
                rivals += marks
            if rivals:
                self._luck.shuffle(rivals)
                seats = [bot, max(rivals, key=lambda rival: self._worth(bot, rival))]
                self._luck.shuffle(seats)
                return Pair(tuple(seats), frozenset(one.version for one in seats))
        return None

    def _pace(self, bot: Competitor) -> float | None:
        """None for a mark, and for a version that has not played or keeps failing."""
        timing = self._timings[bot]
        works = timing.version is bot.version and timing.failed_games < GAMES_PER_PAIR
        return timing.pace if works else None

    def _pause(self, bot: Competitor) -> float:
        """Before it chooses a rival. Unless it keeps failing, others may choose it meanwhile."""
        timing = self._timings[bot]
        if bot.version.games >= MEMORY:
            return MAX_PAUSE_SECONDS
        if timing.version is bot.version and timing.failed_games >= GAMES_PER_PAIR:
            return min(MAX_PAUSE_SECONDS, timing.failed_games**2 / 2)
        return 0.0

    def _held_up(self, pair: Pair) -> Competitor | None:
        """The bot for which the other is too slow, if either is."""
        for bot, rival in (pair.seats, pair.seats[::-1]):
            own, theirs = self._pace(bot), self._pace(rival)
            if own is not None and theirs is not None and theirs > _like_paces(own)[1]:
                return bot
        return None

    def _has_spare_time(self, bot: Competitor, now: float) -> bool:
        return not bot.provisional and now >= self._timings[bot].spares_from

    def _worth(self, bot: Competitor, rival: Competitor) -> float:
        """Most is learnt from an even game, about a bot that is little known, from a new rival."""
        assert bot.version.evidence is not None
        own, theirs = self._table.skill(bot.version), self._table.skill(rival.version)
        expected = expected_score(own, theirs)
        doubt = own.deviation**2 * (_MARK_WORTH if rival.mark else 1) + theirs.deviation**2
        pairs_played = bot.version.evidence.games_against(rival.version.id) / GAMES_PER_PAIR
        return (expected * (1 - expected) + _UPSET) * doubt / (1 + pairs_played)


def _like_paces(pace: float) -> tuple[float, float]:
    return (pace - SLACK_SECONDS) / SLOWER_BY, pace * SLOWER_BY + SLACK_SECONDS


def _share_against(rivals: Sequence[Competitor], bot: Competitor) -> float:
    evidence = bot.version.evidence
    assert evidence is not None
    return sum(evidence.games_against(one.version.id) for one in rivals) / max(1, evidence.games)
