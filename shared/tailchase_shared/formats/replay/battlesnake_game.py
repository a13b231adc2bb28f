"""A game that a Battlesnake referee ran, turned into a replay.

Its records hold boards, and no moves. A survivor's move follows from its head. A dead snake's is
taken from its last head if the record shows that, and is otherwise the likeliest move under which
the rules give the next board.
"""

import io
from itertools import islice, product
from random import Random

from msgspec import Struct, field
from msgspec.structs import replace

from tailchase_shared.errors import BoardError
from tailchase_shared.formats.battlesnake_json import Point, Request, read_cell, read_snapshot
from tailchase_shared.formats.replay.format import GameInfo, Player, ReplayError
from tailchase_shared.formats.replay.writer import ReplayWriter
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Death, Diff
from tailchase_shared.game.geometry import DIRECTIONS, Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.base import outcome_by_survival
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.protocol.names import fit_name

_SPEED = 8
# Bounds the search when many snakes die on one turn.
_MAX_GUESSES = 1024


class BattlesnakeGame(Struct):
    # By their places in the file, as an error names them.
    turns: dict[str, Request] = field(default_factory=dict)
    # Where snakes died, by their ids.
    last_heads: dict[str, Point] = field(default_factory=dict)
    complete: bool = False


def to_replay(game: BattlesnakeGame) -> bytes:
    """The bytes of a replay. Raises ReplayError, naming the place, if the game makes no sense."""
    if not game.turns:
        raise ReplayError("It ends before its first board.")
    file = io.BytesIO()
    writer = ReplayWriter(file)
    (place, first), last_place = next(iter(game.turns.items())), next(reversed(game.turns))
    snakes = sorted(first.board.snakes, key=lambda snake: snake.name)
    ids = [snake.id for snake in snakes]
    players = (Player(fit_name(s.name) or f"Snake {n + 1}", n, True) for n, s in enumerate(snakes))
    last_heads = [game.last_heads.get(snake_id) for snake_id in ids]
    try:
        board = Board(read_snapshot(first, ids))
        writer.start_game(GameInfo(tuple(players), _SPEED), board)
        for place, turn in islice(game.turns.items(), 1, None):
            after = read_snapshot(turn, ids)
            _check_follows(board, after)
            diff = _diff(board, after, last_heads, ends=place == last_place)
            board.apply(diff)
            if _has_bodies_of(board, after):
                writer.add(diff, board)
            else:
                # A map has put a snake elsewhere, as `solo_maze` does for each new maze.
                board = _with_bodies_of(board, after)
                writer.skip_to(board)
    except BoardError as error:
        raise ReplayError(f"{place}: {error}") from None
    if game.complete or board.outcome is not None:
        writer.finish()
    writer.flush()
    return file.getvalue()


def _check_follows(board: Board, after: Snapshot) -> None:
    pairs = zip(board.snakes, after.snakes, strict=True)
    revived = any(then.death is None and not now.alive for now, then in pairs)
    if revived or (board.tick + 1, board.settings) != (after.tick, after.settings):
        raise BoardError("This turn does not follow from the one before it.")


def _has_bodies_of(board: Board, after: Snapshot) -> bool:
    return all(tuple(board.snakes[s].body) == after.snakes[s].body for s in board.living())


def _with_bodies_of(board: Board, after: Snapshot) -> Board:
    snapshot = board.snapshot()
    snakes = (
        ours if ours.death else replace(theirs, score=ours.score)
        for ours, theirs in zip(snapshot.snakes, after.snakes, strict=True)
    )
    return Board(replace(snapshot, snakes=tuple(snakes)))


def _diff(board: Board, after: Snapshot, last_heads: list[Point | None], *, ends: bool) -> Diff:
    survivors = [seat for seat in board.living() if after.snakes[seat].death is None]
    moves = tuple(
        board.grid.direction(snake.head, after.snakes[seat].body[0]) if seat in survivors else None
        for seat, snake in enumerate(board.snakes)
    )
    food = {cell for cell, _ in after.food}
    gone = board.food.keys() - food

    def ate(seat: int) -> bool:
        if moves[seat] is None:
            # It was put elsewhere after its move.
            return not gone.isdisjoint(board.grid.neighbours[board.snakes[seat].head])
        return after.snakes[seat].body[0] in board.food

    dead = [seat for seat in board.living() if seat not in survivors]
    return Diff(
        moves,
        scored=tuple(filter(ate, survivors)),
        food_gone=tuple(gone),
        food_new=tuple(food - board.food.keys()),
        deaths=_deaths(board, dead, moves, gone, last_heads) if dead else (),
        outcome=outcome_by_survival(board, survivors) if ends else None,
        health=tuple(snake.health or 0 for snake in after.snakes),
        stacked=tuple(
            s
            for s in survivors
            if moves[s] is not None and len(after.snakes[s].body) > board.snakes[s].length
        ),
        hazards=None if after.hazards == board.hazards else after.hazards,
    )


def _deaths(
    board: Board,
    dead: list[int],
    moves: tuple[Direction | None, ...],
    food_gone: set[int],
    last_heads: list[Point | None],
) -> tuple[Death, ...]:
    rules, tried = rule_set(board.settings.rules), list(moves)
    options = [_last_moves(board, seat, last_heads[seat]) for seat in dead]
    likeliest = None
    for guess in islice(product(*options), _MAX_GUESSES):
        for seat, move in zip(dead, guess, strict=True):
            tried[seat] = move
        diff = rules.step(board, tried, Random(0))
        if [death.seat for death in diff.deaths] == dead:
            if food_gone <= set(diff.food_gone):
                return diff.deaths
            # Some maps take food away themselves.
            likeliest = likeliest or diff.deaths
    return likeliest or tuple(Death(seat, Cause.LEFT) for seat in dead)


def _last_moves(board: Board, seat: int, last_head: Point | None) -> list[Direction]:
    """Likeliest first: into a free cell, as a bot would go; then straight, as after a timeout."""
    snake, grid = board.snakes[seat], board.grid

    def unlikeliness(move: Direction) -> tuple[bool, ...]:
        cell = grid.step(snake.head, move)
        contradicted = last_head is not None and cell != read_cell(grid, last_head)
        blocked = cell is None or board.occupied(cell)
        return contradicted, blocked, move != snake.heading, board.is_reversal(seat, move)

    return sorted(DIRECTIONS, key=unlikeliness)
