"""The hunter's kernels against the real rules, and against plain versions of themselves."""

from random import Random

import numba
import numpy as np
import pytest
from msgspec.structs import replace

from tailchase_server.bots.safety import open_moves
from tailchase_server.search.hunter.alpha_beta import FULL_CHOICE, INFINITY, choose, search
from tailchase_server.search.hunter.evaluation import DRAW, UNDECIDED, WIN, evaluate, terminal_score
from tailchase_server.search.hunter.moves import advance, open_ways
from tailchase_server.search.hunter.position import Position
from tailchase_server.search.hunter.territory import flood
from tailchase_server.search.hunter.weights import SURVIVAL, blend
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board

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


def careless_move(board, seat, rng):
    """Mostly a move that lives, so that games last; sometimes any, so that all deaths occur."""
    moves = [move for move, _ in open_moves(board, seat)]
    if not moves or rng.random() < 0.06:
        moves = [move for move in DIRECTIONS if not board.is_reversal(seat, move)]
    return rng.choice(moves)


def loaded(board, choosers=None):
    position, seats = Position(board), board.living()
    position.load(board, seats, choosers or len(seats))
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
    if board.outcome is None:
        return UNDECIDED if board.snakes[me].alive else ply - WIN
    if board.outcome.winner is None and len(board.snakes) > 1:
        longest = max((board.snakes[seat].length for seat in board.living()), default=0)
        mine = board.snakes[me].length if board.snakes[me].alive else 0
        return DRAW if mine == longest else ply - WIN
    return WIN - ply if board.outcome.winner == me else ply - WIN


def play_along(board, rng):
    """Play on in the rules and in the kernel side by side. Returns the causes of death."""
    position, rules, causes = loaded(board), rule_set(board.settings.rules), set()
    for ply in range(PLIES):
        moves = [careless_move(board, seat, rng) for seat in range(len(board.snakes))]
        offered = {}
        for index, seat in enumerate(position.seats):
            offered[seat] = open_ways(position.state, ply, index) >> moves[seat] & 1
            snake = position.record["frames"]["snakes"][ply, index]
            snake["to"] = position.record["neighbours"][snake["at"], moves[seat]]
        advance(position.state, ply)
        diff = rules.step(board, moves, rng)
        # The kernel foresees no new food or hazards, and no food moving.
        entered = {board.grid.step(board.snakes[s].head, moves[s]) for s in board.living()}
        eaten = tuple(cell for cell in diff.food_gone if cell in entered)
        board.apply(replace(diff, food_new=(), food_gone=eaten, hazards=None))
        assert_same(position, ply + 1, board)
        assert terminal_score(position.state, ply + 1) == expected_score(position, ply + 1, board)
        # Living through a move that was not offered takes a rival's death.
        assert diff.deaths or all(offered[seat] for seat in board.living())
        causes |= {death.cause for death in diff.deaths}
        if board.outcome is not None:
            break
    return causes


def boards(settings, snakes, games):
    for seed in range(games):
        game, rng = Game(settings, snakes, seed), Random(seed)
        while game.board.outcome is None and game.board.tick < 40:
            if game.board.tick % 4 == 0:
                yield Board(game.board.snapshot()), rng
            game.advance([careless_move(game.board, seat, rng) for seat in range(snakes)])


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
    for index, way in enumerate((1, 3)):
        choose(position.state, 0, index, way, 0)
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


def minimax(state, ply, chooser, depth):
    if chooser == 2:
        advance(state, ply)
        ply, chooser = ply + 1, 0
        if (score := terminal_score(state, ply)) != UNDECIDED:
            return score
        if depth <= 0:
            return evaluate(state, ply)
    ways = [way for way in range(4) if open_ways(state, ply, chooser) >> way & 1]
    if not ways:
        raise LookupError
    scores = []
    for way in ways:
        choose(state, ply, chooser, way, 0)
        scores.append(minimax(state, ply, chooser + 1, depth - (1, 3, 4, 4)[len(ways) - 1]))
    return min(scores) if chooser else max(scores)


@pytest.mark.parametrize("slice_nodes", [10**9, 25])
def test_pruning_and_resuming_change_no_score(slice_nodes):
    compared, depth = 0, 5 * FULL_CHOICE
    for board, _ in boards(GameSettings("survival", 8, 8, food=4), 2, 4):
        position = loaded(board)
        record = position.record
        record["weights"], record["generation"] = blend(SURVIVAL, board), 1
        try:
            expected = minimax(position.state, 0, 0, depth)
        except LookupError:
            continue
        while record["nodes"] >= record["node_limit"]:
            record["node_limit"] += slice_nodes
            score = search(position.state, 0, 0, depth, -INFINITY, INFINITY, 0)
        assert score == expected
        compared += 1
    assert compared >= 10


def test_other_kernels_in_the_process_still_take_arrays_of_bytes():
    open_ways(Position(make_board([(0, 0)])).state, 0, 0)
    assert numba.njit(lambda cells: cells[0])(np.full(1, 7, np.uint8)) == 7
