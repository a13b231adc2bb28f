"""What can be told about a snake's future from the space around it, without trying replies."""

import math
from collections.abc import Iterable
from heapq import heappop, heappush

from tailchase_server.coach.cells import clearing_times
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Constrictor

# The search for a path gives up after trying this many cells for each tick.
_TRIES_PER_TICK = 12


def has_sure_path(board: Board, seat: int, ticks: int) -> bool:
    """Whether there is a path of that length which no rival can reach in time.

    True proves that the snake can live that long. False proves nothing.
    """
    snake, neighbours = board.snakes[seat], board.grid.neighbours
    if snake.health is not None and snake.health <= ticks:
        return False
    free_from = _latest_release(board, ticks) | dict.fromkeys(board.hazards, math.inf)
    reached = [_arrivals(board, rival, seat, ticks) for rival in board.living() if rival != seat]
    path, tries = [snake.head], _TRIES_PER_TICK * ticks

    def extend(cells: Iterable[Cell]) -> bool:
        nonlocal tries
        if (tick := len(path)) > ticks:
            return True
        for cell in cells:
            if tries <= 0 or cell in path or free_from.get(cell, 0) > tick:
                continue
            if any(arrivals.get(cell, math.inf) <= tick for arrivals in reached):
                continue
            tries -= 1
            path.append(cell)
            if extend(neighbours[cell]):
                return True
            path.pop()
        return False

    exits = board.grid.exits(snake.head)
    return extend(cell for move, cell in exits if not board.is_reversal(seat, move))


def pocket(board: Board, seat: int) -> list[Cell] | None:
    """The cells left to a snake that will have used them all before any body is out of its way.

    None if it is not sealed in like that.
    """
    release, head = clearing_times(board, board.living()), board.snakes[seat].head
    cells, seen, opens_at = [head], {head}, math.inf
    for cell in cells:
        for to in board.grid.neighbours[cell]:
            if to in release:
                opens_at = min(opens_at, release[to])
            elif to not in seen:
                seen.add(to)
                cells.append(to)
        # The head is among the cells, so their number is the tick on which it needs a way out.
        if opens_at <= len(cells):
            return None
    return cells[1:]


def room(board: Board, seat: int, ticks: int) -> int:
    """How many cells the snake could be on within that many ticks, if rivals made way."""
    release = clearing_times(board, board.living())
    seen = front = {board.snakes[seat].head}
    for tick in range(1, ticks + 1):
        near = {to for cell in front for to in board.grid.neighbours[cell]} - seen
        front = {cell for cell in near if release.get(cell, 0) <= tick}
        seen = seen | front
    return len(seen) - 1


def _latest_release(board: Board, ticks: int) -> dict[Cell, float]:
    """When each cell clears if every snake eats all the food within that many ticks of it."""
    never = isinstance(rule_set(board.settings.rules), Constrictor)
    release: dict[Cell, float] = {}
    for seat in board.living():
        head = board.snakes[seat].head
        meals = sum(board.grid.distance(head, food) <= ticks for food in board.food)
        for cell, tick in clearing_times(board, [seat]).items():
            release[cell] = max(release.get(cell, 0), math.inf if never else tick + meals)
    return release


def _arrivals(board: Board, rival: int, seat: int, ticks: int) -> dict[Cell, int]:
    """The first tick on which the rival's head could be on each cell, while both snakes live.

    Other snakes do not hinder it, since they might die.
    """
    release, head = clearing_times(board, (rival, seat)), board.snakes[rival].head
    arrivals, queue = {head: 0}, [(0, head)]
    while queue and queue[0][0] < ticks:
        tick, cell = heappop(queue)
        for to in board.grid.neighbours[cell]:
            if to not in arrivals:
                arrivals[to] = max(tick + 1, release.get(to, 0))
                heappush(queue, (arrivals[to], to))
    return arrivals
