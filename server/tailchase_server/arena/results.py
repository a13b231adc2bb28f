"""What a headless game leaves behind."""

from dataclasses import dataclass, field

from tailchase_server.bots.base import fault_kind
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Ending

# Distinct faults kept for each seat of a game. All of them are counted.
FAULTS_KEPT = 3


@dataclass(slots=True)
class Effort:
    """One bot's thinking over one game."""

    moves: int = 0
    seconds: float = 0.0
    slowest: float = 0.0
    failed_moves: int = 0
    faults: list[str] = field(default_factory=list)

    def note_fault(self, fault: str) -> None:
        if len(self.faults) < FAULTS_KEPT and fault_kind(fault) not in map(fault_kind, self.faults):
            self.faults.append(fault)


@dataclass(frozen=True, slots=True)
class SeatResult:
    length: int
    # 1 for a win. Snakes that draw share 1 between them.
    points: float
    death: Cause | None
    effort: Effort


@dataclass(frozen=True, slots=True)
class GameResult:
    seed: int
    ticks: int
    ending: Ending
    winner: int | None
    seats: tuple[SeatResult, ...]


def game_result(board: Board, seed: int, efforts: list[Effort], last_in: list[int]) -> GameResult:
    """`last_in` are the seats that were alive before the deciding tick."""
    assert board.outcome is not None
    leaders = _leaders(board, last_in)
    seats = tuple(
        SeatResult(
            snake.length,
            1 / len(leaders) if seat in leaders else 0.0,
            snake.death.cause if snake.death else None,
            efforts[seat],
        )
        for seat, snake in enumerate(board.snakes)
    )
    return GameResult(seed, board.tick, board.outcome.ending, board.outcome.winner, seats)


def _leaders(board: Board, last_in: list[int]) -> list[int]:
    """The winner, or the seats that drew."""
    assert board.outcome is not None
    if board.outcome.winner is not None:
        return [board.outcome.winner]
    if len(board.snakes) == 1:
        return []
    if not (living := board.living()):
        return last_in
    by_score = board.outcome.ending is Ending.TARGET
    marks = [snake.score if by_score else snake.length for snake in board.snakes]
    best = max(marks[seat] for seat in living)
    return [seat for seat in living if marks[seat] == best]
