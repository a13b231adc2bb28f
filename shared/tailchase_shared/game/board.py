"""The state of a game. `Board.apply` is the only code that changes it."""

import struct
import zlib
from collections import Counter, deque
from dataclasses import dataclass
from typing import Self

from tailchase_shared.errors import BoardError
from tailchase_shared.game.diff import Death, Diff
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.snapshot import (
    MAX_HEALTH,
    SnakeState,
    Snapshot,
    check_cells,
    check_death,
    check_seats,
)


@dataclass(slots=True)
class Snake:
    """Head first. A dead snake keeps its last body, for display, but obstructs nothing."""

    body: deque[Cell]
    heading: Direction
    score: int
    health: int | None
    death: Death | None

    @property
    def head(self) -> Cell:
        return self.body[0]

    @property
    def tail(self) -> Cell:
        return self.body[-1]

    @property
    def length(self) -> int:
        return len(self.body)

    @property
    def alive(self) -> bool:
        return self.death is None


class Board:
    """A game's position, which diffs advance. It knows no rules.

    Boards that start from one snapshot and apply the same diffs are equal, and a snapshot or diff
    that does not fit is refused whole. Everything but `apply` only reads it.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        """Raises BoardError if the snapshot is impossible."""
        snapshot.check()
        self.settings = snapshot.settings
        self.grid = snapshot.settings.grid
        self.tick = snapshot.tick
        self.snakes = [
            Snake(deque(state.body), state.heading, state.score, state.health, state.death)
            for state in snapshot.snakes
        ]
        # Each food's cell, and the tick it appeared on.
        self.food: dict[Cell, int] = dict(snapshot.food)
        self.hazards = snapshot.hazards
        self.outcome = snapshot.outcome
        # For each seat, how many of its segments lie on each cell it covers. Empty once dead.
        self.covered = [dict(Counter(snake.body)) if snake.alive else {} for snake in self.snakes]

    def living(self) -> list[int]:
        """The seats of the snakes that are alive."""
        return [seat for seat, snake in enumerate(self.snakes) if snake.death is None]

    def occupied(self, cell: Cell) -> bool:
        return any(cell in cells for cells in self.covered)

    def is_reversal(self, seat: int, move: Direction) -> bool:
        """Whether the move turns a snake back on itself. A starting body may bend at the neck."""
        snake = self.snakes[seat]
        body = snake.body
        if len(body) == 1 or body[0] == body[1]:
            return False
        return move == snake.heading.opposite or self.grid.step(body[0], move) == body[1]

    def apply(self, diff: Diff) -> None:
        """Advance one tick. Raises BoardError, changing nothing, if the diff does not fit."""
        heads = self._new_heads(diff)
        eventful = diff.scored or diff.deaths or diff.food_new or diff.health or diff.outcome
        if eventful:
            self._check_events(diff)
        if diff.hazards is not None:
            check_cells(self.grid, diff.hazards)
            self.hazards = diff.hazards
        self.tick += 1
        for seat, move, head in heads:
            self._move(seat, move, head, diff)
        if eventful or diff.food_gone:
            self._apply_events(diff)

    def snapshot(self) -> Snapshot:
        snakes = tuple(
            SnakeState(tuple(snake.body), snake.heading, snake.score, snake.health, snake.death)
            for snake in self.snakes
        )
        food = tuple(self.food.items())
        return Snapshot(self.settings, snakes, food, self.tick, self.hazards, self.outcome)

    def copy(self) -> Self:
        """An equal board that changes apart from this one. It is quicker than a snapshot."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.snakes = [
            Snake(one.body.copy(), one.heading, one.score, one.health, one.death)
            for one in self.snakes
        ]
        twin.food, twin.covered = self.food.copy(), [cells.copy() for cells in self.covered]
        return twin

    def checksum(self) -> int:
        """CRC-32 of the tick, the living snakes and the food. See docs/internals/protocol.md."""
        numbers = [self.tick]
        for snake in self.snakes:
            if snake.alive:
                numbers += (snake.score, snake.health or 0, snake.length, *snake.body)
        numbers += sorted(self.food)
        return zlib.crc32(struct.pack(f"<{len(numbers)}Q", *numbers))

    def _new_heads(self, diff: Diff) -> list[tuple[int, Direction, Cell]]:
        if len(diff.moves) != len(self.snakes) or self.outcome is not None:
            raise BoardError("The diff belongs to another board.")
        heads = []
        for seat, move in enumerate(diff.moves):
            if move is not None:
                snake = self.snakes[seat]
                head = self.grid.step(snake.body[0], move)
                if head is None or snake.death is not None:
                    raise BoardError("The diff moves a dead snake, or one through a wall.")
                heads.append((seat, move, head))
        return heads

    def _check_events(self, diff: Diff) -> None:
        seats = len(self.snakes)
        check_seats(seats, *diff.scored, diff.outcome.winner if diff.outcome else None)
        check_cells(self.grid, diff.food_new)
        for death in diff.deaths:
            check_death(self.grid, seats, death)
        if len(diff.health) > seats or not all(0 <= hp <= MAX_HEALTH for hp in diff.health):
            raise BoardError("The diff holds impossible health.")

    def _apply_events(self, diff: Diff) -> None:
        for seat in diff.scored:
            self.snakes[seat].score += 1
        for seat, health in enumerate(diff.health):
            self.snakes[seat].health = health
        for death in diff.deaths:
            self.snakes[death.seat].death = death
            self.covered[death.seat].clear()
        for cell in diff.food_gone:
            self.food.pop(cell, None)
        for cell in diff.food_new:
            self.food[cell] = self.tick
        self.outcome = diff.outcome

    def _move(self, seat: int, move: Direction, head: Cell, diff: Diff) -> None:
        snake, covered = self.snakes[seat], self.covered[seat]
        snake.heading = move
        snake.body.appendleft(head)
        covered[head] = covered.get(head, 0) + 1
        if seat not in diff.grown:
            tail = snake.body.pop()
            if covered[tail] == 1:
                del covered[tail]
            else:
                covered[tail] -= 1
        if seat in diff.stacked:
            snake.body.append(snake.tail)
            covered[snake.tail] += 1
