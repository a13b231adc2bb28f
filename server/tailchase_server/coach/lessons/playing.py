"""Playing a lesson's board on the real rules, and taking frames of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

from tailchase_server.bots.base import Bot, Decision, Limits
from tailchase_server.bots.catalog import BUILT_IN
from tailchase_server.bots.safety import open_moves
from tailchase_server.coach.cells import free_cells
from tailchase_server.coach.stepping import step_without_chance
from tailchase_server.search.bitboard import Bits, bit_grid, to_bits
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.coach.lessons import GuessReply, LessonFrame, Tone
from tailchase_shared.protocol.reasoning import Layer

SEED = 1


def create(name: str, board: Board, seat: int = 0) -> Bot:
    return BUILT_IN[name].create(board, seat, SEED)


def advance(board: Board, *moves: Direction, new_food: Random | None = None) -> None:
    """Play one tick. Food that is eaten is replaced only if there is a source of `new_food`."""
    if new_food is None:
        board.apply(step_without_chance(board, moves))
    else:
        board.apply(rule_set(board.settings.rules).step(board, moves, new_food))


def step_to(board: Board, cell: Cell, new_food: Random | None = None) -> None:
    """Move a snake that is alone to a cell beside its head."""
    move = board.grid.direction(board.snakes[0].head, cell)
    assert move is not None
    advance(board, move, new_food=new_food)


def until_fed(bot: Bot, board: Board) -> Iterator[Decision]:
    """Each decision of a bot that is alone, before it is played on the board. It stops at a meal,
    a crash, or after as many ticks as there are cells."""
    while board.food and board.outcome is None and board.tick < board.grid.area:
        yield (decision := bot.decide(board, Limits()))
        advance(board, decision.move)


def food_cell(board: Board) -> Cell:
    return next(iter(board.food))


def wave_to_food(board: Board) -> list[Bits]:
    """The rings of a breadth-first search from the first snake's head."""
    head = 1 << board.snakes[0].head
    return bit_grid(board.grid).rings(head, free_cells(board), to_bits(board.food))


def frame(
    board: Board,
    caption: str,
    *layers: Layer,
    path: Sequence[Cell] = (),
    labels: Mapping[Cell, str] | None = None,
    tone: Tone = Tone.PLAIN,
) -> LessonFrame:
    return LessonFrame(board.snapshot(), caption, layers, tuple(path), dict(labels or {}), tone)


def tail_label(board: Board) -> dict[Cell, str]:
    return {board.snakes[0].tail: "tail"}


def guess_replies(
    board: Board, judge: Callable[[Direction, Cell], GuessReply]
) -> dict[Direction, GuessReply]:
    """A reply to each move that hits nothing."""
    return {move: judge(move, cell) for move, cell in open_moves(board, 0)}
