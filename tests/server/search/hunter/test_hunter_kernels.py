"""The hunter's kernels against the real rules, and against plain versions of themselves."""

import numba
import numpy as np
import pytest

from tailchase_server.search.hunter.alpha_beta import FULL_CHOICE, INFINITY, search
from tailchase_server.search.hunter.choices import choose, list_choices
from tailchase_server.search.hunter.evaluation import DRAW, UNDECIDED, WIN, evaluate, terminal_score
from tailchase_server.search.hunter.moves import advance, open_ways
from tailchase_server.search.hunter.position import Position
from tailchase_server.search.hunter.state import MY_SIDE, THEIR_SIDE, WAYS
from tailchase_server.search.hunter.territory import flood
from tailchase_server.search.hunter.weights import load_weights
from tailchase_shared.game.diff import Cause, Ending
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board
from tests.careless import boards, careless_move, step_without_chance

PLIES = 12
CASES = [
    (GameSettings("survival", 6, 6, food=6, max_ticks=14), 2),
    (GameSettings("survival", 7, 7, start_length=1, food=3), 4),
    (GameSettings("survival", 9, 9, start_length=2, food=12, wrap=True, walls=(0, 40)), 8),
    (GameSettings("survival", 4, 4, food=3), 1),
    (GameSettings("battlesnake", 7, 7, food=6), 4),
    (GameSettings("battlesnake-wrapped", 7, 7, food=4), 8),
    (GameSettings("battlesnake-constrictor", 7, 7), 3),
    (GameSettings("battlesnake-royale", 7, 7, shrink_every=2, hazard_damage=30), 3),
    (GameSettings("battlesnake-royale", 7, 7, shrink_every=2, hazard_damage=-9), 2),
]


def loaded(board):
    position, seats = Position(board), board.living()
    position.load(board, seats)
    return position


def assert_same(position, ply, board):
    frame, cells = position.record["frames"][ply], position.layout.cells
    assert cells(frame["open"]) == tuple(c for c in board.grid.cells() if not board.occupied(c))
    assert set(cells(frame["food"])) == set(board.food)
    for seat, snake in zip(position.seats, frame["snakes"], strict=False):
        real = board.snakes[seat]
        assert snake["length"] == (real.length if real.alive else 0)
        if real.alive:
            assert position.layout.cell_at[snake["at"]] == real.head
            assert snake["health"] == (real.health or 0)


def expected_score(position, ply, board):
    me = position.seats[0]
    # The kernel does not know that a full board ends a game alone.
    if board.outcome is None or board.outcome.ending is Ending.FILLED:
        return UNDECIDED if board.snakes[me].alive else ply - WIN
    if board.outcome.winner is None and len(board.snakes) > 1:
        longest = max((board.snakes[seat].length for seat in board.living()), default=0)
        mine = board.snakes[me].length if board.snakes[me].alive else 0
        return DRAW if mine == longest else ply - WIN
    return WIN - ply if board.outcome.winner == me else ply - WIN


def play_along(board, rng):
    """Play on in the rules and in the kernel side by side. Returns the causes of death."""
    position, causes = loaded(board), set()
    for ply in range(PLIES):
        moves = [careless_move(board, seat, rng) for seat in range(len(board.snakes))]
        offered = {}
        for index, seat in enumerate(position.seats):
            offered[seat] = open_ways(position.state, ply, index) >> moves[seat] & 1
            snake = position.record["frames"]["snakes"][ply, index]
            snake["to"] = position.record["neighbours"][snake["at"], moves[seat]]
        advance(position.state, ply)
        diff = step_without_chance(board, moves)
        assert_same(position, ply + 1, board)
        assert terminal_score(position.state, ply + 1) == expected_score(position, ply + 1, board)
        # Living through a move that was not offered takes a rival's death.
        assert diff.deaths or all(offered[seat] for seat in board.living())
        causes |= {death.cause for death in diff.deaths}
        if board.outcome is not None:
            break
    return causes


