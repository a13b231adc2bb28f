"""The rows of a list of replays, and the orders that it can be in."""

import time
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from tailchase_client.drawing.captions import rules_title
from tailchase_client.drawing.tables import Column
from tailchase_client.model.replay_summary import ReplaySummary, summarise
from tailchase_shared.formats.replay import Replay
from tailchase_shared.protocol.names import fit_name, name_key


class ReplayRow(NamedTuple):
    players: tuple[str, ...]
    when: str
    rules: str
    seed: int | None
    ticks: int
    summary: ReplaySummary

    def has_players(self, words: str) -> bool:
        """Whether each of the words is part of some player's name, whatever its accents."""
        names = _unaccented(" ".join(self.players))
        return all(word in names for word in _unaccented(words).split())


class Listing(NamedTuple):
    """What a list shows of each replay, and how it can be sorted."""

    columns: tuple[Column, ...]
    cells: Callable[[ReplayRow], tuple[str, ...]]
    # Each order's name, and its key. Rows with equal keys stay as they were found.
    orders: Mapping[str, Callable[[ReplayRow], Any]]

    def unreadable(self, name: str) -> tuple[str, ...]:
        return name, "cannot be read", *[""] * (len(self.columns) - 2)


def replay_row(replay: Replay, file_time: float) -> ReplayRow:
    """Raises ReplayError if the replay is damaged."""
    info, settings, when = replay.game.info, replay.board.settings, "?"
    with suppress(OverflowError, OSError, ValueError):
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(info.started or file_time))
    players = tuple(player.name for player in info.players)
    rules = f"{rules_title(settings.rules)} {settings.size}"
    ticks = sum(game.last - game.first for game in replay.games)
    return ReplayRow(players, when, rules, info.seed, ticks, summarise(replay))


def _unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFD", name_key(text))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _winner(summary: ReplaySummary) -> str:
    rivals = len(summary.wins) > 1
    return summary.winner or ("unfinished" if not summary.finished else "draw" * rivals)


def _match_cells(row: ReplayRow) -> tuple[str, ...]:
    summary = row.summary
    rounds = "{}-{}".format(*summary.wins) if len(summary.wins) > 1 else ""
    players = " v ".join(row.players)
    return row.when, players, _winner(summary), rounds, f"{summary.food:,}", row.rules


def _game_cells(row: ReplayRow) -> tuple[str, ...]:
    seed = "" if row.seed is None else str(row.seed)
    # One long name must not hide its rival's.
    players, winner = " v ".join(map(fit_name, row.players)), fit_name(_winner(row.summary))
    return players, winner, f"{row.ticks:,}", seed, row.rules


def _by_winner(row: ReplayRow) -> tuple[bool, str]:
    return row.summary.winner is None, (row.summary.winner or "").casefold()


def _by_rounds(row: ReplayRow) -> tuple[bool, int, tuple[int, ...]]:
    wins = row.summary.wins
    return len(wins) == 1, -wins[0], wins[1:2]


def _by_players(row: ReplayRow) -> tuple[list[str], int]:
    """The games of a pairing come together, and within it those on one seed."""
    return sorted(name.casefold() for name in row.players), row.seed or 0


_RULES = Column("Rules", elastic=True, optional=True)
# A player's own matches.
MATCHES = Listing(
    (
        Column("When", elastic=True),
        Column("Players", elastic=True),
        Column("Winner", elastic=True),
        Column("Rounds", right=True, optional=True),
        Column("Food", right=True, optional=True),
        _RULES,
    ),
    _match_cells,
    {
        "newest": lambda row: 0,
        "winner": _by_winner,
        "rounds": _by_rounds,
        "food": lambda row: -row.summary.food,
    },
)
# The games in a folder, such as a tournament's.
GAMES = Listing(
    (
        Column("Players", elastic=True),
        Column("Winner", elastic=True),
        Column("Ticks", right=True, optional=True),
        Column("Seed", right=True, optional=True),
        _RULES,
    ),
    _game_cells,
    {
        "players": _by_players,
        "winner": _by_winner,
        "longest": lambda row: -row.ticks,
        "shortest": lambda row: row.ticks,
    },
)
