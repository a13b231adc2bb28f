"""A day's map: a few shapes of one style, mirrored."""

from itertools import product

from tailchase_shared.game.daily.draws import Draws
from tailchase_shared.game.geometry import Grid
from tailchase_shared.game.reach import walled_off

WIDTH, HEIGHT = 35, 16

Point = tuple[int, int]
Shape = frozenset[Point]

# In a shape, a space separates the rows.
_STYLES = (
    ("## ##", "### ### ###", "##### ##### #####"),
    ("#####", "#######", "#########"),
    ("##### #.... #.... #....", "###### #..... #.....", "### #.. #.."),
    (".#. ### .#.", "..#.. ..#.. ##### ..#.. ..#..", "#####"),
    (".#. ### .#.", "..#.. .###. ##### .###. ..#..", ".###. ##### .###."),
    ("##### ..#.. ..#..", "####### ...#... ...#... ...#...", "###"),
    ("##... .##.. ..##. ...##", "###.... ..###.. ....###", "## ##"),
    ("##### #...# #...#", "####### #.....# #.....#", "#"),
)
# Each symmetry lists its copies: whether x is mirrored, and whether y is.
_SYMMETRIES = (
    ((False, False), (True, False), (False, True), (True, True)),
    ((False, False), (True, True)),
    ((False, False), (True, False)),
)
_WALL_CELLS = range(56, 81)
_SHAPES_TRIED = 60
# The free cells between two shapes. A snake can turn round in a lane this wide.
_GAP = 2


def draw_map(draws: Draws) -> Grid:
    """A map on which every cell can be reached, and none is a dead end."""
    style, symmetry = draws.choice(_STYLES), draws.choice(_SYMMETRIES)
    while True:
        walls = _draw_walls(draws, style, symmetry)
        grid = Grid(WIDTH, HEIGHT, walls=frozenset(y * WIDTH + x for x, y in walls))
        if len(walls) >= _WALL_CELLS.start and _is_roomy(walls) and walled_off(grid) is None:
            return grid


def _draw_walls(
    draws: Draws, style: tuple[str, ...], symmetry: tuple[tuple[bool, bool], ...]
) -> set[Point]:
    walls: set[Point] = set()
    taken: set[Point] = set()
    wanted = draws.choice(_WALL_CELLS)
    for _ in range(_SHAPES_TRIED):
        shape = _draw_shape(draws, style)
        if not taken.isdisjoint(shape) or _is_near_an_edge(shape):
            continue
        copies = {_mirrored(shape, *flips) for flips in symmetry}
        around = _surroundings(shape)
        if all(around.isdisjoint(copy) for copy in copies - {shape}):
            walls.update(*copies)
            taken.update(*(_mirrored(around, *flips) for flips in symmetry))
        if len(walls) >= wanted:
            break
    return walls


def _draw_shape(draws: Draws, style: tuple[str, ...]) -> Shape:
    rows = draws.choice(style).split()
    points = [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#"]
    width, height = len(rows[0]), len(rows)
    for _ in range(draws.choice(range(4))):
        points, width, height = [(height - 1 - y, x) for x, y in points], height, width
    left, top = draws.choice(range(WIDTH - width + 1)), draws.choice(range(HEIGHT - height + 1))
    return frozenset((left + x, top + y) for x, y in points)


def _is_near_an_edge(shape: Shape) -> bool:
    """Whether it leaves a lane along an edge that is narrower than the gap, or lies flat on one."""
    for axis, side in enumerate((WIDTH, HEIGHT)):
        from_edge = [min(point[axis], side - 1 - point[axis]) for point in shape]
        if 0 < min(from_edge) < _GAP or from_edge.count(0) > 1:
            return True
    return False


def _mirrored(shape: Shape, flip_x: bool, flip_y: bool) -> Shape:
    return frozenset(
        (WIDTH - 1 - x if flip_x else x, HEIGHT - 1 - y if flip_y else y) for x, y in shape
    )


def _surroundings(shape: Shape) -> Shape:
    near = range(-_GAP, _GAP + 1)
    return frozenset((x + dx, y + dy) for x, y in shape for dx in near for dy in near)


def _is_roomy(walls: set[Point]) -> bool:
    """Whether every free cell is a corner of a free 2x2 square."""
    roomy: set[Point] = set()
    for x, y in product(range(WIDTH - 1), range(HEIGHT - 1)):
        if walls.isdisjoint(square := ((x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1))):
            roomy.update(square)
    return len(roomy) + len(walls) == WIDTH * HEIGHT
