"""What a headless game leaves behind."""

from msgspec import Struct

from tailchase_server.controllers.bot import Effort
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Diff, Ending
from tailchase_shared.game.placing import points


class SeatResult(Struct, frozen=True):
    length: int
    # 1 for a win. Snakes that draw share 1 between them.
    points: float
    death: Cause | None
    effort: Effort


class GameResult(Struct, frozen=True, tag=True):
    seed: int
    ticks: int
    ending: Ending
    winner: int | None
    seats: tuple[SeatResult, ...]


def game_result(board: Board, last: Diff, seed: int, efforts: list[Effort]) -> GameResult:
    assert board.outcome is not None
    seats = tuple(
        SeatResult(snake.length, share, snake.death.cause if snake.death else None, effort)
        for snake, share, effort in zip(board.snakes, points(board, last), efforts, strict=True)
    )
    return GameResult(seed, board.tick, board.outcome.ending, board.outcome.winner, seats)
