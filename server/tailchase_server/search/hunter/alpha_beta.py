"""Principal variation search over simultaneous moves: the hunter chooses, and then its rivals.

Rivals thus answer a move they could not really see, so a score is what the hunter can count on.
Unpromising lines are searched less deeply, but no choice is ever skipped, and a line that is cut
short gets an estimate. A score beyond PROVEN therefore rests on finished games alone.
"""

from tailchase_server.search.hunter.bits import count_bits, lowest_bit
from tailchase_server.search.hunter.choices import PASS, choose, list_choices, target
from tailchase_server.search.hunter.compiling import inner, outer
from tailchase_server.search.hunter.evaluation import (
    MAX_ESTIMATE,
    SAFE,
    UNDECIDED,
    evaluate,
    terminal_score,
)
from tailchase_server.search.hunter.geometry import distance
from tailchase_server.search.hunter.moves import advance
from tailchase_server.search.hunter.state import (
    HISTORY_SIZE,
    MAX_PLY,
    ME,
    MY_SIDE,
    THEIR_SIDE,
    WAYS,
    Frame,
    SearchState,
)
from tailchase_server.search.hunter.table import key_after, look_up, remember, settles

INFINITY = UNDECIDED
# The depth that a free choice uses up. A narrow one uses less, so forced lines run deeper.
FULL_CHOICE = 4
FULL_PLY = 2 * FULL_CHOICE
_COST_BY_OPTIONS = (0, 1, 3, FULL_CHOICE)
# A choice after the first is tried one ply less deeply, given at least this much depth.
_LEAST_TO_REDUCE = FULL_PLY - FULL_CHOICE // 2
# A line loses a unit of depth for each time that its estimate misses the window by this much.
_MISS = 100
_URGENT = 1 << 40


@inner
def _history_slot(frame: Frame, choice: int) -> int:
    return (frame.snakes[choice // WAYS].at * WAYS + choice % WAYS) & (HISTORY_SIZE - 1)


@inner
def _promise(state: SearchState, frame: Frame, side: int, choice: int) -> int:
    """Head-on meetings decide the order first, and then how often the move was best before."""
    me, to = frame.snakes[ME], target(state, frame, choice)
    promise: int = state.history[side, _history_slot(frame, choice)]
    if side == MY_SIDE:
        rival = frame.snakes[frame.nearest]
        if frame.rivals and rival.length >= me.length and distance(state, to, rival.at) == 1:
            promise -= _URGENT
    elif to == me.to:
        promise += _URGENT if frame.snakes[choice // WAYS].length >= me.length else -_URGENT
    return promise


@inner
def _next_choice(state: SearchState, frame: Frame, side: int, choices: int, hint: int) -> int:
    if hint != PASS and choices >> hint & 1:
        return hint
    best, most = PASS, 0
    while choices:
        choice = lowest_bit(choices)
        choices &= choices - 1
        promise = _promise(state, frame, side, choice)
        if best == PASS or promise > most:
            best, most = choice, promise
    return best


@inner
def _cost(choices: int) -> int:
    return _COST_BY_OPTIONS[min(count_bits(choices), len(_COST_BY_OPTIONS) - 1)]


@inner
def _first_try(state: SearchState, depth: int) -> int:
    """The depth at which a choice after the first must show that it might be better."""
    return depth - FULL_PLY if state.reduces and depth >= _LEAST_TO_REDUCE else depth


@inner
def _may_reduce(state: SearchState, alpha: int, beta: int) -> bool:
    """Off the principal variation, and unless a proof is what the window asks about."""
    return state.reduces != 0 and beta - alpha == 1 and abs(alpha) < MAX_ESTIMATE


@inner
def _credit(state: SearchState, frame: Frame, side: int, choice: int, depth: int) -> None:
    if choice != PASS:
        state.history[side, _history_slot(frame, choice)] += max(depth, 1)


@inner
def _without_crowd_wins(frame: Frame, side: int, score: int) -> int:
    """In a crowd not every joint reply was tried, so the hunter's win is only an estimate."""
    return max(score, -MAX_ESTIMATE) if side == THEIR_SIDE and frame.rivals > 1 else score


@outer
def search(
    state: SearchState, ply: int, side: int, depth: int, alpha: int, beta: int, key: int
) -> int:
    """The score for the side that chooses next. Meaningless if the nodes run out.

    The hunter chooses in the frame after `ply`, once the choices in `ply` have been played.
    """
    entry = look_up(state, key)
    if settles(entry, depth, alpha, beta):
        return entry.score
    hint, estimate, left = entry.choice, entry.estimate, depth
    if side == MY_SIDE:
        advance(state, ply)
        state.nodes += 1
        ply += 1
        result = terminal_score(state, ply)
        if result != UNDECIDED:
            return result
        may_reduce = _may_reduce(state, alpha, beta)
        if estimate == UNDECIDED and (may_reduce or depth <= 0 or ply == MAX_PLY):
            estimate = evaluate(state, ply)
        left -= abs(estimate - alpha) // _MISS if may_reduce else 0
        if left <= 0 or ply == MAX_PLY:
            remember(state, key, 0, estimate, -INFINITY, INFINITY, hint, estimate)
            return estimate
    frame, choices = state.frames[ply], list_choices(state, ply, side)
    left -= _cost(choices)
    best, best_choice, low = -INFINITY, PASS, alpha
    while state.nodes < state.node_limit and (best == -INFINITY or (choices and low < beta)):
        choice = _next_choice(state, frame, side, choices, hint)
        choices &= ~(1 << max(choice, 0))
        choose(state, ply, side, choice)
        after, other, score = key_after(key, ply, side, choice), side ^ 1, INFINITY
        if best > -INFINITY:
            score = -search(state, ply, other, _first_try(state, left), -low - 1, -low, after)
        if score > low and state.nodes < state.node_limit:
            score = -search(state, ply, other, left, -beta, -low, after)
        if score > best:
            best, best_choice, low = score, choice, max(low, score)
    if state.nodes >= state.node_limit:
        return SAFE
    _credit(state, frame, side, best_choice if best > alpha else PASS, depth)
    best = _without_crowd_wins(frame, side, best)
    remember(state, key, depth, best, alpha, beta, best_choice, estimate)
    return best


@outer
def play_principal_variation(state: SearchState, key: int) -> int:
    """Fill the frames with the line expected once the hunter has chosen. Returns its plies."""
    ply, side = 0, THEIR_SIDE
    while ply < MAX_PLY:
        entry = look_up(state, key)
        choice = entry.choice
        if list_choices(state, ply, side) and choice == PASS:
            break
        choose(state, ply, side, choice)
        key = key_after(key, ply, side, choice)
        if side == THEIR_SIDE:
            advance(state, ply)
            ply += 1
            if terminal_score(state, ply) != UNDECIDED:
                break
        side ^= 1
    return ply
