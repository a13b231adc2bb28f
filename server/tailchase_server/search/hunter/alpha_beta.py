"""Alpha-beta over simultaneous moves: the hunter chooses first, then each near rival in turn.

Rivals thus answer a move they could not really see, so a score is what the hunter can count on.
A body records its own path, so positions hardly ever transpose. The table is therefore keyed by
the choices made since the root. It orders moves, and lets a search that was stopped resume.
"""

from random import Random

import numpy as np

from tailchase_server.search.hunter.compiling import inlined, inner, outer
from tailchase_server.search.hunter.evaluation import SAFE, UNDECIDED, evaluate, terminal_score
from tailchase_server.search.hunter.moves import advance, open_ways
from tailchase_server.search.hunter.state import (
    HISTORY_SIZE,
    MAX_PLY,
    ME,
    NEAREST,
    NOWHERE,
    TABLE_SIZE,
    WAYS,
    SearchState,
    TableEntry,
)

MAX_CHOOSERS = 3
INFINITY = UNDECIDED
# The depth that a free choice uses up. A narrow one uses less, so forced lines run deeper.
FULL_CHOICE = 4
_COST_BY_OPTIONS = np.array([1, 1, 3, FULL_CHOICE, FULL_CHOICE])
_COST_BY_WAYS = _COST_BY_OPTIONS[[ways.bit_count() for ways in range(1 << WAYS)]]

_EXACT, _AT_LEAST, _AT_MOST = range(3)
_NO_WAY = -1
_KEY_BYTES = 8
_KEYS = np.frombuffer(
    Random(0).randbytes(MAX_PLY * MAX_CHOOSERS * WAYS * _KEY_BYTES), "<i8"
).reshape(MAX_PLY, MAX_CHOOSERS, WAYS)


@outer
def choose(state: SearchState, ply: int, chooser: int, way: int, key: int) -> int:
    """Record a snake's move, and return the key of the choice that follows."""
    snake = state.frames[ply].snakes[chooser]
    snake.to = state.neighbours[snake.at, way]
    following: int = key ^ _KEYS[ply, chooser, way]
    return following


@inner
def _is_hit(state: SearchState, entry: TableEntry, key: int) -> bool:
    return entry.key == key and entry.generation == state.generation


@inner
def _is_cutoff(entry: TableEntry, depth: int, alpha: int, beta: int) -> bool:
    if entry.depth < depth:
        return False
    if entry.bound == _AT_LEAST:
        return entry.score >= beta
    return entry.bound == _EXACT or entry.score <= alpha


@inner
def _store(state: SearchState, key: int, depth: int, score: int, bound: int, way: int) -> None:
    entry = state.table[key & (TABLE_SIZE - 1)]
    if entry.generation != state.generation or entry.key == key or entry.depth <= depth:
        entry.key, entry.generation, entry.depth = key, state.generation, depth
        entry.score, entry.bound, entry.way = score, bound, way


@inner
def _bound(score: int, alpha: int, beta: int) -> int:
    if score >= beta:
        return _AT_LEAST
    return _AT_MOST if score <= alpha else _EXACT


@inner
def _history_slot(spot: int, way: int) -> int:
    return (spot * WAYS + way) & (HISTORY_SIZE - 1)


@inner
def _next_move(state: SearchState, chooser: int, spot: int, ways: int, hint: int) -> int:
    """The way that was best here before, else the one most often best from this spot."""
    if hint != _NO_WAY and ways >> hint & 1:
        return hint
    best, most = 0, -1
    for way in range(WAYS):
        history = state.history[min(chooser, NEAREST), _history_slot(spot, way)]
        if ways >> way & 1 and history > most:
            best, most = way, history
    return best


@inlined
def _play(state: SearchState, ply: int, depth: int) -> int:
    """Make the chosen moves. Returns the score, or UNDECIDED if the search goes on from there."""
    advance(state, ply)
    state.nodes += 1
    score = terminal_score(state, ply + 1)
    if score == UNDECIDED and (depth <= 0 or ply + 1 == MAX_PLY):
        score = evaluate(state, ply + 1)
    return score


@outer
def search(
    state: SearchState, ply: int, chooser: int, depth: int, alpha: int, beta: int, key: int
) -> int:
    """The score once the snakes before `chooser` have chosen. Meaningless if the nodes run out."""
    if state.nodes >= state.node_limit:
        return SAFE
    if chooser == state.choosers:
        score = _play(state, ply, depth)
        if score != UNDECIDED:
            return score
        ply, chooser = ply + 1, ME
    entry, hint = state.table[key & (TABLE_SIZE - 1)], _NO_WAY
    if _is_hit(state, entry, key):
        if _is_cutoff(entry, depth, alpha, beta):
            return entry.score
        hint = entry.way
    snake = state.frames[ply].snakes[chooser]
    ways = open_ways(state, ply, chooser)
    remaining = depth - _COST_BY_WAYS[ways]
    if not ways:
        snake.to = NOWHERE
        return search(state, ply, chooser + 1, remaining, alpha, beta, key ^ _KEYS[ply, chooser, 0])
    low, high = alpha, beta
    best, best_way = -INFINITY if chooser == ME else INFINITY, _NO_WAY
    while ways and low < high:
        way = _next_move(state, chooser, snake.at, ways, hint)
        ways ^= 1 << way
        following = choose(state, ply, chooser, way, key)
        score = search(state, ply, chooser + 1, remaining, low, high, following)
        if state.nodes >= state.node_limit:
            return SAFE
        if chooser == ME and score > best:
            best, best_way, low = score, way, max(low, score)
        elif chooser != ME and score < best:
            best, best_way, high = score, way, min(high, score)
    bound = _bound(best, alpha, beta)
    if bound != (_AT_MOST if chooser == ME else _AT_LEAST):
        state.history[min(chooser, NEAREST), _history_slot(snake.at, best_way)] += max(depth, 1)
    _store(state, key, depth, best, bound, best_way)
    return best


@outer
def play_principal_variation(state: SearchState, key: int) -> int:
    """Fill the frames with the line expected once the hunter has chosen. Returns its plies."""
    ply, chooser = 0, NEAREST
    while ply < MAX_PLY:
        if chooser == state.choosers:
            advance(state, ply)
            ply, chooser = ply + 1, ME
            if terminal_score(state, ply) != UNDECIDED:
                break
            continue
        entry = state.table[key & (TABLE_SIZE - 1)]
        if _is_hit(state, entry, key):
            key = choose(state, ply, chooser, entry.way, key)
        elif open_ways(state, ply, chooser):
            break
        else:
            state.frames[ply].snakes[chooser].to = NOWHERE
            key ^= _KEYS[ply, chooser, 0]
        chooser += 1
    return ply
