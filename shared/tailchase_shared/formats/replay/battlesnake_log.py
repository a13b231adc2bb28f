"""The official Battlesnake referee's `--output` log, turned into a replay.

The log holds boards, but neither moves nor causes of death. A survivor's move follows from its
head. A dead snake's is taken from `you` if the log ever shows it there, and is otherwise the
likeliest move under which the rules give the next board.
"""

import io
from itertools import islice, product
from random import Random

import msgspec

from tailchase_shared.errors import BoardError
from tailchase_shared.files import decode_text
from tailchase_shared.formats.battlesnake_json import (
    GameJson,
    Point,
    Request,
    read_cell,
    read_snapshot,
)
from tailchase_shared.formats.replay.format import GameInfo, Player, ReplayError
from tailchase_shared.formats.replay.writer import ReplayWriter
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Death, Diff
from tailchase_shared.game.geometry import DIRECTIONS, Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.base import outcome_by_survival
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.protocol.names import fit_name

MAX_LOG_BYTES = 64 << 20
_SPEED = 8
# Bounds the search when many snakes die on one turn.
_MAX_GUESSES = 1024


class _Result(msgspec.Struct, rename="camel"):
    is_draw: bool


def looks_like_log(data: bytes) -> bool:
    return decode_text(data[:4096], "replace").lstrip().startswith("{")


def convert_log(data: bytes) -> bytes:
    """The bytes of a replay. Raises ReplayError, naming the line, if the log makes no sense."""
    if len(data) > MAX_LOG_BYTES:
        raise ReplayError(f"As a Battlesnake log it is too large: over {MAX_LOG_BYTES >> 20} MiB.")
    turns, complete = _read_turns(data)
    file = io.BytesIO()
    writer = ReplayWriter(file)
    (number, first), last_line = next(iter(turns.items())), max(turns)
    snakes = sorted(first.board.snakes, key=lambda snake: snake.name)
    ids = [snake.id for snake in snakes]
    players = (Player(fit_name(s.name) or f"Snake {n + 1}", n, True) for n, s in enumerate(snakes))
    # A dead snake that is shown as `you` looks the same on every later line.
    seen = {turn.you.id: turn.you.body[0] for turn in turns.values() if _shows_own_death(turn)}
    last_heads = {seat: seen[snake_id] for seat, snake_id in enumerate(ids) if snake_id in seen}
    try:
        board = Board(read_snapshot(first, ids))
        writer.start_game(GameInfo(tuple(players), _SPEED), board)
        for number, turn in islice(turns.items(), 1, None):
            after = read_snapshot(turn, ids)
            diff = _diff(board, after, last_heads, ends=number == last_line)
            board.apply(diff)
            _check_same(board, after)
            writer.add(diff, board)
    except BoardError as error:
        raise ReplayError(f"Line {number}: {error}") from None
    if complete or board.outcome is not None:
        writer.finish()
    writer.flush()
    return file.getvalue()


def _read_turns(data: bytes) -> tuple[dict[int, Request], bool]:
    """The turns by line number, and whether the result follows them."""
    # A log may be cut short in the middle of a character.
    numbered = enumerate(decode_text(data, "replace").encode().splitlines(), start=1)
    lines = [(number, line) for number, line in numbered if line.strip(b" \t\x1a")]
    try:
        msgspec.json.decode(lines[0][1], type=GameJson)
    except (ValueError, RecursionError) as error:
        raise ReplayError(
            f"It is neither a Tailchase replay nor a Battlesnake log (line {lines[0][0]}: {error})."
        ) from None
    turns = {}
    for number, line in lines[1:]:
        try:
            turns[number] = msgspec.json.decode(line, type=Request)
        except (ValueError, RecursionError) as error:
            if number != lines[-1][0]:
                why = "a second game follows" if _is_result(line) else error
                raise ReplayError(f"Line {number} is not a turn of one game: {why}.") from None
    if not turns:
        raise ReplayError("It ends before its first board.")
    return turns, _is_result(lines[-1][1])


def _is_result(line: bytes) -> bool:
    try:
        msgspec.json.decode(line, type=_Result)
    except (ValueError, RecursionError):
        return False
    return True


def _shows_own_death(turn: Request) -> bool:
    return bool(turn.you.body) and all(snake.id != turn.you.id for snake in turn.board.snakes)


def _diff(board: Board, after: Snapshot, last_heads: dict[int, Point], *, ends: bool) -> Diff:
    survivors = [seat for seat in board.living() if after.snakes[seat].death is None]
    moves = tuple(
        board.grid.direction(snake.head, after.snakes[seat].body[0]) if seat in survivors else None
        for seat, snake in enumerate(board.snakes)
    )
    food = {cell for cell, _ in after.food}
    return Diff(
        moves,
        scored=tuple(seat for seat in survivors if after.snakes[seat].body[0] in board.food),
        food_gone=tuple(board.food.keys() - food),
        food_new=tuple(food - board.food.keys()),
        deaths=_deaths(board, moves, food, last_heads),
        outcome=outcome_by_survival(board, survivors) if ends else None,
        health=tuple(snake.health or 0 for snake in after.snakes),
        stacked=tuple(s for s in survivors if len(after.snakes[s].body) > board.snakes[s].length),
        hazards=None if after.hazards == board.hazards else after.hazards,
    )


def _deaths(
    board: Board, moves: tuple[Direction | None, ...], food: set[int], last_heads: dict[int, Point]
) -> tuple[Death, ...]:
    dead = [seat for seat in board.living() if moves[seat] is None]
    if not dead:
        return ()
    rules, tried = rule_set(board.settings.rules), list(moves)
    options = [_last_moves(board, seat, last_heads.get(seat)) for seat in dead]
    for guess in islice(product(*options), _MAX_GUESSES):
        for seat, move in zip(dead, guess, strict=True):
            tried[seat] = move
        diff = rules.step(board, tried, Random(0))
        if diff.moves == moves and board.food.keys() - food <= set(diff.food_gone):
            return diff.deaths
    return tuple(Death(seat, Cause.LEFT) for seat in dead)


def _last_moves(board: Board, seat: int, last_head: Point | None) -> list[Direction]:
    """Likeliest first: into a free cell, as a bot would go; then straight, as after a timeout."""
    snake, grid = board.snakes[seat], board.grid

    def unlikeliness(move: Direction) -> tuple[bool, ...]:
        cell = grid.step(snake.head, move)
        contradicted = last_head is not None and cell != read_cell(grid, last_head)
        blocked = cell is None or board.occupied(cell)
        return contradicted, blocked, move != snake.heading, board.is_reversal(seat, move)

    return sorted(DIRECTIONS, key=unlikeliness)


def _check_same(board: Board, after: Snapshot) -> None:
    ours = [tuple(snake.body) if snake.alive else None for snake in board.snakes]
    theirs = [snake.body if snake.death is None else None for snake in after.snakes]
    if (board.tick, board.settings, ours) != (after.tick, after.settings, theirs):
        raise BoardError("This turn does not follow from the one before it.")
