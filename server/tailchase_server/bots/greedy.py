"""Greedy: A* to the nearest food, with no thought for what comes after."""

from tailchase_server.bots.base import Bot, Decision, Limits
from tailchase_server.bots.safety import obstacles, survivable_moves
from tailchase_server.search.astar import PathSearch, a_star
from tailchase_shared.game.board import Board
from tailchase_shared.protocol.reasoning import Insight, Layer, LayerKind

# How many steps it will walk to avoid one hazard.
HAZARD_COST = 8


class Greedy(Bot):
    """Takes the cheapest path to food, even into a dead end. It avoids only immediate death."""

    def __init__(self, board: Board, seat: int, seed: int) -> None:
        super().__init__(board, seat, seed)
        self._search = PathSearch([], [])

    def decide(self, board: Board, limits: Limits) -> Decision:
        heading = board.snakes[self.seat].heading
        extra_costs = dict.fromkeys(board.hazards, HAZARD_COST)
        options = survivable_moves(board, self.seat)
        options.sort(key=lambda option: (option[1] in extra_costs, option[0] != heading))
        moves = {cell: move for move, cell in options}
        self._search = a_star(
            board.grid, moves, board.food, obstacles(board, self.seat), extra_costs
        )
        path = self._search.path
        if path:
            return Decision(moves[path[0]], f"Food is {len(path)} away: heading for it", path)
        if options:
            move, cell = options[0]
            return Decision(move, "No way to any food: taking a free cell", [cell])
        return Decision(heading, "Trapped: every move is fatal")

    def explain(self, board: Board) -> Insight:
        path, explored = self._search
        return Insight(
            layers=(Layer(LayerKind.AREA, "explored", tuple(explored)),),
            facts=(("explored", str(len(explored))), ("path", str(len(path) or "none"))),
        )
