"""What is kept of a player's puzzles: how each one went, and their own blunders."""

import time
from collections.abc import Callable
from enum import IntEnum

from msgspec import Struct

from tailchase_client.storage.progress import Records
from tailchase_shared.game.puzzle import Puzzle, position_id

Report = Callable[[str], None]

MAX_BLUNDERS = 100


class PuzzleResult(IntEnum):
    """How a puzzle went, worst first."""

    # Skipped, failed, or its solution was shown.
    TRIED = 0
    # Solved after a hint or a wrong move.
    HELPED = 1
    CLEAN = 2


class PuzzleRecord(Struct, frozen=True):
    """One puzzle's best result, and when it was last played, in seconds since 1970."""

    best: PuzzleResult
    played: float


class Blunder(Struct, frozen=True):
    """A puzzle from one of the player's games, and when it was saved. Once they have removed it,
    there is no puzzle, and analysing that game again does not bring it back."""

    puzzle: Puzzle | None
    saved: float


def puzzle_records(report: Report) -> Records[PuzzleRecord]:
    return Records("puzzles", PuzzleRecord, report)


def blunders(report: Report) -> Records[Blunder]:
    return Records("blunders", Blunder, report)


def record_result(records: Records[PuzzleRecord], puzzle_id: str, result: PuzzleResult) -> None:
    now = time.time()
    records.update(
        puzzle_id, lambda old: PuzzleRecord(max(result, old.best) if old else result, now)
    )


async def save_blunder(puzzle: Puzzle, report: Report) -> bool:
    """Add it to the player's puzzles, of which the latest are kept. False if they removed it."""
    new, key = Blunder(puzzle, time.time()), position_id(puzzle.goal, puzzle.start)
    records = blunders(report)
    records.update(key, lambda old: old or new)
    await records.load()
    is_kept = records.current.get(key, new).puzzle is not None
    oldest_first = sorted(records.current, key=lambda other: records.current[other].saved)
    for old in oldest_first[:-MAX_BLUNDERS]:
        records.update(old, lambda _: None)
    return is_kept
