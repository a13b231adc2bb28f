"""Routes for one snake that need no reply to what its rivals do.

A route is a proof that the snake gets out, and too few cells are a proof that it cannot. For a
snake alone, the search for a route is exact.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tailchase_server.coach.analysis.reach import Obstacles, dark_cells, rivals_of, tail_moves
from tailchase_server.search.bitboard import Bits, bit_grid, to_bits, to_cells
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.snapshot import MAX_HEALTH

# With more health than this, a snake can expect new food before it starves.
HUNGRY = 30


class _Step(NamedTuple):
    """The snake after some moves."""

    number: int
    head: Cell
    length: int
    health: int | None
    food: Bits
    # Where its tail will be once it has moved again, as an index into the trail.
    tail: int
    # The cells that it will still cover then, and all those that it has ever covered.
    body: Bits
    trodden: Bits
    # Whether its head is on a cell that its tail has left, from which it can follow its own trail.
    looped: bool = False


class RouteSearch:
    """A depth-first search for a route on which a snake lives for `ticks` and is then not shut in.

    It is not shut in once it has closed a loop. Among threats, it is enough that it has a choice of
    moves and room for its whole length. No new food appears.
    """

    def __init__(
        self, board: Board, seat: int, obstacles: Obstacles, ticks: int, *, go_on: bool = True
    ) -> None:
        """Without `go_on`, it does not matter what comes after those ticks."""
        snake, rules = board.snakes[seat], rule_set(board.settings.rules)
        self._board, self._obstacles, self._bits = board, obstacles, bit_grid(board.grid)
        self._ticks, self._tail_moves = max(1, ticks), tail_moves(board)
        self._grows = self._tail_moves < math.inf
        # The step, and the length, at which nothing more is asked of it.
        self._last_step = (rules.tick_limit(board) or math.inf) - board.tick
        if self._grows or not go_on:
            self._last_step = min(self._last_step, self._ticks)
        self._winning_length = _winning_length(board, seat)
        self._damage = Counter(board.hazards)
        # Every cell that it has covered, oldest first, up to the step that is being looked at.
        self._trail = list(reversed(snake.body))
        self._first = len(self._trail)
        body, health = to_bits(snake.body), None if self._grows else snake.health
        tail, remaining = self._move_tail(0, body)
        food = to_bits(board.food)
        self._start = _Step(0, snake.head, snake.length, health, food, tail, remaining, body)
        self._viable: list[Bits] = []
        self.steps_taken = 0
        # Whether the last search tried every route.
        self.exhausted = False

    def most_moves(self) -> int | None:
        """None unless it runs out of moves before all that is asked of it is done."""
        bound = self._most_moves(self._start)
        return None if bound is None or bound >= self._last_step else bound

    def find(self, limit: int, first: Cell | None = None, avoid: Bits = 0) -> list[Cell] | None:
        """The cells of a route, if one is found within `limit` steps of searching."""
        self._viable = self._viable or self._viable_cells()
        del self._trail[self._first :]
        stack = [step for step in self._next(self._start, avoid) if first in (None, step.head)]
        limit += self.steps_taken
        while stack and self.steps_taken < limit:
            self.steps_taken += 1
            step = stack.pop()
            self._trail[self._first + step.number - 1 :] = [step.head]
            if step.number >= self._last_step or step.length >= self._winning_length:
                return self._trail[self._first :]
            bound = self._most_moves(step)
            if bound is not None and step.number + bound < self._last_step:
                continue
            following = self._next(step, avoid)
            if (rest := self._way_on(step, len(following))) is not None:
                return self._trail[self._first :] + rest
            stack += following
        self.exhausted = not stack
        return None

    def _viable_cells(self) -> list[Bits]:
        """For each step, the cells from which it could go on avoiding rivals for all its ticks."""
        if not self._obstacles.threatened:
            return []
        viable = [self._bits.playable]
        for number in range(int(min(self._ticks, self._last_step)), 0, -1):
            viable.append(self._bits.beside(viable[-1]) & ~self._obstacles.possible(number))
        return [0, *viable[:0:-1]]

    def _open(self, number: int) -> Bits:
        if number < len(self._viable):
            return self._viable[number]
        return self._bits.playable & ~self._obstacles.possible(number)

    def _move_tail(self, tail: int, body: Bits) -> tuple[int, Bits]:
        if tail >= self._tail_moves:
            return tail, body
        cell = self._trail[tail]
        doubled = self._trail[tail + 1 : tail + 2] == [cell]
        return tail + 1, body if doubled else body & ~(1 << cell)

    def _next(self, step: _Step, avoid: Bits) -> list[_Step]:
        """The steps that can follow, the most promising last."""
        free = self._open(step.number + 1) & ~(step.body | avoid)
        neck = self._trail[-2] if step.length > 1 else None
        cells = [to for to in self._bits.neighbours[step.head] if free >> to & 1 and to != neck]
        steps = [after for cell in cells if (after := self._enter(step, cell)) is not None]
        return sorted(steps, key=self._promise)

    def _enter(self, step: _Step, cell: Cell) -> _Step | None:
        bit, health, number = 1 << cell, step.health, step.number + 1
        eats = bool(step.food & bit)
        if health is not None:
            damage = self._damage[cell] * self._board.settings.hazard_damage
            health = MAX_HEALTH if eats else min(health - 1 - damage, MAX_HEALTH)
            if health <= 0:
                return None
        self._trail.append(cell)
        tail, body = (
            (step.tail, step.body | bit) if eats else self._move_tail(step.tail, step.body | bit)
        )
        self._trail.pop()
        food, trodden, looped = step.food & ~bit, step.trodden | bit, bool(step.trodden & bit)
        return _Step(number, cell, step.length + eats, health, food, tail, body, trodden, looped)

    def _promise(self, step: _Step) -> tuple[float, int]:
        """It runs from threats into the open. Otherwise it keeps to edges, which wastes no cell."""
        hunger = self._food_distance(step) if (step.health or math.inf) <= HUNGRY else -1
        exits = self._bits.around(step.head) & self._open(step.number + 1) & ~step.body
        flees = self._obstacles.threatened and self._last_step > self._ticks
        return -hunger, exits.bit_count() if flees else -exits.bit_count()

    def _food_distance(self, step: _Step) -> float:
        distance = self._board.grid.distance
        return min((distance(step.head, food) for food in to_cells(step.food)), default=math.inf)

    def _way_on(self, step: _Step, choices: int) -> list[Cell] | None:
        """Any further cells that show that it is not shut in, or None if that is not yet clear."""
        if step.number < self._ticks:
            return None
        if step.looped:
            return []
        if not self._obstacles.threatened:
            return self._loop(step, self._obstacles.certain(step.number))
        if choices < 2:
            return None
        blocked = self._obstacles.possible(step.number + 1)
        room = self._bits.flood(1 << step.head, self._bits.playable & ~(blocked | step.body))
        return [] if room.bit_count() > step.length else self._loop(step, blocked)

    def _loop(self, step: _Step, blocked: Bits) -> list[Cell] | None:
        """The shortest way to a cell that its tail will have left, even if it eats all it meets."""
        bits, rings = self._bits, [1 << step.head]
        unseen, neck = bits.playable & ~(step.trodden | blocked), 1 << self._trail[-2]
        meals, remaining = 0, [step.body]
        for body in self._remaining(step):
            wave = bits.beside(rings[-1]) & ~blocked
            moves = len(rings) - 1 - meals
            left = step.trodden & ~(remaining[max(0, moves)] | rings[0] | neck)
            if ends := wave & left:
                return bits.descend([*rings, ends], next(to_cells(ends)))[-2::-1]
            if not (wave := wave & unseen):
                break
            unseen ^= wave
            meals += (wave & step.food).bit_count()
            rings.append(wave)
            remaining.append(body)
        return None

    def _remaining(self, step: _Step) -> Iterator[Bits]:
        """What is left of its body on the second move from here, the third, and so on."""
        tail, body = step.tail, step.body
        while True:
            if tail < len(self._trail):
                tail, body = self._move_tail(tail, body)
            yield body

    def _most_moves(self, step: _Step) -> int | None:
        if step.length + step.food.bit_count() >= self._winning_length:
            return None
        heals = self._board.hazards and self._board.settings.hazard_damage < 0
        health = step.health or math.inf
        if health <= HUNGRY and not heals and self._food_distance(step) > health:
            return int(health) - 1
        return self._most_moves_in_room(step)

    def _most_moves_in_room(self, step: _Step) -> int | None:
        """Until it has made as many moves as it is long, each takes a new cell, of the other colour
        from the last. Bodies are taken to clear as soon as they could."""
        bits, head, dark = self._bits, 1 << step.head, dark_cells(self._board.grid)
        own_colour = None if dark is None else dark if dark & head else ~dark
        room, body = 0, step.body
        for moves, later in enumerate(self._remaining(step), 1):
            blocked = body | self._obstacles.certain(step.number + moves)
            before, room = room, room | bits.beside(room | head) & ~blocked
            cells = room.bit_count()
            if own_colour is not None:
                same = (room & own_colour).bit_count()
                cells = min(2 * same + 1, 2 * (cells - same))
            if self._grows:
                if room == before:
                    return cells
            elif room & step.trodden or max(cells, moves) >= step.length:
                return None
            elif cells < moves:
                return moves - 1
            body = later
        raise AssertionError


def most_moves(board: Board, seat: int) -> int | None:
    """The most moves that a snake can survive, if it is sealed in or starving."""
    return RouteSearch(board, seat, Obstacles(board, seat), board.grid.area).most_moves()


def _winning_length(board: Board, seat: int) -> float:
    """The length at which a snake wins by eating, if it can."""
    snake, target = board.snakes[seat], rule_set(board.settings.rules).food_target(board)
    if target is not None:
        return snake.length + target - snake.score
    alone = not rivals_of(board, seat) and snake.health is None
    return board.grid.playable if alone else math.inf
