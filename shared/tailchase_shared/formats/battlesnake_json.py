"""Battlesnake's JSON (API version 1), and the conversions between it and a board.

Its origin is the bottom left and ours the top left, so rows flip while directions keep their
names. Every field is written, and a field with a default may be missing or null when read.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

import msgspec
from msgspec import UNSET, Struct, UnsetType, field
from msgspec.structs import replace

from tailchase_shared.errors import BoardError, SettingsError, TailchaseError
from tailchase_shared.game.board import Board, Snake
from tailchase_shared.game.diff import Cause, Death
from tailchase_shared.game.geometry import DIRECTIONS, Cell, Direction, Grid
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Battlesnake, Constrictor, Royale, Wrapped
from tailchase_shared.game.settings import MAX_FOOD, MAX_SNAKES, MAX_TICKS, GameSettings
from tailchase_shared.game.snapshot import MAX_HEALTH, SnakeState, Snapshot

Value = TypeVar("Value")

DEFAULT_TIMEOUT_MS = 500
MAX_REQUEST_BYTES = 1 << 20
MOVES = {direction.word: direction for direction in DIRECTIONS}
_DEFAULTS = GameSettings()
_STANDARD_MAP = "standard"


class JsonError(TailchaseError):
    """Text that is not the JSON it should be."""


class Point(Struct, frozen=True):
    x: int
    y: int


class CustomizationsJson(Struct, frozen=True):
    color: str = ""
    head: str = ""
    tail: str = ""


class SnakeJson(Struct, frozen=True):
    id: str
    health: int
    body: list[Point]
    name: str = ""
    head: Point | None = None
    length: int = 0
    # Milliseconds. Some engines send a number.
    latency: str | float = "0"
    shout: str = ""
    squad: str = ""
    customizations: CustomizationsJson = CustomizationsJson()


class BoardJson(Struct, frozen=True):
    height: int
    width: int
    snakes: list[SnakeJson]
    food: list[Point] = field(default_factory=list)
    hazards: list[Point] = field(default_factory=list)


class RoyaleJson(Struct, frozen=True, rename="camel"):
    shrink_every_n_turns: int = _DEFAULTS.shrink_every


class SquadJson(Struct, frozen=True, rename="camel"):
    allow_body_collisions: bool = False
    shared_elimination: bool = False
    shared_health: bool = False
    shared_length: bool = False


class SettingsJson(Struct, frozen=True, rename="camel"):
    food_spawn_chance: int = _DEFAULTS.food_chance
    minimum_food: int = _DEFAULTS.food
    hazard_damage_per_turn: int = _DEFAULTS.hazard_damage
    hazard_map: str = ""
    hazard_map_author: str = ""
    royale: RoyaleJson = RoyaleJson()
    squad: SquadJson = SquadJson()


class RulesetJson(Struct, frozen=True):
    name: str = Battlesnake.official_name
    version: str = "cli"
    settings: SettingsJson = field(default_factory=SettingsJson)


class GameJson(Struct, frozen=True):
    id: str
    ruleset: RulesetJson = field(default_factory=RulesetJson)
    map: str = _STANDARD_MAP
    timeout: int = DEFAULT_TIMEOUT_MS
    source: str = ""


class ExactJson(Struct, frozen=True):
    """Tailchase's own board. The official fields cannot hold its walls, rules, scores or seats."""

    snapshot: Snapshot
    seat: int


class Request(Struct, frozen=True):
    """The body of /start, /move and /end, and a turn in the referee's log."""

    game: GameJson
    turn: int
    board: BoardJson
    you: SnakeJson
    # Sent only to a server that asks for it, since others may refuse a field they do not know.
    tailchase: ExactJson | UnsetType = UNSET


class Greeting(Struct, frozen=True):
    """The reply to `GET /`, as far as it is read."""

    # Whether requests should carry the `tailchase` field.
    tailchase: bool = False
    # It should be a string, but no referee insists on that.
    version: object = None


class Reply(Struct, frozen=True):
    """The reply to /move."""

    move: str
    # Whatever it holds, the move stands.
    shout: object = ""


def decode(text: str, kind: type[Value], key: Callable[[str], str] = str) -> Value:
    """A field that is null counts as absent, as it does in Go. Raises JsonError."""

    def fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return {key(name): value for name, value in pairs if value is not None}

    if len(text) > MAX_REQUEST_BYTES:
        raise JsonError(f"It is over {MAX_REQUEST_BYTES >> 20} MiB long")
    try:
        value = json.loads(text, object_pairs_hook=fields, parse_constant=_refuse_constant)
        return msgspec.convert(value, kind)
    except (ValueError, RecursionError) as error:
        raise JsonError(str(error)) from None


def decode_reply(body: bytes, kind: type[Value]) -> Value:
    """As the official referee reads it: keys may be in any case, and strings may be broken."""
    return decode(body.decode(errors="replace"), kind, str.casefold)


