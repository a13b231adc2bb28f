"""Observations and masks of a board. The batched kernel is tested against these."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from tailchase.rl._encoding import (
    FEATURE_COUNT,
    Encoding,
    Feature,
    Mask,
    Observation,
    Tile,
    turned,
)
from tailchase_server.bots import safety
from tailchase_shared.game.board import Board, Snake
from tailchase_shared.game.geometry import DIRECTIONS, OFFSETS, Cell, Direction, Grid
from tailchase_shared.game.snapshot import MAX_HEALTH

Tiles = NDArray[np.uint8]


def observation(board: Board, seat: int, encoding: Encoding) -> Observation:
    """What the snake in this seat sees, in a new array. A dead one sees nothing."""
    snake = board.snakes[seat]
    up = snake.heading if encoding.relative else Direction.UP
    if encoding.observation == "features":
        return _features(board, seat, up) if snake.alive else np.zeros(FEATURE_COUNT, np.float32)
    if not snake.alive:
        return encoding.finish(np.zeros(encoding.tiles_shape(board.grid), np.uint8))
    if encoding.observation == "view":
        return encoding.finish(_view(board, seat, encoding.view_size, up))
    return encoding.finish(tiles(board, seat))


def mask(board: Board, seat: int, encoding: Encoding) -> Mask:
    """1 for each action that hits no wall or body. All ones if none does: samplers need one."""
    snake = board.snakes[seat]
    safe = dict(safety.open_moves(board, seat)) if snake.alive else {}
    allowed = [move in safe for move in encoding.moves(snake.heading)]
    return np.array(allowed if any(allowed) else [True] * len(allowed), np.int8)


def tiles(board: Board, seat: int) -> Tiles:
    """The whole board, by row and column."""
    grid, me = board.grid, board.snakes[seat]
    cells = bytearray(grid.area)
    layers = (grid.walls, Tile.WALL), (board.hazards, Tile.HAZARD), (board.food, Tile.FOOD)
    for layer, tile in layers:
        for cell in layer:
            cells[cell] = tile
    for rival in _rivals(board, seat):
        head = Tile.RIVAL_HEAD if rival.length >= me.length else Tile.SHORTER_RIVAL_HEAD
        _paint(cells, rival, Tile.RIVAL_BODY, Tile.RIVAL_TAIL, head)
    if me.alive:
        _paint(cells, me, Tile.BODY, Tile.TAIL, Tile(Tile.HEAD_UP + me.heading))
    return np.frombuffer(cells, np.uint8).reshape(grid.height, grid.width)


def food_distance(grid: Grid, food: Collection[Cell], x: int, y: int) -> int:
    """The steps to the nearest food if nothing were in the way, even from just off the board.

    With no food, it is more than any distance on the board.
    """
    width, height = grid.width, grid.height
    nearest = width + height
    for cell in food:
        dx, dy = abs(cell % width - x), abs(cell // width - y)
        if grid.wrap:
            dx, dy = min(dx, width - dx), min(dy, height - dy)
        nearest = min(nearest, dx + dy)
    return nearest


def _rivals(board: Board, seat: int) -> list[Snake]:
    return [board.snakes[other] for other in board.living() if other != seat]


def _paint(cells: bytearray, snake: Snake, body: Tile, tail: Tile, head: Tile) -> None:
    for cell in snake.body:
        cells[cell] = body
    if snake.body.count(snake.tail) == 1:
        cells[snake.tail] = tail
    cells[snake.head] = head


def _view(board: Board, seat: int, size: int, up: Direction) -> Tiles:
    """The square round the head, turned so that the direction `up` is at the top."""
    grid, snake = board.grid, board.snakes[seat]
    whole = tiles(board, seat)
    x, y = grid.xy(snake.head)
    whole[y, x] = Tile.HEAD_UP + turned(snake.heading, -up)
    offsets = np.arange(size) - size // 2
    rows, columns = y + offsets, x + offsets
    view = whole.take(rows, axis=0, mode="wrap").take(columns, axis=1, mode="wrap")
    if not grid.wrap:
        view[(rows < 0) | (rows >= grid.height)] = Tile.WALL
        view[:, (columns < 0) | (columns >= grid.width)] = Tile.WALL
    # Torch refuses the negative strides that a rotation leaves.
    return np.ascontiguousarray(np.rot90(view, up))


def _features(board: Board, seat: int, first: Direction) -> NDArray[np.float32]:
    """Directions run clockwise from `first`."""
    grid, snake = board.grid, board.snakes[seat]
    obstacles, contested = safety.obstacles(board, seat), safety.contested(board, seat)
    safe = dict(safety.open_moves(board, seat))
    x, y = grid.xy(snake.head)
    distance = food_distance(grid, board.food, x, y)

    values = [0.0] * FEATURE_COUNT
    for index in range(len(DIRECTIONS)):
        move = turned(first, index)
        cell, (dx, dy) = grid.step(snake.head, move), OFFSETS[move]
        clear = _clear_run(grid, obstacles, snake.head, move)
        values[Feature.SAFE + index] = move in safe
        values[Feature.CLEAR + index] = clear / max(grid.width, grid.height)
        if move in safe:
            values[Feature.ROOM + index] = _room(grid, obstacles, snake, safe[move])
        values[Feature.FOOD + index] = food_distance(grid, board.food, x + dx, y + dy) < distance
        values[Feature.CONTESTED + index] = cell in contested
        values[Feature.HAZARD + index] = cell in board.hazards

    longest_rival = max((rival.length for rival in _rivals(board, seat)), default=0)
    values[Feature.FOOD_DISTANCE] = distance / (grid.width + grid.height)
    values[Feature.LENGTH] = min(snake.length / grid.playable, 1)
    values[Feature.HEALTH] = 1 if snake.health is None else snake.health / MAX_HEALTH
    values[Feature.LEAD] = snake.length / (snake.length + longest_rival)
    return np.array(values, np.float32)


def _clear_run(grid: Grid, obstacles: Collection[Cell], head: Cell, move: Direction) -> int:
    """The free cells in a straight line. Where the edges join, the head itself ends it."""
    run, cell = 0, grid.step(head, move)
    while cell is not None and cell not in obstacles:
        run, cell = run + 1, grid.step(cell, move)
    return run


def _room(grid: Grid, obstacles: Collection[Cell], snake: Snake, start: Cell) -> float:
    """The share of the snake that fits in the space from `start`, or 1 if that reaches its tail."""
    tail, length, neighbours = snake.tail, snake.length, grid.neighbours
    region, unvisited = {start}, [start]
    while unvisited:
        cell = unvisited.pop()
        if len(region) >= length or cell == tail or tail in neighbours[cell]:
            return 1
        for neighbour in neighbours[cell]:
            if neighbour not in region and neighbour not in obstacles:
                region.add(neighbour)
                unvisited.append(neighbour)
    return len(region) / length
