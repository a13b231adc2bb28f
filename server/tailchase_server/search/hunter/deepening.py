"""Searching deeper and deeper, until the nodes or the time run out."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from tailchase_server.search.hunter.alpha_beta import FULL_CHOICE, INFINITY, choose, search
from tailchase_server.search.hunter.evaluation import PROVEN, SAFE
from tailchase_server.search.hunter.state import MAX_PLY, ME, SearchState, fields
from tailchase_shared.game.geometry import Direction

# Alone there are no replies to compare, only a way out to find, so the depth can double.
_DEPTHS_ALONE = (1, 2, 4, 8, 16)
# Deep enough to see that the one move left is doomed too, when a gamble would be better.
_DEPTH_OF_FORCED_MOVE = 4
# With more than this share of the budget spent, another depth would not finish even one move.
_LAST_START = 0.4
# The kernel cannot read the clock. It is stopped after a share of the time that is left, going by
# its pace so far, and then resumed.
_FIRST_SLICE = 6
_SLICE_SHARE = 0.5
_CLOCK_GRAIN = 1e-6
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
        self._choosers = int(self._record["choosers"])
        self._reset()

    @property
    def nodes(self) -> int:
        return int(self._record["nodes"])

    @property
    def halfway(self) -> float:
        """The time on `perf_counter` at which half of it is gone. A floor is never cut short."""
        return math.inf if self._floor else (self._started + self._deadline) / 2

    def best_move(self, moves: Sequence[Direction], max_depth: int = MAX_PLY) -> SearchResult:
        """The move whose worst outcome is best."""
        found = SearchResult(moves[0])
        try:
            for depth in range(1, max_depth + 1):
                self._unlimited = depth == 1 and self._floor > 0
                self._compare(found, moves, depth)
                self._unlimited = False
                playable = [move for move in moves if found.scores[move] > -PROVEN]
                no_choice = len(playable) == 1 and depth >= _DEPTH_OF_FORCED_MOVE
                if abs(found.score) > PROVEN or no_choice or self._spent() > _LAST_START:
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
                    scores[move] = self._score([move], depth, -INFINITY, SAFE)
                    if scores[move] == SAFE:
                        break
                found = SearchResult(max(scores, key=scores.__getitem__), depth, scores)
        except _OutOfBudgetError:
            pass
        return found

    def best_gamble(self, found: SearchResult, replies: Sequence[Direction]) -> Direction:
        """When every move can be beaten: the one that the most replies fail to beat."""

        def chances(move: Direction) -> tuple[int, int]:
            scores = [self._score([move, way], found.depth, -PROVEN, 1 - PROVEN) for way in replies]
            # Failing that, the one that looks best if the rival slips at once.
            shallow = [self._score([move, way], 1, -INFINITY, INFINITY) for way in replies]
            return sum(score > -PROVEN for score in scores), max(shallow, default=SAFE)

        try:
            return max(found.scores, key=chances)
        except _OutOfBudgetError:
            return found.best

    def _compare(self, found: SearchResult, moves: Sequence[Direction], depth: int) -> None:
        """The last best move goes first, so that an unfinished depth is still of use."""
        alpha = -INFINITY
        for move in moves:
            score = found.scores[move] = self._score([move], depth, alpha, INFINITY)
            if score > alpha:
                alpha, found.best, found.depth = score, move, depth

    def _score(self, choices: Iterable[Direction], depth: int, alpha: int, beta: int) -> int:
        """The score after the hunter's move, and perhaps its nearest rival's."""
        key, chooser = 0, ME
        for way in choices:
            key = choose(self._state, 0, chooser, int(way), key)
            chooser += 1
        budget = FULL_CHOICE * (depth * self._choosers - chooser) - FULL_CHOICE // 2
        while True:
            limit = self._record["node_limit"] = self._next_limit()
            score = search(self._state, 0, chooser, budget, alpha, beta, key)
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
