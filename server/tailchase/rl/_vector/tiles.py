"""Keeps each row's picture of its board up to date, so that an observation is only a copy."""

from tailchase.rl._encoding import Tile
from tailchase.rl._vector.compiling import inner
from tailchase.rl._vector.state import HAS_FOOD, HAS_HAZARD, NO_CELL, Games, Rules

# As plain numbers, which the kernels' cache notices a change in.
_EMPTY, _FOOD, _HAZARD = int(Tile.EMPTY), int(Tile.FOOD), int(Tile.HAZARD)
_BODY, _TAIL, _HEAD_UP = int(Tile.BODY), int(Tile.TAIL), int(Tile.HEAD_UP)
_RIVAL_BODY, _RIVAL_TAIL = int(Tile.RIVAL_BODY), int(Tile.RIVAL_TAIL)
_RIVAL_HEAD, _SHORTER_RIVAL_HEAD = int(Tile.RIVAL_HEAD), int(Tile.SHORTER_RIVAL_HEAD)


@inner
def paint_ground(rules: Rules, games: Games, game: int, cell: int) -> None:
    """Show every row of the game what lies on a cell, snakes apart."""
    held = games.cells[game, cell]
    tile = _FOOD if held & HAS_FOOD else _HAZARD if held & HAS_HAZARD else _EMPTY
    for seat in range(rules.snakes):
        games.tiles[game * rules.snakes + seat, cell] = tile


@inner
def _paint_snake(rules: Rules, games: Games, viewer: int, row: int, whole: bool) -> None:
    snake, own = games.snakes[row], row == viewer
    body, tail = (_BODY, _TAIL) if own else (_RIVAL_BODY, _RIVAL_TAIL)
    if whole:
        ring = games.trails.shape[1] - 1
        for back in range(snake.length - snake.stacked):
            games.tiles[viewer, games.trails[row, (snake.head_at - back) & ring]] = body
    elif snake.neck != NO_CELL:
        games.tiles[viewer, snake.neck] = body
    games.tiles[viewer, snake.tail] = body if snake.stacked else tail
    rival_head = _SHORTER_RIVAL_HEAD if snake.length < games.snakes[viewer].length else _RIVAL_HEAD
    own_head = _HEAD_UP if rules.egocentric else _HEAD_UP + snake.heading
    games.tiles[viewer, snake.head] = own_head if own else rival_head


@inner
def paint_snakes(rules: Rules, games: Games, game: int, whole: bool) -> None:
    """Show every row the living snakes, its own on top: `whole`, or only the ends that moved."""
    first = game * rules.snakes
    for viewer in range(first, first + rules.snakes):
        for row in range(first, first + rules.snakes):
            if row != viewer and games.snakes[row].alive:
                _paint_snake(rules, games, viewer, row, whole)
        if games.snakes[viewer].alive:
            _paint_snake(rules, games, viewer, viewer, whole)
