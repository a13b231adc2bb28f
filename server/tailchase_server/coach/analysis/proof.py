"""Proof-number search, on the real rules, for whether a move gets a snake out.

The rivals see each move before they reply, and work together.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from tailchase_server.coach.analysis.reach import Obstacles, rivals_of, tail_moves, territory
from tailchase_server.coach.analysis.routes import RouteSearch, most_moves
from tailchase_server.coach.cells import free_cells
from tailchase_server.coach.stepping import step_without_chance
from tailchase_server.search.bitboard import bit_grid, to_bits
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import DIRECTIONS, Cell, Direction
from tailchase_shared.game.rules.base import Moves

# Work is counted in steps of a route search. A new board costs this many, or more if it is full.
_BOARD_WORK = 3
_SEGMENTS_PER_WORK = 30
# The steps that one route search may take beyond those that its route needs.
_SPARE_STEPS = 30


def next_board(board: Board, moves: Moves) -> Board:
    """The board after one tick on which no food or hazard appears or moves."""
    after = board.copy()
    after.apply(step_without_chance(board, moves))
    return after


def own_moves(board: Board, seat: int) -> list[tuple[Direction, Cell]]:
    """The moves that hit neither a wall nor the snake itself."""
    return [
        (move, cell)
        for move, cell in board.grid.exits(board.snakes[seat].head)
        if not board.is_reversal(seat, move) and not _stays_covered(board, seat, cell)
    ]


def _stays_covered(board: Board, seat: int, cell: Cell) -> bool:
    return board.covered[seat].get(cell, 0) > (cell == board.snakes[seat].tail)


def _replies(board: Board, rival: int) -> Sequence[Direction]:
    moves = [
        move
        for move, cell in own_moves(board, rival)
        if not any(_stays_covered(board, other, cell) for other in board.living())
    ]
    return moves or DIRECTIONS


@dataclass(slots=True)
class _Node:
    """A board on which the snake is to choose or, once it has chosen `move`, its rivals."""

    board: Board
    move: Direction | None = None
    # The fewest open nodes that would have to be settled to prove it, and to disprove it.
    proof: float = 1
    disproof: float = 1
    children: list["_Node"] = field(default_factory=list)
    route: Sequence[Cell] = ()

    def settle(self, *, gets_out: bool) -> "_Node":
        self.proof, self.disproof = (0, math.inf) if gets_out else (math.inf, 0)
        return self

    def update(self) -> None:
        proofs = [child.proof for child in self.children]
        disproofs = [child.disproof for child in self.children]
        if self.move is None:
            self.proof, self.disproof = min(proofs, default=math.inf), sum(disproofs)
        else:
            self.proof, self.disproof = sum(proofs), min(disproofs)

    def most_proving(self) -> "_Node":
        if self.move is None:
            return min(self.children, key=lambda child: child.proof)
        return min(self.children, key=lambda child: child.disproof)


class Proof:
    """Whether a move lets a snake live for `ticks` and then go on, whatever its rivals do.

    `result` is True if it does, False if its death can be forced, and None while neither is proven.
    `search` can be called again to go on, and depends on nothing but the work that it is given.
    """

    def __init__(self, board: Board, seat: int, move: Direction, ticks: int) -> None:
        self._seat, self._until = seat, board.tick + ticks
        self._root = _Node(board, move)
        self._begun = False
        self.work = 0

    @property
    def result(self) -> bool | None:
        root = self._root
        return True if root.proof == 0 else False if root.disproof == 0 else None

    def search(self, work: int) -> bool | None:
        root, limit = self._root, self.work + work
        if not rivals_of(root.board, self._seat):
            self._search_alone(work)
            return self.result
        if not self._begun:
            self._begun = True
            if self._is_doomed(root.board):
                root.settle(gets_out=False)
            else:
                self._try_route(root, self._threats(root.board))
        while self.result is None and self.work < limit:
            path = [root]
            while path[-1].children:
                path.append(path[-1].most_proving())
            if not self._expand(path[-1], limit):
                break
            for node in reversed(path):
                node.update()
        return self.result

    def route(self) -> list[Cell]:
        """The cells of a proven way out, against the replies that come closest."""
        node, cells = self._root, []
        while node.children:
            if node.move is None:
                node = node.most_proving()
            else:
                node = min(node.children, key=self._nearest_rival)
                cells.append(node.board.snakes[self._seat].head)
        return [*cells, *node.route]

    def unopposed_route(self, work: int) -> list[Cell] | None:
        """A route that works if the rivals keep out of the way."""
        board = self._root.board
        return self._find(self._root, Obstacles(board, self._seat), work)[0]

    def _search_alone(self, work: int) -> None:
        root = self._root
        if self.result is None:
            route, exhausted = self._find(root, Obstacles(root.board, self._seat), work)
            if route is not None or exhausted:
                root.settle(gets_out=route is not None).route = route or ()

    def _nearest_rival(self, node: _Node) -> float:
        board, head = node.board, node.board.snakes[self._seat].head
        heads = (board.snakes[rival].head for rival in rivals_of(board, self._seat))
        return min((board.grid.distance(head, other) for other in heads), default=math.inf)

    def _expand(self, node: _Node, limit: int) -> bool:
        """False if the work ran out first, as it may with the joint replies of a crowd."""
        children = []
        for child in self._choices(node.board) if node.move is None else self._outcomes(node):
            children.append(child)
            if (child.proof if node.move is None else child.disproof) == 0:
                break
            if self.work > limit and len(children) > len(DIRECTIONS):
                return False
        node.children = children
        return True

    def _choices(self, board: Board) -> Iterator[_Node]:
        threats = self._threats(board)
        for move, _ in own_moves(board, self._seat):
            yield self._try_route(_Node(board, move), threats)

    def _outcomes(self, node: _Node) -> Iterator[_Node]:
        board, seat = node.board, self._seat
        options: list[Sequence[Direction | None]] = [[None]] * len(board.snakes)
        for other in board.living():
            options[other] = [node.move] if other == seat else _replies(board, other)
        for moves in product(*options):
            self.work += _cost(board)
            child = _Node(after := next_board(board, moves))
            if not after.snakes[seat].alive or after.outcome is not None:
                child.settle(gets_out=after.snakes[seat].alive)
            elif self._is_doomed(after):
                child.settle(gets_out=False)
            yield child

    def _threats(self, board: Board) -> Obstacles:
        self.work += _cost(board)
        return Obstacles(board, self._seat, rivals_of(board, self._seat))

    def _try_route(self, node: _Node, threats: Obstacles) -> _Node:
        route, _ = self._find(node, threats, _SPARE_STEPS)
        if route is not None:
            node.settle(gets_out=True).route = route
        return node

    def _find(
        self, node: _Node, obstacles: Obstacles, spare_steps: int
    ) -> tuple[list[Cell] | None, bool]:
        """A route that starts with the node's move, and whether every one was tried."""
        assert node.move is not None
        board, seat = node.board, self._seat
        cell = board.grid.step(board.snakes[seat].head, node.move)
        assert cell is not None
        ticks = _ticks_needed(board, seat, cell, self._until - board.tick)
        routes = RouteSearch(board, seat, obstacles, ticks)
        route = routes.find(max(0, ticks) + spare_steps, cell)
        self.work += 1 + routes.steps_taken
        return route, routes.exhausted

    def _is_doomed(self, board: Board) -> bool:
        """Whether the snake runs out of moves, and each rival has a route that outlasts it."""
        seat, rivals = self._seat, rivals_of(board, self._seat)
        moves = most_moves(board, seat)
        if moves is None:
            return False
        # In a crowd they leave the food alone, so that each knows when the others' tails move.
        avoid = to_bits(board.food) if len(rivals) > 1 else 0
        for rival in rivals:
            routes = RouteSearch(
                board, rival, Obstacles(board, rival, [seat]), moves + 1, go_on=False
            )
            route = routes.find(2 * moves + _SPARE_STEPS, avoid=avoid)
            self.work += _cost(board) + routes.steps_taken
            if route is None:
                return False
            avoid |= to_bits(route)
        return True


def _cost(board: Board) -> int:
    return _BOARD_WORK + sum(map(len, board.covered)) // _SEGMENTS_PER_WORK


def _ticks_needed(board: Board, seat: int, cell: Cell, ticks: int) -> int:
    """How long a route that starts at `cell` must last before it may end in a loop."""
    rivals = rivals_of(board, seat)
    if not rivals:
        # Only health can stop it from going round a loop for ever.
        return 0 if board.snakes[seat].health is None else ticks
    if tail_moves(board) == math.inf:
        return ticks
    # A constrictor that parts from its rivals must outlast them.
    bits, own = bit_grid(board.grid), territory(board, seat, cell)
    free = free_cells(board, seat)
    rooms = [bits.flood(1 << board.snakes[rival].head, free & ~(1 << cell)) for rival in rivals]
    return ticks if any(room & own for room in rooms) else max(map(int.bit_count, rooms))
