"""Who plays whom, and when. It is given the time, and has no clock, socket or task."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from random import Random

from tailchase_server.ladder.ratings import expected_score
from tailchase_server.ladder.table import Competitor, RatedVersion, Table

# Between the starts of one bot's pairs. A bot that dies at once would otherwise fill the storage.
MIN_PAIR_SECONDS = 0.5
# A free bot waits for a choice of rivals for this share of the time that its last pair took.
PATIENCE = 0.5
MAX_WAIT_SECONDS = 60.0
# No bot is paired with one that takes more than this many times as long a move, plus the slack.
SLOWER_BY = 3
SLACK_SECONDS = 0.025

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
class Candidate:
    """A connected bot, as the pairing sees it."""

    competitor: Competitor
    # It plays no sooner, and waits for more rivals no longer.
    rests_until: float = 0.0
    waits_until: float = 0.0
    _timed: RatedVersion | None = None
    _pace: float = 0.0

    @property
    def pace(self) -> float | None:
        """The seconds that its present version takes a move. None until that has played."""
        return self._pace if self._timed is self.competitor.version else None

    def note_pace(self, version: RatedVersion, pace: float) -> None:
        self._pace = max(pace, _PACE_MEMORY * self._pace) if version is self._timed else pace
        self._timed = version

    def forget_pace(self) -> None:
        self._timed = None

    def note_pair(self, began: float, ended: float) -> None:
        self.rests_until = max(ended, began + MIN_PAIR_SECONDS)
        self.waits_until = self.rests_until + min(MAX_WAIT_SECONDS, PATIENCE * (ended - began))

    def keeps_up_with(self, other: "Candidate") -> bool:
        """Whether neither would hold the other up. A version of unknown pace plays a mark first."""
        if self.pace is None or other.pace is None:
            return False
        least, most = _like_paces(self.pace)
        return least <= other.pace <= most


def next_pair(
    table: Table,
    free: Collection[Candidate],
    connected: Collection[Candidate],
    marks: Sequence[Competitor],
    now: float,
    luck: Random,
) -> tuple[Candidate, Candidate | Competitor] | None:
    """The bot that has waited longest, with the free bot or the mark from which most is learnt.

    Bots come free two at a time, so pairing at once would only repeat the last pair. A bot
    therefore waits, for a while, until a fair part of its possible rivals are free.
    """
    rested = sorted(
        (bot for bot in free if bot.rests_until <= now), key=lambda bot: bot.rests_until
    )
    paces = {bot: pace for bot in connected if (pace := bot.pace) is not None}
    timed, all_paces = [bot for bot in rested if bot in paces], sorted(paces.values())
    for bot in rested:
        at_hand = []
        if bot in paces:
            least, most = _like_paces(paces[bot])
            at_hand = [one for one in timed if one is not bot and least <= paces[one] <= most]
            peers = bisect_right(all_paces, most) - bisect_left(all_paces, least) - 1
            if now < bot.waits_until and len(at_hand) < min(peers, max(2, peers // 3)):
                continue
        rivals: list[tuple[Candidate | Competitor, Competitor]]
        rivals = [(other, other.competitor) for other in at_hand]
        if not rivals or _share_against(marks, bot.competitor) < _MAX_MARK_SHARE:
            rivals += [(mark, mark) for mark in marks]
        if rivals:
            luck.shuffle(rivals)
            return bot, max(rivals, key=lambda rival: _worth(table, bot.competitor, rival[1]))[0]
    return None


def _like_paces(pace: float) -> tuple[float, float]:
    return (pace - SLACK_SECONDS) / SLOWER_BY, pace * SLOWER_BY + SLACK_SECONDS


def _share_against(rivals: Sequence[Competitor], bot: Competitor) -> float:
    evidence = bot.version.evidence
    assert evidence is not None
    return sum(evidence.games_against(one.version.id) for one in rivals) / max(1, evidence.games)


def _worth(table: Table, bot: Competitor, rival: Competitor) -> float:
    """Most is learnt from an even game, about a bot that is little known, from a new rival."""
    assert bot.version.evidence is not None
    own, theirs = table.skill(bot.version), table.skill(rival.version)
    expected = expected_score(own, theirs)
    doubt = own.deviation**2 * (_MARK_WORTH if rival.mark else 1) + theirs.deviation**2
    pairs_played = bot.version.evidence.games_against(rival.version.id) / 2
    return (expected * (1 - expected) + _UPSET) * doubt / (1 + pairs_played)
