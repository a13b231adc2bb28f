"""Distances and directions."""

from tailchase.rl._vector.compiling import inner
from tailchase.rl._vector.state import NEVER, WAYS, Games, Point, Rules


@inner
def turned(way: int, quarters: int) -> int:
    """The way after so many quarter turns clockwise."""
    return (way + quarters) & (WAYS - 1)


@inner
def opposite(way: int) -> int:
    return turned(way, WAYS // 2)


@inner
def distance(rules: Rules, x: int, y: int, to: Point) -> int:
    """The fewest steps if nothing were in the way. (x, y) may lie one step off the board."""
    across, down = abs(x - to.x), abs(y - to.y)
    if rules.wraps:
        return min(across, rules.width - across) + min(down, rules.height - down)
    return across + down


@inner
def food_distance(rules: Rules, games: Games, game: int, x: int, y: int) -> int:
    """The distance to the nearest food, or NEVER."""
    nearest = NEVER
    for index in range(games.records[game].food_count):
        nearest = min(nearest, distance(rules, x, y, rules.points[games.food[game, index].cell]))
    return nearest
