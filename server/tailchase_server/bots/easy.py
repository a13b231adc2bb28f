"""Easy: steers for food as a casual player does, with the same delays and slips."""

from random import Random

from tailchase_server.bots.base import Bot, Decision, Limits
from tailchase_server.bots.overlay import distance_field
from tailchase_server.bots.safety import contested, obstacles, survivable_moves
from tailchase_server.search.bitboard import Bits, bit_grid, to_bits
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.reasoning import Insight, Layer, LayerKind

# The least and most ticks before it sees a new food.
NOTICE_TICKS = (3, 6)
# The chance of running past a turn when the way ahead is clear.
OVERSHOOT = 0.2
# The chance of missing a turn that it must make, for each cell of its length.
FUMBLE_PER_CELL = 0.003
MAX_FUMBLE = 0.1
# The chance of keeping clear of a rival's head.
WARINESS = 0.85
# It sees that a pocket is a dead end only if it is smaller than this.
OBVIOUS_POCKET = 8


class Easy(Bot):
    """An opponent for beginners. Its mistakes are random, and the same for the same seed."""

    def __init__(self, board: Board, seat: int, seed: int) -> None:
        super().__init__(board, seat, seed)
        self._bits = bit_grid(board.grid)
        self._seed = seed
        self._unnoticed: list[Cell] = []
        self._rings: list[Bits] = []

    def decide(self, board: Board, limits: Limits) -> Decision:
        snake = board.snakes[self.seat]
        # Seeded by the tick, so that a missed tick changes no later slip.
        rng = Random(f"{self._seed} tick {board.tick}")
        free = self._bits.playable & ~to_bits(obstacles(board, self.seat))
        moves = {cell: move for move, cell in survivable_moves(board, self.seat)}
        steps = self._sensible(board, moves, free, rng)
        self._unnoticed = [cell for cell in board.food if not self._notices(board, cell)]
        food = to_bits(board.food) & ~to_bits(self._unnoticed)
        self._rings = self._bits.rings(food, free | to_bits(steps), to_bits(steps))
        if not steps:
            return Decision(snake.heading, "Trapped: every move is fatal")
        path, reason = self._intention(steps)
        ahead = board.grid.step(snake.head, snake.heading)
        if path[0] != ahead:
            if ahead in steps and rng.random() < OVERSHOOT:
                return Decision(snake.heading, "Meant to turn here, but overshot", [ahead])
            fumble = min(MAX_FUMBLE, FUMBLE_PER_CELL * snake.length)
            if ahead not in moves and rng.random() < fumble:
                return Decision(snake.heading, "Saw the crash coming, but turned too late")
        return Decision(moves[path[0]], reason, path)

    def explain(self, board: Board) -> Insight:
        layers = [distance_field("steps to food", self._rings)] if self._rings else []
        if self._unnoticed:
            layers.append(Layer(LayerKind.AREA, "not noticed yet", tuple(self._unnoticed)))
        noticed = len(board.food) - len(self._unnoticed)
        return Insight(tuple(layers), (("food noticed", f"{noticed} of {len(board.food)}"),))

    def _notices(self, board: Board, food: Cell) -> bool:
        appeared = board.food[food]
        delay = Random(f"{self._seed} food {food} {appeared}").randint(*NOTICE_TICKS)
        return board.tick - appeared >= delay

    def _sensible(
        self, board: Board, moves: dict[Cell, Direction], free: Bits, rng: Random
    ) -> list[Cell]:
        """The cells it is willing to enter, straight ahead first."""
        snake = board.snakes[self.seat]
        steps = list(moves)
        rng.shuffle(steps)
        steps.sort(key=lambda cell: moves[cell] != snake.heading)
        room = min(OBVIOUS_POCKET, snake.length)
        steps = [to for to in steps if self._bits.flood(1 << to, free).bit_count() >= room] or steps
        if rng.random() < WARINESS:
            risky = contested(board, self.seat)
            steps = [cell for cell in steps if cell not in risky] or steps
        return steps

    def _intention(self, steps: list[Cell]) -> tuple[list[Cell], str]:
        if not self._rings:
            return steps[:1], "Has not noticed any food: carrying on"
        for cell in steps:
            if self._rings[-1] >> cell & 1:
                path = self._bits.descend(self._rings, cell)
                return path, f"Food is {len(path)} away: steering for it"
        return steps[:1], "Sees no way to the food: carrying on"
