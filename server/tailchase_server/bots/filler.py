"""The filler: one plan for each food, followed for as long as the board agrees with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tailchase_server.bots.base import Bot, Decision, Limits
from tailchase_server.bots.safety import safe_move
from tailchase_server.search.filler.planner import Planner
from tailchase_server.search.filler.rejoin import way_back
from tailchase_server.search.filler.streets import Cells, Streets
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell
from tailchase_shared.protocol.reasoning import Insight, Layer, LayerKind


@dataclass(slots=True)
class _Plan:
    tick: int
    food: Cell
    # When the plan was made, tail first.
    body: Cells
    route: tuple[Cell, ...]
    # Those that the body lies along when the route ends. None if nothing is certain by then.
    streets: Streets | None
    # No way to the food along the streets is shorter. None while getting back on them.
    fewest_steps: int | None = None
    # Made when first asked for.
    loop: tuple[Cell, ...] | None = None


class Filler(Bot):
    """Plays alone, and fills the board if its own moves are played. After any other move it
    first tries to get back on its streets. docs/bots/filler.md explains how."""

    def __init__(self, board: Board, seat: int, seed: int) -> None:
        super().__init__(board, seat, seed)
        self.planner = Planner(board.grid.width, board.grid.height, seed)
        self._plan: _Plan | None = None
        # The last tick on which the snake was seen to be following the plan.
        self._checked = 0
        _compile()

    def decide(self, board: Board, limits: Limits) -> Decision:
        plan = self._plan
        if plan is None or not self._is_on_course(board, plan):
            plan = self._plan = self._make_plan(board)
        self._checked = board.tick
        path = plan.route[board.tick - plan.tick :]
        move = board.grid.direction(board.snakes[self.seat].head, path[0]) if path else None
        if move is None:
            return Decision(safe_move(board, self.seat), "Every way is blocked.")
        return Decision(move, _reason(plan, len(path)), path)

    def fallback_path(self, board: Board, decision: Decision) -> Sequence[Cell]:
        loop = self._loop()
        laps = -(-board.grid.area // len(loop)) if loop else 0
        return (*decision.path, *loop * laps)

    def explain(self, board: Board) -> Insight:
        plan, loop, area = self._plan, self._loop(), board.grid.area
        length = board.snakes[self.seat].length
        facts = [
            ("filled", f"{length} of {area} ({100 * length // area}%)"),
            ("steps", f"{board.tick:,}"),
            ("safe cycle", f"{len(loop)} cells" if loop else "none"),
        ]
        if plan is not None and plan.fewest_steps is not None:
            facts.append(("route", f"{len(plan.route)} (at best {plan.fewest_steps})"))
        layers = (Layer(LayerKind.CYCLE, "safe cycle", loop),) if loop else ()
        return Insight(layers, tuple(facts))

    def _is_on_course(self, board: Board, plan: _Plan) -> bool:
        body = board.snakes[self.seat].body
        done = board.tick - plan.tick
        if not 0 < done < len(plan.route) or len(body) != len(plan.body):
            return False
        unseen = min(max(board.tick - self._checked, 1), len(body), done)
        expected = plan.route[done - unseen : done][::-1]
        return plan.food in board.food and tuple(islice(body, unseen)) == expected

    def _make_plan(self, board: Board) -> _Plan:
        snake, food = board.snakes[self.seat], next(iter(board.food))
        body = np.fromiter(reversed(snake.body), np.uint16, snake.length)
        streets = self.planner.streets_under(body)
        if streets is None:
            way = way_back(board.grid, self.planner.layouts, body, food)
            return _Plan(board.tick, food, body, tuple(way.route), way.streets)
        route, fewest_steps = self.planner.route(streets, body, food)
        return _Plan(board.tick, food, body, tuple(route.tolist()), streets, fewest_steps)

    def _loop(self) -> tuple[Cell, ...]:
        """The cycle that the body lies on when the route ends, from the cell after the head."""
        plan = self._plan
        if plan is None or plan.streets is None:
            return ()
        if plan.loop is None:
            length = len(plan.body) + (plan.route[-1] == plan.food)
            cells = np.concatenate((plan.body, np.array(plan.route, np.uint16)))
            if length > plan.streets.size:
                # No loop holds the whole of an odd board, so this is the one before the last step.
                cells, length = cells[:-1], length - 1
            plan.loop = tuple(self.planner.loop(plan.streets, cells[-length:]).tolist())
        return plan.loop


def _reason(plan: _Plan, steps: int) -> str:
    count = "1 step" if steps == 1 else f"{steps} steps"
    if plan.streets is None:
        return "I am off my one-way streets with no sure way back: staying alive."
    if plan.fewest_steps is None:
        return f"I am off my one-way streets: {count} to get back on them."
    if len(plan.route) <= plan.fewest_steps:
        return f"Food in {count}, by a shortest way along my one-way streets."
    return f"Food in {count}: a longer way, to be better placed for the next."


def _compile() -> None:
    """Plan once on a tiny board, which compiles the kernels or loads them."""
    planner = Planner(4, 4, seed=0)
    planner.route(planner.layouts[0], np.zeros(1, np.uint16), food=1)