@pytest.mark.parametrize(("settings", "snakes"), CASES)
def test_the_kernel_plays_by_the_real_rules(settings, snakes):
    causes = set()
    for board, rng in boards(settings, snakes, 20):
        causes |= play_along(board, rng)
    assert len(causes) >= 2
    assert (Cause.HAZARD in causes) == (settings.hazard_damage == 30)


@pytest.mark.parametrize(("mine", "lengths"), [(3, [3, 0]), (2, [0, 0]), (1, [0, 2])])
def test_heads_that_swap_are_judged_by_length(mine, lengths):
    position = loaded(make_board([(4 - n, 0) for n in range(mine)], [(5, 0), (6, 0)]))
    choose(position.state, 0, MY_SIDE, Direction.RIGHT.value)
    choose(position.state, 0, THEIR_SIDE, WAYS + Direction.LEFT.value)
    advance(position.state, 0)
    assert position.lengths(1) == lengths


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("size", [(4, 4), (11, 11), (38, 18), (5, 70), (63, 64), (99, 100)])
def test_territory_is_the_cells_reached_first(size, wrap):
    width, height = size
    mine, theirs = [(1, 1), (0, 1)], [(width - 1, height - 2)]
    board = make_board(mine, theirs, size=size, wrap=wrap, walls=(2,))
    grid, position = board.grid, loaded(board)
    flood(position.state, 0)
    # The longer snake goes first in each round, and so wins ties.
    fronts = [[snake.head] for snake in board.snakes]
    owners = {snake.head: seat for seat, snake in enumerate(board.snakes)}
    while any(fronts):
        for seat, front in enumerate(fronts):
            fronts[seat] = {to for cell in front for to in grid.neighbours[cell]} - owners.keys()
            owners |= dict.fromkeys(fronts[seat], seat)
    for seat, side in enumerate(("mine", "theirs")):
        cells = position.layout.cells(position.record[side]["cells"])
        assert set(cells) == {cell for cell, owner in owners.items() if owner == seat}


@pytest.mark.parametrize(("trailing", "trapped_at"), [(1, 0), (2, 0), (6, 3)])
def test_a_pocket_is_a_trap_unless_the_tail_clears_in_time(trailing, trapped_at):
    body = [(2, 0), (3, 0), (3, 1), (2, 1), (1, 1), *[(0, 1 + n) for n in range(trailing)]]
    position = loaded(make_board(body))
    flood(position.state, 0)
    assert position.record["mine"]["trapped_at"] == trapped_at


def minimax(state, ply, side, depth):
    if side == MY_SIDE:
        advance(state, ply)
        ply += 1
        if (score := terminal_score(state, ply)) != UNDECIDED:
            return score
        if depth <= 0:
            return evaluate(state, ply)
    bits = list_choices(state, ply, side)
    choices = [choice for choice in range(bits.bit_length()) if bits >> choice & 1]
    cost, scores = (0, 1, 3, 4)[min(len(choices), 3)], []
    for choice in choices or [-1]:
        choose(state, ply, side, choice)
        scores.append(minimax(state, ply, side ^ 1, depth - cost))
    return max(scores) if side == MY_SIDE else min(scores)


@pytest.mark.parametrize("slice_nodes", [10**9, 25])
def test_without_reductions_pruning_and_resuming_change_no_score(slice_nodes):
    compared, depth = 0, 5 * FULL_CHOICE
    for board, _ in boards(GameSettings("survival", 8, 8, food=4), 2, 4):
        position = loaded(board)
        load_weights("survival").install(position.state)
        record = position.record
        record["generation"], record["reduces"] = 1, False
        for move in position.open_moves(board)[:1]:
            choose(position.state, 0, MY_SIDE, move.value)
            expected = minimax(position.state, 0, THEIR_SIDE, depth)
            while record["nodes"] >= record["node_limit"]:
                record["node_limit"] += slice_nodes
                score = search(position.state, 0, THEIR_SIDE, depth, -INFINITY, INFINITY, 0)
            assert -score == expected
            compared += 1
    assert compared >= 10


def test_other_kernels_in_the_process_still_take_arrays_of_bytes():
    open_ways(Position(make_board([(0, 0)])).state, 0, 0)
    assert numba.njit(lambda cells: cells[0])(np.full(1, 7, np.uint8)) == 7