def write_game(board: Board, game_id: str, timeout_ms: int) -> GameJson:
    """Rules that Battlesnake lacks go by the name of its nearest."""
    settings, rules = board.settings, rule_set(board.settings.rules)
    name = (rules if isinstance(rules, Battlesnake) else Battlesnake).official_name
    if settings.wrap:
        name = "wrapped_constrictor" if isinstance(rules, Constrictor) else Wrapped.official_name
    elif len(board.snakes) == 1 and name == Battlesnake.official_name:
        name = "solo"
    details = SettingsJson(
        food_spawn_chance=settings.food_chance if isinstance(rules, Battlesnake) else 0,
        minimum_food=settings.food,
        # A map's walls become hazards that kill at once, as on Battlesnake's own maze maps.
        hazard_damage_per_turn=MAX_HEALTH if settings.walls else settings.hazard_damage,
        royale=RoyaleJson(settings.shrink_every),
    )
    # Wrapped edges take the rule set's name, and then only the map says that hazards close in.
    map_name = Royale.official_name if isinstance(rules, Royale) else _STANDARD_MAP
    return GameJson(game_id, RulesetJson(name, settings=details), map_name, timeout_ms)


def write_request(
    board: Board,
    seat: int,
    game: GameJson,
    names: Sequence[str] = (),
    latencies_ms: Mapping[int, int] | None = None,
) -> Request:
    """What the snake in `seat` is told. The names and latencies are by seat."""
    grid = board.grid
    snakes = [_write_snake(grid, snake, n, game.id) for n, snake in enumerate(board.snakes)]
    for index, name in enumerate(names):
        snakes[index] = replace(snakes[index], name=name)
    for index, latency_ms in (latencies_ms or {}).items():
        snakes[index] = replace(snakes[index], latency=str(latency_ms))
    living = [snakes[index] for index in board.living()]
    food = [_point(grid, cell) for cell in board.food]
    hazards = [_point(grid, cell) for cell in (*board.hazards, *board.settings.walls)]
    written = BoardJson(grid.height, grid.width, living, food, hazards)
    return Request(game, board.tick, written, snakes[seat])


def read_settings(game: GameJson, board: BoardJson) -> GameSettings:
    """Raises BoardError for a size we cannot play. Unknown rules count as standard."""
    name, details = game.ruleset.name, game.ruleset.settings
    # Battlesnake's site plays royale as a map, under any rule set.
    names = f"{name} {game.map}"
    variants = (rules for rules in (Constrictor, Royale, Wrapped) if rules.official_name in names)
    settings = GameSettings(
        next(variants, Battlesnake).name,
        board.width,
        board.height,
        food=_clamp(details.minimum_food, 1, MAX_FOOD),
        wrap=Wrapped.official_name in names,
        hazard_damage=_clamp(details.hazard_damage_per_turn, -MAX_HEALTH, MAX_HEALTH),
        food_chance=_clamp(details.food_spawn_chance, 0, 100),
        shrink_every=_clamp(details.royale.shrink_every_n_turns, 1, MAX_TICKS),
    )
    try:
        settings.check()
    except SettingsError as error:
        raise BoardError(str(error)) from None
    return settings


def read_snapshot(request: Request, ids: Sequence[str]) -> Snapshot:
    """The board, with the snakes seated in the order of `ids`. One that the request no longer
    lists has left. Raises BoardError if the board is impossible."""
    settings = read_settings(request.game, request.board)
    grid, listed = settings.grid, {snake.id: snake for snake in request.board.snakes}
    if len(ids) > MAX_SNAKES:
        raise BoardError(f"Tailchase plays up to {MAX_SNAKES} snakes, not {len(ids)}.")
    if len(listed) != len(request.board.snakes) or not listed.keys() <= set(ids):
        raise BoardError("A snake is listed twice, or joined after the start.")
    snakes = tuple(
        _read_snake(grid, listed[snake_id])
        if snake_id in listed
        else SnakeState((0,), Direction.UP, health=0, death=Death(seat, Cause.LEFT))
        for seat, snake_id in enumerate(ids)
    )
    food = tuple((cell, request.turn) for cell in _cells(grid, request.board.food))
    # Some official maps keep notes of their own in hazards that lie off the board.
    hazards = _cells_inside(grid, request.board.hazards)
    snapshot = Snapshot(settings, snakes, food, request.turn, hazards)
    snapshot.check()
    return snapshot


def read_cell(grid: Grid, point: Point) -> Cell | None:
    """None if the point is off the board."""
    inside = 0 <= point.x < grid.width and 0 <= point.y < grid.height
    return grid.cell(point.x, grid.height - 1 - point.y) if inside else None


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not JSON")


def _write_snake(grid: Grid, snake: Snake, seat: int, game_id: str) -> SnakeJson:
    body = [_point(grid, cell) for cell in snake.body]
    health = MAX_HEALTH if snake.health is None else snake.health
    return SnakeJson(f"{game_id}-{seat}", health, body, f"Snake {seat + 1}", body[0], len(body))


def _read_snake(grid: Grid, snake: SnakeJson) -> SnakeState:
    body = _cells(grid, snake.body)
    heading = grid.direction(body[1], body[0]) if len(body) > 1 else None
    return SnakeState(body, Direction.UP if heading is None else heading, health=snake.health)


def _point(grid: Grid, cell: Cell) -> Point:
    x, y = grid.xy(cell)
    return Point(x, grid.height - 1 - y)


def _cells(grid: Grid, points: Sequence[Point]) -> tuple[Cell, ...]:
    cells = _cells_inside(grid, points)
    if len(cells) < len(points):
        raise BoardError("A point lies outside the board.")
    return cells


def _cells_inside(grid: Grid, points: Sequence[Point]) -> tuple[Cell, ...]:
    return tuple(cell for point in points if (cell := read_cell(grid, point)) is not None)


def _clamp(value: int, low: int, high: int) -> int:
    return max(low, min(value, high))
