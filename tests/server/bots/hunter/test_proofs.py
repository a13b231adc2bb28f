"""Each "wins in N" and "loses in N" on the overlay, against brute force by the real rules."""

import re
from collections import Counter
from itertools import product

import pytest

from tailchase_server.bots.base import Limits
from tailchase_server.bots.hunter.bot import Hunter
from tailchase_server.search.hunter.deepening import IterativeDeepening
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.settings import GameSettings
from tests.careless import boards, step_without_chance

ME = 0


def moves_of(board, seat):
    if not board.snakes[seat].alive:
        return [DIRECTIONS[0]]
    return [move for move in DIRECTIONS if not board.is_reversal(seat, move)]


def results(board, move):
    """The board after each joint reply."""
    snapshot = board.snapshot()
    for replies in product(*(moves_of(board, seat) for seat in range(1, len(board.snakes)))):
        after = Board(snapshot)
        step_without_chance(after, [move, *replies])
        yield after


def wins(board, move, ticks):
    return all(
        after.outcome.winner == ME
        if after.outcome
        else after.snakes[ME].alive
        and ticks > 1
        and any(wins(after, onward, ticks - 1) for onward in moves_of(after, ME))
        for after in results(board, move)
    )


def loses(board, move, ticks):
    return any(
        after.outcome.winner not in (ME, None)
        if after.outcome
        else not after.snakes[ME].alive
        or (ticks > 1 and all(loses(after, onward, ticks - 1) for onward in moves_of(after, ME)))
        for after in results(board, move)
    )


@pytest.mark.parametrize(
    ("settings", "snakes", "most_ticks"),
    [
        (GameSettings("survival", 6, 6, food=6), 2, 4),
        (GameSettings("survival", 6, 6, food=4, max_ticks=9), 2, 4),
        (GameSettings("battlesnake", 5, 5, food=5), 2, 4),
        (GameSettings("battlesnake-constrictor", 5, 5), 2, 4),
        (GameSettings("battlesnake-royale", 7, 7, shrink_every=1, hazard_damage=40), 2, 3),
        (GameSettings("battlesnake-constrictor", 7, 7), 3, 3),
        (GameSettings("battlesnake", 5, 5, food=5), 3, 3),
        (GameSettings("battlesnake-constrictor", 5, 5, wrap=True), 2, 4),
    ],
)
def test_wins_and_losses_are_proofs(monkeypatch, settings, snakes, most_ticks):
    # Stopped and resumed all the time, as under a clock.
    whole = IterativeDeepening._next_limit
    monkeypatch.setattr(
        IterativeDeepening, "_next_limit", lambda self: min(whole(self), self.nodes + 60)
    )
    checked, hunter = Counter(), None
    for board, _ in boards(settings, snakes, games=25, ticks_apart=2):
        if not board.snakes[ME].alive:
            continue
        hunter = hunter or Hunter(board, ME, 0)
        hunter.decide(board, Limits(2000))
        for move, text in hunter.explain(board).scores:
            claim = re.fullmatch(r"(wins|loses) in (\d+)", text)
            if claim and (ticks := int(claim[2])) <= most_ticks:
                holds = wins if claim[1] == "wins" else loses
                assert holds(board, move, ticks), (board.snapshot(), move, text)
                checked[claim[1], ticks > 1] += 1
    assert checked["wins", True] and checked["loses", True]
