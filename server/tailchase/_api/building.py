"""Making a position from points, and saying what is wrong with one that no game could reach."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

from msgspec.structs import replace

from tailchase._api.position import Position, dead_snake
from tailchase._api.stepping import outcome
from tailchase._api.values import XY, cell_at, size_of, whole_number
from tailchase_shared.errors import SettingsError
from tailchase_shared.game import board as engine
from tailchase_shared.game.geometry import Cell, Direction, Grid
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.base import RuleSet
from tailchase_shared.game.rules.battlesnake import Battlesnake
from tailchase_shared.game.settings import MAX_SNAKES, MAX_TICKS, GameSettings
from tailchase_shared.game.snapshot import MAX_HEALTH, SnakeState, Snapshot

Body = tuple[Cell, ...]


def build(
    size: XY,
    snakes: Iterable[Iterable[XY] | None],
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
    settings = settings_of(size, rules, wrap)
    wall_cells = tuple(sorted(set(_cells(settings.grid, walls, "A wall"))))
    damage = _number("The hazard damage", hazard_damage, -MAX_HEALTH, MAX_HEALTH)
    settings = replace(settings, walls=wall_cells, hazard_damage=damage)
    grid, rules_in_use, given = settings.grid, rule_set(rules), list(snakes)
    count = _number("The number of snakes", len(given), 1, MAX_SNAKES)

    bodies = {
        seat: _body(grid, rules_in_use, seat, points)
        for seat, points in enumerate(given)
        if points is not None
    }
    if not bodies:
        raise ValueError("A board needs a living snake.")
    food_cells = _cells(grid, food, "Food")
    _check_overlaps(grid, rules_in_use, bodies, food_cells)
    healths = _health(rules_in_use, health, count, bodies)
    eaten = {} if scores is None else _by_seat("score", scores, count, bodies, 0, MAX_TICKS)
    states = [dead_snake(grid, seat) for seat in range(count)]
    for seat, body in bodies.items():
        states[seat] = SnakeState(body, _heading(grid, body), eaten.get(seat, 0), healths.get(seat))
    snapshot = Snapshot(
        settings,
        tuple(states),
        tuple((cell, 0) for cell in food_cells),
        _number("The tick", tick, 0, MAX_TICKS),
        _cells(grid, hazards, "A hazard"),
    )
    return _judged(Position.of(engine.Board(snapshot)))


def settings_of(size: XY, rules: str, wrap: bool) -> GameSettings:
    """Raises ValueError if no game has this size or these rules."""
    try:
        settings = GameSettings(rules, *size_of(size), wrap=bool(wrap) or rule_set(rules).wraps)
        settings.check()
    except SettingsError as error:
        raise ValueError(str(error)) from None
    return settings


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
    given = list(points) if isinstance(points, Iterable) else None
    if given is None or (given and hasattr(given[0], "__index__")):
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
    grid: Grid, rules: RuleSet, bodies: Mapping[int, Body], food: Iterable[Cell]
) -> None:
    owners: dict[Cell, int] = {}
    for seat, body in bodies.items():
        for cell in body:
            if owners.setdefault(cell, seat) != seat and rules.solid:
                raise ValueError(f"Snakes {owners[cell]} and {seat} both lie on {grid.xy(cell)}.")
    for cell in food:
        if cell in owners:
            raise ValueError(f"Food at {grid.xy(cell)} is under snake {owners[cell]}.")


def _heading(grid: Grid, body: Body) -> Direction:
    heading = grid.direction(body[1], body[0]) if len(body) > 1 else None
    return Direction.UP if heading is None else heading


def _health(
    rules: RuleSet, health: Iterable[int] | None, count: int, living: Collection[int]
) -> dict[int, int]:
    if not isinstance(rules, Battlesnake):
        if health is not None:
            raise ValueError(f'Snakes have no health under {rules.name}. Add rules="battlesnake".')
        return {}
    if health is None:
        return dict.fromkeys(living, MAX_HEALTH)
    return _by_seat("health", health, count, living, 1, MAX_HEALTH)


def _by_seat(
    what: str, given: Iterable[int], count: int, living: Collection[int], low: int, high: int
) -> dict[int, int]:
    """There is a number for every seat, but a dead snake's is not read."""
    # A dictionary would give its keys, which may well pass for numbers.
    if not isinstance(given, Iterable) or isinstance(given, Mapping):
        raise TypeError(f"Give the {what} of each snake in a list, not as {given!r:.40}.")
    numbers = list(given)
    if len(numbers) != count:
        raise ValueError(f"Give one {what} for each snake: {count}, not {len(numbers)}.")
    return {seat: _number(f"Snake {seat}'s {what}", numbers[seat], low, high) for seat in living}


def _number(what: str, value: int, low: int, high: int) -> int:
    if not low <= (number := whole_number(what, value)) <= high:
        raise ValueError(f"{what} must be from {low} to {high}, not {value}.")
    return number


def _judged(position: Position) -> Position:
    """The position with its outcome, since one may be built in which the game has ended."""
    limit = position.setup.tick_limit
    if limit is not None and position.tick > limit:
        raise ValueError(f"The game ends on tick {limit}, so there is no tick {position.tick}.")
    over, winner = outcome(position.setup, position.tick, position.snakes)
    return replace(position, over=over, winner=winner)
