"""The AI whose run is par. It is apart from the built-in bots, which are free to improve."""

from collections.abc import Sequence

from tailchase_shared.game.geometry import Cell, Grid


def par_route(grid: Grid, start: Sequence[Cell], food: Sequence[Cell]) -> list[Cell] | None:
    """The cell that the head is on after each tick, or None if the AI traps itself.

    It takes a shortest way to each food, and never thinks of the one after. A player who does can
    beat it.
    """
    trail = list(reversed(start))
    for length, goal in enumerate(food, len(start)):
        if (leg := _shortest_way(grid, trail[-length:], goal)) is None:
            return None
        trail += leg
    return trail[len(start) :]


def _shortest_way(grid: Grid, body: Sequence[Cell], goal: Cell) -> list[Cell] | None:
    """Breadth-first. The body is tail first, and its nth cell is free from the nth tick."""
    free_from = {cell: tick for tick, cell in enumerate(body, 1)}
    ways: dict[Cell, list[Cell]] = {body[-1]: []}
    queue = [body[-1]]
    for cell in queue:
        way = ways[cell]
        if cell == goal:
            return way
        for to in grid.neighbours[cell]:
            if to not in ways and free_from.get(to, 0) <= len(way) + 1:
                ways[to] = [*way, to]
                queue.append(to)
    return None
