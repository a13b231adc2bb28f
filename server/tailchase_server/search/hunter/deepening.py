"""Searching deeper and deeper, until the nodes or the time run out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from time import perf_counter

import numpy as np

from tailchase_server.search.hunter.alpha_beta import FULL_CHOICE, FULL_PLY, INFINITY, search
from tailchase_server.search.hunter.choices import PASS, choose, list_choices
from tailchase_server.search.hunter.evaluation import POINTS_PER_LOG_ODDS, PROVEN, SAFE, WIN
from tailchase_server.search.hunter.state import MAX_PLY, MY_SIDE, THEIR_SIDE, SearchState, fields
from tailchase_server.search.hunter.table import ROOT_KEY, key_after
from tailchase_server.search.hunter.weights import logistic
from tailchase_shared.game.geometry import Direction

# Alone there are no replies to compare, only a way out to find, so the depth can double.
_DEPTHS_ALONE = (1, 2, 4, 8, 16)
# Deep enough to see that the one move left is doomed too, when a gamble would be better.
_DEPTH_OF_FORCED_MOVE = 4
# With more than this share of the budget spent, another depth would not finish even one move.
_LAST_START = 0.6
# The kernel cannot read the clock. It is stopped after a share of the time that is left, going by
# its pace so far, and then resumed.
_FIRST_SLICE = 6
_SLICE_SHARE = 0.5
_CLOCK_GRAIN = 1e-6
# The chance that a rival fails, on each move of a forced win.
_SLIP = 0.01
_NO_LIMIT = 2**31 - 1
_LAST_GENERATION = np.iinfo(np.int16).max


@dataclass
class SearchResult:
    """The best move found so far, and the scores behind it."""

    best: Direction
    # In plies of free choice by every snake searched. Forced lines go further.
    depth: int = 0
    # Exact for the best move. For the others, the most they could be worth.
    scores: dict[Direction, int] = field(default_factory=dict)

    @property
    def score(self) -> int:
        return self.scores.get(self.best, SAFE)


def _chance(score: int) -> float:
    if score < -PROVEN:
        return (WIN + score - 1) * _SLIP
    return logistic(score / POINTS_PER_LOG_ODDS)


class _OutOfBudgetError(Exception):
    """The nodes or the time ran out during a search."""


class IterativeDeepening:
    """Searches the loaded position for one move, within a node budget and a deadline.

    It always gives a move, however small the budget. Nothing carries over from earlier moves.
    """

    def __init__(self, state: SearchState, nodes: float, deadline: float, floor: int = 0) -> None:
        """With a `floor`, it finishes the first depth whatever that takes, and the deadline does
        not apply until it has searched that many nodes."""
        self._state, self._record = state, fields(state)
        self._nodes, self._deadline, self._floor = nodes, deadline, floor
        self._unlimited = False
        self._started = perf_counter()
        self._ply_cost = FULL_PLY if self._record["snake_count"] > 1 else FULL_CHOICE
        self._reset()

    @property
    def nodes(self) -> int:
        return int(self._record["nodes"])

    @property
    def halfway(self) -> float:
        """The time on `perf_counter` at which half of it is gone. A floor is never cut short."""
        return math.inf if self._floor else (self._started + self._deadline) / 2

    def best_move(
        self, moves: Sequence[Direction], max_depth: int = MAX_PLY, *, stop_if_forced: bool = True
    ) -> SearchResult:
        """The move whose worst outcome is best. With one move left, only its score needs more."""
        found = SearchResult(moves[0])
        try:
            for depth in range(1, max_depth + 1):
                self._unlimited = depth == 1 and self._floor > 0
                self._compare(found, moves, depth)
                self._unlimited = False
                playable = [move for move in moves if found.scores[move] > -PROVEN]
                forced = stop_if_forced and len(playable) == 1 and depth >= _DEPTH_OF_FORCED_MOVE
                if abs(found.score) > PROVEN or forced or self._spent() > _LAST_START:
                    break
                moves = sorted(playable, key=lambda move: (move != found.best, -found.scores[move]))
        except _OutOfBudgetError:
            if found.score < -PROVEN:
                # It has just been refuted, and the others have not.
                found.best = max(moves, key=lambda move: found.scores.get(move, SAFE))
        return found

    def first_safe_move(self, moves: Sequence[Direction]) -> SearchResult:
        """For a snake alone: the first move that leaves room, else the one that lasts longest."""
        found = SearchResult(moves[0])
        try:
            for depth in _DEPTHS_ALONE:
                scores = {}
                for move in moves:
                    scores[move] = self._score(move, depth, -INFINITY, SAFE)
                    if scores[move] == SAFE:
                        break
                found = SearchResult(max(scores, key=scores.__getitem__), depth, scores)
        except _OutOfBudgetError:
            pass
        return found

    def best_gamble(self, found: SearchResult) -> Direction:
        """When every move can be beaten: the one with the best chances over all the replies."""
        best = found.best
        try:
            for depth in range(1, found.depth + 1):
                best = max(found.scores, key=partial(self._mean_chance, depth=depth))
        except _OutOfBudgetError:
            pass
        return best

    def _mean_chance(self, move: Direction, depth: int) -> float:
        choose(self._state, 0, MY_SIDE, int(move))
        choices = list_choices(self._state, 0, THEIR_SIDE)
        replies = [reply for reply in range(choices.bit_length()) if choices >> reply & 1]
        scores = [self._score_after(move, reply, depth) for reply in replies or [PASS]]
        # A reply that loses by force is one that the rival will not make.
        return fmean([_chance(score) for score in scores if score < PROVEN] or [1.0])

    def _compare(self, found: SearchResult, moves: Sequence[Direction], depth: int) -> None:
        """The last best move goes first, so that an unfinished depth is still of use."""
        alpha, best = -INFINITY, found.best
        for move in moves:
            score = alpha + 1
            if alpha > -INFINITY and depth > 1:
                score = self._score(move, depth, alpha, alpha + 1)
                if score > max(alpha, -PROVEN):
                    # It is better, even if the budget runs out before it is known by how much.
                    found.best, found.scores[move] = move, score
            if score > alpha:
                score = self._score(move, depth, alpha, INFINITY)
            found.scores[move] = score
            if score > alpha:
                alpha, best, found.depth = score, move, depth
            found.best = best

    def _score(self, move: Direction, depth: int, alpha: int, beta: int) -> int:
        choose(self._state, 0, MY_SIDE, int(move))
        key = key_after(ROOT_KEY, 0, MY_SIDE, int(move))
        return -self._search(THEIR_SIDE, self._ply_cost * depth - FULL_CHOICE, -beta, -alpha, key)

    def _score_after(self, move: Direction, reply: int, depth: int) -> int:
        choose(self._state, 0, THEIR_SIDE, reply)
        key = key_after(key_after(ROOT_KEY, 0, MY_SIDE, int(move)), 0, THEIR_SIDE, reply)
        return self._search(MY_SIDE, self._ply_cost * (depth - 1), -INFINITY, INFINITY, key)

    def _search(self, side: int, depth: int, alpha: int, beta: int, key: int) -> int:
        while True:
            limit = self._record["node_limit"] = self._next_limit()
            score = search(self._state, 0, side, depth - FULL_CHOICE // 2, alpha, beta, key)
            if self.nodes < limit:
                return score

    def _spent(self) -> float:
        allowed = max(self._deadline - self._started, _CLOCK_GRAIN)
        of_time = (perf_counter() - self._started) / allowed
        if self._floor:
            of_time = min(of_time, self.nodes / self._floor)
        return max(self.nodes / self._nodes, of_time)

    def _next_limit(self) -> int:
        if self._unlimited:
            return _NO_LIMIT
        nodes, limit = self.nodes, self._nodes
        if self._deadline < math.inf:
            now = perf_counter()
            pace = max(nodes, _FIRST_SLICE) / max(now - self._started, _CLOCK_GRAIN)
            allowed = pace * (self._deadline - now) * _SLICE_SHARE
            limit = min(limit, max(self._floor, nodes + min(allowed, max(nodes, _FIRST_SLICE))))
        if limit < nodes + 1:
            raise _OutOfBudgetError
        return int(limit)

    def _reset(self) -> None:
        """Clear the tables, so that a move depends on the board and the budget alone."""
        record = self._record
        if record["generation"] == _LAST_GENERATION:
            record["table"]["generation"] = record["generation"] = 0
        record["generation"] += 1
        record["nodes"] = 0
        record["history"].fill(0)
