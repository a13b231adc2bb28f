"""Where a snake will be a few ticks from now, if nobody gets in its way."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Battlesnake, Constrictor
from tailchase_shared.game.turns import QueuedTurn


class Projection(NamedTuple):
    # Head first.
    body: Sequence[Cell]
    # The way that the head points, which is that of its next turn if one is waiting.
    facing: Direction
    # The food that it eats on the way.
    eaten: Sequence[Cell] = ()


def project(board: Board, seat: int, turns: Sequence[QueuedTurn], tick: int) -> Projection:
    """Move a copy of the snake on to `tick`. It stops short of a wall or its own body."""
    snake, rules = board.snakes[seat], rule_set(board.settings.rules)
    body, heading, waiting = snake.body.copy(), snake.heading, deque(turns)
    eaten: list[Cell] = []
    for played in range(board.tick + 1, tick + 1):
        if waiting and waiting[0].tick <= played:
            turn = waiting.popleft().direction
            heading = heading if turn == heading.opposite and len(set(body)) > 1 else turn
        head = board.grid.step(body[0], heading)
        # The last segment moves out of the way in time.
        if head is None or body.count(head) > (head == body[-1]):
            return Projection(body, heading, eaten)
        eats = head in board.food and head not in eaten
        if eats:
            eaten.append(head)
        body.appendleft(head)
        if isinstance(rules, Battlesnake):
            body.pop()
            if eats or (isinstance(rules, Constrictor) and not _has_doubled_tail(body)):
                body.append(body[-1])
        elif not eats:
            body.pop()
    return Projection(body, waiting[0].direction if waiting else heading, eaten)


def _has_doubled_tail(body: Sequence[Cell]) -> bool:
    return len(body) > 1 and body[-1] == body[-2]
