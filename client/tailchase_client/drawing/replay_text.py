"""The rows of the list of replays, and the orders that it can be in."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from tailchase_client.drawing.captions import rules_title
from tailchase_client.drawing.tables import Column
from tailchase_client.model.replay_summary import ReplaySummary, summarise
from tailchase_shared.formats.replay import Replay

COLUMNS = (
    Column("When", elastic=True),
    Column("Players", elastic=True),
    Column("Winner", elastic=True),
    Column("Rounds", right=True, optional=True),
    Column("Food", right=True, optional=True),
    Column("Rules", elastic=True, optional=True),
    Column(),
)


class ReplayRow(NamedTuple):
    when: str
    players: str
    rules: str = ""
    # None for a file that cannot be played.
    summary: ReplaySummary | None = None

    def cells(self, *, kept: bool) -> tuple[str, ...]:
        result = ("", "", "") if self.summary is None else _result(self.summary)
        return self.when, self.players, *result, self.rules, "kept" * kept


def replay_row(replay: Replay, file_time: float) -> ReplayRow:
    """Raises ReplayError if the replay is damaged."""
    info, settings, when = replay.game.info, replay.board.settings, "?"
    with suppress(OverflowError, OSError, ValueError):
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(info.started or file_time))
    players = " v ".join(player.name for player in info.players)
    rules = f"{rules_title(settings.rules)} {settings.size}"
    return ReplayRow(when, players, rules, summarise(replay))


def _result(summary: ReplaySummary) -> tuple[str, str, str]:
    rivals = len(summary.wins) > 1
    winner = summary.winner or ("unfinished" if not summary.finished else "draw" * rivals)
    return winner, "{}-{}".format(*summary.wins) if rivals else "", f"{summary.food:,}"


# Each order's name, and its key. Rows with equal keys stay newest first.
ORDERS: dict[str, Callable[[ReplaySummary], Any]] = {
    "newest": lambda summary: 0,
    "winner": lambda summary: (summary.winner is None, (summary.winner or "").casefold()),
    "rounds": lambda summary: (len(summary.wins) == 1, -summary.wins[0], summary.wins[1:2]),
    "food": lambda summary: -summary.food,
}
