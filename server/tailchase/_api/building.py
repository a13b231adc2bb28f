"""Making a position from points, and saying what is wrong with one that no game could reach."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import index

from msgspec.structs import replace

from tailchase._api.position import Position
from tailchase._api.stepping import outcome
from tailchase._api.values import XY, cell_at
from tailchase_shared.errors import SettingsError
from tailchase_shared.game import board as engine
from tailchase_shared.game.geometry import Cell, Direction, Grid
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.base import RuleSet
from tailchase_shared.game.rules.battlesnake import Battlesnake
from tailchase_shared.game.settings import MAX_SNAKES, MAX_TICKS, GameSettings, check_range
from tailchase_shared.game.snapshot import MAX_HEALTH, SnakeState, Snapshot

Body = tuple[Cell, ...]


def build(
    size: XY,
    snakes: Iterable[Iterable[XY]],
    *,
    food: Iterable[XY],
    walls: Iterable[XY],
    hazards: Iterable[XY],
    health: Iterable[int] | None,
    rules: str,
    wrap: bool,
    tick: int,
    scores: Iterable[int] | None,
    hazard_damage: int,
) -> Position:
    """Raises ValueError, naming the place, if the position is impossible."""
    bodies_given = list(snakes)
    try:
        rules_in_use = rule_set(rules)
        settings = GameSettings(rules, *_size(size), hazard_damage=index(hazard_damage))
        settings.check()
        check_range("The number of snakes", len(bodies_given), 1, MAX_SNAKES)
        check_range("The tick", index(tick), 0, MAX_TICKS)
    except SettingsError as error:
        raise ValueError(str(error)) from None
    wall_cells = tuple(sorted(set(_cells(settings.grid, walls, "A wall"))))
    settings = replace(settings, walls=wall_cells, wrap=bool(wrap) or rules_in_use.wraps)
    grid, count = settings.grid, len(bodies_given)

    bodies = [_body(grid, rules_in_use, seat, points) for seat, points in enumerate(bodies_given)]
    food_cells = _cells(grid, food, "Food")
    _check_overlaps(grid, rules_in_use, bodies, food_cells)
    points = [0] * count if scores is None else _numbers("score", scores, count, 0, MAX_TICKS)
    states = map(
        SnakeState,
        bodies,
        [_heading(grid, body) for body in bodies],
        points,
        _health(rules_in_use, health, count),
    )
    placed = tuple((cell, 0) for cell in food_cells)
    snapshot = Snapshot(
        settings, tuple(states), placed, index(tick), _cells(grid, hazards, "A hazard")
    )
    return _judged(Position.of(engine.Board(snapshot)))


def _size(size: object) -> XY:
    match size:
        case [width, height] if hasattr(width, "__index__") and hasattr(height, "__index__"):
            return index(width), index(height)
    raise TypeError(f"{size!r} is not a size. Give (width, height), such as (11, 11).")


def _cells(grid: Grid, points: Iterable[XY], what: str) -> tuple[Cell, ...]:
    cells = []
    for point in points:
        cell = cell_at(grid, point)
        if cell is None:
            raise ValueError(
                f"{what} at ({point[0]}, {point[1]}) is off the board, "
                f"which runs from (0, 0) to {grid.xy(grid.area - 1)}."
            )
        if cell in grid.walls:
            raise ValueError(f"{what} at {grid.xy(cell)} is on a wall.")
        cells.append(cell)
    return tuple(cells)


def _body(grid: Grid, rules: RuleSet, seat: int, points: Iterable[XY]) -> Body:
    given = list(points)
    if given and hasattr(given[0], "__index__"):
        raise TypeError("Give a list of bodies, each a list of points: [[(1, 1), (1, 2)]].")
    body = _cells(grid, given, f"Snake {seat}'s body")
    if not body:
        raise ValueError(f"Snake {seat} has no body.")
    length = len(body)
    while isinstance(rules, Battlesnake) and length > 1 and body[length - 1] == body[length - 2]:
        length -= 1
    seen = {body[0]}
    for before, cell in pairwise(body[:length]):
        if cell in seen:
            raise ValueError(
                f"Snake {seat} lies on {grid.xy(cell)} twice. "
                "Only a tail may be doubled, and only under Battlesnake rules."
            )
        if grid.direction(before, cell) is None:
            raise ValueError(
                f"Snake {seat} is broken: {grid.xy(before)} and {grid.xy(cell)} do not touch."
            )
        seen.add(cell)
    return body


def _check_overlaps(
    grid: Grid, rules: RuleSet, bodies: Sequence[Body], food: Iterable[Cell]
) -> None:
    owners: dict[Cell, int] = {}
    for seat, body in enumerate(bodies):
        for cell in body:
            if owners.setdefault(cell, seat) != seat and rules.solid:
                raise ValueError(f"Snakes {owners[cell]} and {seat} both lie on {grid.xy(cell)}.")
    for cell in food:
        if cell in owners:
            raise ValueError(f"Food at {grid.xy(cell)} is under snake {owners[cell]}.")


def _heading(grid: Grid, body: Body) -> Direction:
    heading = grid.direction(body[1], body[0]) if len(body) > 1 else None
    return Direction.UP if heading is None else heading


def _health(rules: RuleSet, health: Iterable[int] | None, count: int) -> Sequence[int | None]:
    if not isinstance(rules, Battlesnake):
        if health is not None:
            raise ValueError(f'Snakes have no health under {rules.name}. Add rules="battlesnake".')
        return [None] * count
    if health is None:
        return [MAX_HEALTH] * count
    return _numbers("health", health, count, 1, MAX_HEALTH)


def _numbers(what: str, given: Iterable[int], count: int, low: int, high: int) -> list[int]:
    if not isinstance(given, Iterable):
        raise TypeError(f"Give the {what} of each snake in a list, not {given!r}.")
    numbers = [index(number) for number in given]
    if len(numbers) != count:
        raise ValueError(f"Give one {what} for each snake: {count}, not {len(numbers)}.")
    for seat, number in enumerate(numbers):
        if not low <= number <= high:
            raise ValueError(f"Snake {seat}'s {what} must be from {low} to {high}, not {number}.")
    return numbers


def _judged(position: Position) -> Position:
    """The position with its outcome, since one may be built in which the game has ended."""
    limit = position.setup.tick_limit
    if limit is not None and position.tick > limit:
        raise ValueError(f"The game ends on tick {limit}, so there is no tick {position.tick}.")
    over, winner = outcome(position.setup, position.tick, position.snakes)
    return replace(position, over=over, winner=winner)
