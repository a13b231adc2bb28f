"""An export of a game on Battlesnake's site: one JSON object, with the `game` and its `frames`."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tailchase_shared.formats.battlesnake_json import (
    BoardJson,
    GameJson,
    JsonError,
    Point,
    Request,
    RoyaleJson,
    RulesetJson,
    SettingsJson,
    SnakeJson,
)
from tailchase_shared.formats.replay.battlesnake_game import BattlesnakeGame

# Far above any real game. It bounds the memory and time that a conversion takes.
_BOUNDED = Meta(max_length=100_000)


class _Point(Struct, rename="upper"):
    x: int
    y: int


_Points = Annotated[list[_Point], _BOUNDED]


class _Death(Struct):
    """Only its presence is read: the rules find the cause from where the snake died."""


class _Snake(Struct, rename="pascal"):
    id: str = msgspec.field(name="ID")
    body: _Points
    health: int
    name: str | None = None
    death: _Death | None = None


class _Frame(Struct, rename="pascal"):
    turn: int
    snakes: list[_Snake]
    food: _Points | None = None
    hazards: _Points | None = None


class _Ruleset(Struct, rename="camel"):
    name: str = RulesetJson().name
    map: str | None = None
    damage_per_turn: int = SettingsJson().hazard_damage_per_turn
    shrink_every_n_turns: int = RoyaleJson().shrink_every_n_turns


class _Game(Struct, rename="pascal"):
    width: int
    height: int
    ruleset: _Ruleset | None = None
    map: str | None = None


class _Export(Struct):
    game: _Game
    frames: Annotated[list[_Frame], _BOUNDED]


def read_export(text: str) -> BattlesnakeGame:
    """Raises JsonError if the text is no export."""
    try:
        # The site writes its settings' numbers as strings.
        export = msgspec.json.decode(text, type=_Export, strict=False)
    except (ValueError, RecursionError) as error:
        raise JsonError(str(error)) from None
    game, header = BattlesnakeGame(), _header(export.game)
    for number, frame in enumerate(export.frames, start=1):
        living = [_snake(snake) for snake in frame.snakes if snake.death is None]
        food, hazards = _points(frame.food), _points(frame.hazards)
        board = BoardJson(export.game.height, export.game.width, living, food, hazards)
        game.turns[f"Frame {number}"] = Request(header, frame.turn, board, SnakeJson("", 0, []))
        for snake in frame.snakes:
            if snake.death is not None and snake.body:
                game.last_heads[snake.id] = Point(snake.body[0].x, snake.body[0].y)
    return game


def _header(game: _Game) -> GameJson:
    rules = game.ruleset or _Ruleset()
    settings = SettingsJson(
        hazard_damage_per_turn=rules.damage_per_turn, royale=RoyaleJson(rules.shrink_every_n_turns)
    )
    return GameJson("", RulesetJson(rules.name, settings=settings), game.map or rules.map or "")


def _snake(snake: _Snake) -> SnakeJson:
    return SnakeJson(snake.id, snake.health, _points(snake.body), snake.name or "")


def _points(points: _Points | None) -> list[Point]:
    return [Point(point.x, point.y) for point in points or ()]
