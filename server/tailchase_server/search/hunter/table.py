"""What the search remembers about each node.

A body records its own path, so positions hardly ever transpose. The table is therefore keyed by
the choices made since the root. It orders moves, saves evaluating a position twice, and lets a
search that was stopped resume.
"""

from random import Random

import numpy as np

from tailchase_server.search.hunter.choices import PASS
from tailchase_server.search.hunter.compiling import inner, outer
from tailchase_server.search.hunter.evaluation import UNDECIDED
from tailchase_server.search.hunter.state import MAX_PLY, TABLE_SIZE, WAYS, SearchState, TableEntry
from tailchase_shared.game.settings import MAX_SNAKES

ROOT_KEY = 0

_NOT_SEARCHED = -1
_EXACT, _AT_LEAST, _AT_MOST = range(3)
_SIDES = 2
_CHOICES = WAYS * MAX_SNAKES + 1
_KEY_BYTES = 8
_KEYS = np.frombuffer(Random(0).randbytes(MAX_PLY * _SIDES * _CHOICES * _KEY_BYTES), "<i8").reshape(
    MAX_PLY, _SIDES, _CHOICES
)


@outer
def key_after(key: int, ply: int, side: int, choice: int) -> int:
    following: int = key ^ _KEYS[ply, side, choice - PASS]
    return following


@inner
def look_up(state: SearchState, key: int) -> TableEntry:
    """The node's entry, or a blank one that lasts until the next look-up."""
    entry = state.table[key & (TABLE_SIZE - 1)]
    if entry.key == key and entry.generation == state.generation:
        return entry
    blank = state.blank_entry
    blank.depth, blank.choice, blank.estimate = _NOT_SEARCHED, PASS, UNDECIDED
    return blank


@inner
def settles(entry: TableEntry, depth: int, alpha: int, beta: int) -> bool:
    """Whether the stored score answers a search with this depth and window."""
    if entry.depth < max(depth, 0):
        return False
    if entry.bound == _AT_LEAST:
        return entry.score >= beta
    return entry.bound == _EXACT or entry.score <= alpha


@inner
def remember(
    state: SearchState,
    key: int,
    depth: int,
    score: int,
    alpha: int,
    beta: int,
    choice: int,
    estimate: int,
) -> None:
    """Another node that was searched more deeply for this move keeps its place."""
    entry, depth = state.table[key & (TABLE_SIZE - 1)], max(depth, 0)
    if entry.generation != state.generation or entry.key == key or entry.depth <= depth:
        entry.key, entry.generation, entry.depth = key, state.generation, depth
        entry.score, entry.choice, entry.estimate = score, choice, estimate
        entry.bound = _AT_LEAST if score >= beta else _AT_MOST if score <= alpha else _EXACT
