"""Classic: the shortest path to food if a virtual snake survives it, else follow the tail."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, islice

from tailchase_server.bots.base import Bot, Decision, Limits
from tailchase_server.bots.overlay import distance_field
from tailchase_server.bots.safety import contested, deadly_hazards, drains, is_open
from tailchase_server.search.bitboard import Bits, BodyTracker, bit_grid, to_bits
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.reasoning import Insight, Layer, LayerKind

# Up to this length a head beside its tail is no sign of being boxed in.
SHORT = 3


class Rule(StrEnum):
    """Which of its rules chose the move."""

    EAT = "eat"
    FOLLOW_TAIL = "follow tail"
    ANY_MOVE = "any move"


@dataclass(slots=True)
class Analysis:
    """What one decision was made from. Rings are those of `BitGrid.rings`."""

    free: Bits
    # The cells it is willing to enter next, in the order that breaks ties.
    steps: list[Cell]
    avoided: Sequence[Cell] = ()
    rule: Rule = Rule.ANY_MOVE
    food_rings: Sequence[Bits] = ()
    food_path: Sequence[Cell] = ()
    # From the virtual snake's tail, and whether they reached its head.
    escape_rings: Sequence[Bits] = ()
    escapes: bool = False
    tail_rings: Sequence[Bits] = ()


class Classic(Bot):
    """Eats only if it could then reach its tail, unless it would starve or that fills the board.
    It ignores its limits."""

    def __init__(self, board: Board, seat: int, seed: int) -> None:
        super().__init__(board, seat, seed)
        self._bits = bit_grid(board.grid)
        self._bodies = BodyTracker()
        self._solid = rule_set(board.settings.rules).solid
        self.analysis = Analysis(0, [])

    def decide(self, board: Board, limits: Limits) -> Decision:
        snake = board.snakes[self.seat]
        analysis = self.analysis = self._analyse(board)
        if not analysis.steps:
            return Decision(snake.heading, "Trapped: every move is fatal")
        path, reason = self._choose(board, analysis)
        move = board.grid.direction(snake.head, path[0])
        assert move is not None
        return Decision(move, reason, path)

    def explain(self, board: Board) -> Insight:
        analysis, layers = self.analysis, []
        if analysis.rule is Rule.FOLLOW_TAIL:
            layers.append(distance_field("steps to tail", analysis.tail_rings))
        elif analysis.food_rings:
            layers.append(distance_field("steps to food", analysis.food_rings))
        facts = [("rule", analysis.rule.value), ("food", str(len(analysis.food_path) or "no path"))]
        if analysis.food_path:
            layers += self._ghost_layers(board, analysis)
            way_out = len(analysis.escape_rings) if analysis.escapes else "cut off"
            facts.append(("then tail", str(way_out)))
        if analysis.avoided:
            facts.append(("head-ons avoided", str(len(analysis.avoided))))
        return Insight(tuple(layers), tuple(facts))

    def _analyse(self, board: Board) -> Analysis:
        """The free cells, and the moves worth considering."""
        snake, free = board.snakes[self.seat], self._bits.playable
        for seat in board.living() if self._solid else [self.seat]:
            free &= ~self._bodies.of(board, seat)
        neck = snake.body[1] if snake.length > 1 else None
        steps = [
            cell
            for cell in self._bits.neighbours[snake.head]
            if free >> cell & 1 or (cell != neck and is_open(board, self.seat, cell))
        ]
        if snake.health is not None:
            free &= ~to_bits(deadly_hazards(board, self.seat))
            steps = [cell for cell in steps if not drains(board, self.seat, cell)]
        risky = contested(board, self.seat)
        calm = [cell for cell in steps if cell not in risky] or steps
        return Analysis(free, calm, [cell for cell in steps if cell not in calm])

    def _choose(self, board: Board, analysis: Analysis) -> tuple[Sequence[Cell], str]:
        self._find_food(board, analysis)
        path, why_not = analysis.food_path, "No path to food"
        if path:
            food = f"Food is {len(path)} away"
            snake = board.snakes[self.seat]
            if snake.length + 1 == board.grid.playable:
                analysis.rule = Rule.EAT
                return path, "The last food fills the board: eating it"
            # A step away would cost one health and lengthen the way by one.
            if snake.health is not None and snake.health <= len(path) + 1:
                analysis.rule = Rule.EAT
                return path, f"{food}, and I would starve by waiting: going for it"
            flaw = self._try_eating(board, analysis)
            if flaw is None:
                analysis.rule = Rule.EAT
                return path, f"{food}, and after eating it I can reach my tail: going for it"
            why_not = f"{food}, but eating it would {flaw}"
        if way := self._follow_tail(board, analysis):
            analysis.rule = Rule.FOLLOW_TAIL
            return way, f"{why_not}: following the tail"
        if path:
            return path[:1], "My tail is out of reach: taking the free cell nearest the food"
        return analysis.steps[:1], "No path to food or to my tail: taking any free cell"

    def _find_food(self, board: Board, analysis: Analysis) -> None:
        steps = to_bits(analysis.steps)
        # A path must not come back through a cell that was ruled out as a first step.
        free = analysis.free & ~to_bits(analysis.avoided)
        rings = analysis.food_rings = self._bits.rings(to_bits(board.food) & free, free, steps)
        if rings and rings[-1] & steps:
            first = next(cell for cell in analysis.steps if rings[-1] >> cell & 1)
            analysis.food_path = self._bits.descend(rings, first)

    def _try_eating(self, board: Board, analysis: Analysis) -> str | None:
        """Walk a virtual snake to the food. What would be wrong once it has eaten, if anything."""
        body, path = board.snakes[self.seat].body, analysis.food_path
        # Tail first: the cells left on the way, then the virtual snake's tail.
        left = list(islice(chain(reversed(body), path), len(path)))
        tail = left.pop()
        free = analysis.free & ~to_bits(path) | to_bits(left)
        beside_head = self._bits.around(path[-1])
        rings = analysis.escape_rings = self._bits.rings(1 << tail, free, beside_head)
        analysis.escapes = bool(rings[-1] & beside_head)
        if not analysis.escapes:
            return "cut off my tail"
        return "leave me no room" if len(rings) == 1 and len(body) >= SHORT else None

    def _follow_tail(self, board: Board, analysis: Analysis) -> list[Cell]:
        """The way to the tail from the step farthest from it. Eating would close the gap."""
        tail = board.snakes[self.seat].tail
        free = analysis.free & ~to_bits(board.food)
        rings = analysis.tail_rings = self._bits.rings(1 << tail, free)
        steps = to_bits(analysis.steps)
        for distance in reversed(range(len(rings))):
            if rings[distance] & steps:
                first = next(cell for cell in analysis.steps if rings[distance] >> cell & 1)
                return self._bits.descend(rings[: distance + 1], first)
        return []

    def _ghost_layers(self, board: Board, analysis: Analysis) -> list[Layer]:
        body, rings = board.snakes[self.seat].body, analysis.escape_rings
        ghost = tuple(islice(chain(reversed(analysis.food_path), body), len(body) + 1))
        layers = [Layer(LayerKind.GHOST, "after eating", ghost, seat=self.seat)]
        if analysis.escapes:
            first = next(to for to in self._bits.neighbours[ghost[0]] if rings[-1] >> to & 1)
            way = (ghost[0], *self._bits.descend(rings, first))
            layers.append(Layer(LayerKind.TRAIL, "its way to its tail", way))
        return layers
