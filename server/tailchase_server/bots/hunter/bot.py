"""The hunter: from a board to a decision."""

import math
from functools import partial
from time import perf_counter

from tailchase_server.bots.base import Bot, Decision, Limits
from tailchase_server.bots.hunter.explain import forecast, move_scores, territories
from tailchase_server.bots.hunter.race import RacePlanner
from tailchase_server.bots.hunter.solo import plan_alone
from tailchase_server.search.bitboard import bit_grid
from tailchase_server.search.hunter.chances import chance_of_winning
from tailchase_server.search.hunter.deepening import IterativeDeepening, SearchResult
from tailchase_server.search.hunter.evaluation import PROVEN
from tailchase_server.search.hunter.position import Position
from tailchase_server.search.hunter.state import MAX_PLY
from tailchase_server.search.hunter.weights import Weights, family_of, load_weights
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.reasoning import Insight, Layer, LayerKind

# A node costs about words x (width + height), plus this much that does not grow with the board.
_NODE_OVERHEAD = 100
# The default budget, in those units: up to about 10 ms on any board.
_DEFAULT_WORK = 2_200_000
# The least that it does against people, however busy the server is.
_FLOOR_WORK = _DEFAULT_WORK // 12
# Seconds kept back from the clock, for wording the decision.
_RESERVE_SECONDS = 0.0003
_RESERVE_SHARE = 0.03


class Hunter(Bot):
    """Chooses the move whose worst outcome is best, and stays within its limits.

    Under a node limit, its move depends on the board and that limit alone.
    """

    max_depth = MAX_PLY

    def __init__(self, board: Board, seat: int, seed: int, weights: Weights | None = None) -> None:
        super().__init__(board, seat, seed)
        self.position = Position(board)
        self.weights = weights or load_weights(family_of(board.settings.rules))
        self.weights.install(self.position.state)
        self.nodes = 0
        self.result = SearchResult(board.snakes[seat].heading)
        self._lines: dict[int, list[Cell]] = {}
        grid = board.grid
        node_cost = self.position.layout.words * (grid.width + grid.height) + _NODE_OVERHEAD
        self._default_nodes = _DEFAULT_WORK // node_cost
        self.floor_nodes = _FLOOR_WORK // node_cost
        # Whatever is built or compiled on first use must not wait for a running clock.
        bit_grid(grid)
        if board.snakes[seat].alive:
            Hunter.decide(self, board, Limits(nodes=1))

    def decide(self, board: Board, limits: Limits) -> Decision:
        deadline, nodes = math.inf, limits.nodes or math.inf
        if limits.seconds is not None:
            deadline = perf_counter() + limits.seconds * (1 - _RESERVE_SHARE) - _RESERVE_SECONDS
        elif limits.nodes is None:
            nodes = self._default_nodes
        position = self.position
        seats = position.seats_from(board, self.seat)
        position.load(board, seats)
        moves = position.open_moves(board)
        self.nodes, self.result, self._lines = 0, SearchResult(board.snakes[self.seat].heading), {}
        if not moves:
            return Decision(self.result.best, "Trapped: every move is fatal")
        floor = self.floor_nodes if limits.floor else 0
        deepening = IterativeDeepening(position.state, nodes, deadline, floor)
        think = self._follow_plan if len(seats) == 1 else self._search_against_rivals
        decision = think(board, deepening, moves)
        self.nodes = deepening.nodes
        self.floor_share = self.floor_nodes / max(self.nodes, self.floor_nodes)
        return decision

    def explain(self, board: Board) -> Insight:
        alone = len(self.position.seats) == 1
        chance = None if alone else partial(chance_of_winning, self.weights, board, self.seat)
        layers = territories(self.position, board) if len(board.living()) > 1 else []
        for seat, line in self._lines.items():
            if seat != self.seat and line:
                layers.append(Layer(LayerKind.TRAIL, "expected reply", tuple(line), seat=seat))
        facts = ("depth", str(self.result.depth)), ("nodes", f"{self.nodes:,}")
        return Insight(tuple(layers), facts, move_scores(self.result, chance))

    def _search_against_rivals(
        self, board: Board, deepening: IterativeDeepening, moves: list[Direction]
    ) -> Decision:
        found = self.result = deepening.best_move(moves, self.max_depth)
        if found.score < -PROVEN:
            found.best = deepening.best_gamble(found)
        self._lines, reason = forecast(self.position, board, found)
        return Decision(found.best, reason, self._lines[self.seat])

    def _follow_plan(
        self, board: Board, deepening: IterativeDeepening, moves: list[Direction]
    ) -> Decision:
        exits = board.grid.exits(board.snakes[self.seat].head)
        move_to = {cell: move for move, cell in exits if move in moves}
        if len(board.living()) > 1:
            steps, path, reason = RacePlanner(board, self.seat).plan(
                list(move_to), deepening.halfway
            )
        else:
            steps, path, reason = plan_alone(board, self.seat, list(move_to))
        found = self.result = deepening.first_safe_move([move_to[cell] for cell in steps])
        if found.best == move_to[steps[0]] and found.score > -PROVEN:
            return Decision(found.best, reason, path or steps[:1])
        lines, reason = forecast(self.position, board, found)
        return Decision(found.best, reason, lines[self.seat])
