"""What is kept of a player's puzzles: how each one went, and their own blunders."""

import asyncio
import time
from collections.abc import Callable
from enum import IntEnum

from msgspec import Struct

from tailchase_client.storage.progress import Records
from tailchase_shared.game.puzzle import Goal, position_id
from tailchase_shared.game.snapshot import Snapshot

Report = Callable[[str], None]


class Result(IntEnum):
    """How a puzzle went, worst first."""

    # Skipped, failed, or its solution was shown.
    TRIED = 0
    # Solved after a hint or a wrong move.
    HELPED = 1
    CLEAN = 2


class Attempts(Struct, frozen=True):
    """One puzzle's best result, and when it was last played, in seconds since 1970."""

    best: Result
    played: float


class Blunder(Struct, frozen=True):
    """The last board on which the player in that seat had a way out, and when it was saved."""

    snapshot: Snapshot
    seat: int
    saved: float


def puzzle_attempts(report: Report) -> Records[Attempts]:
    return Records("puzzles", Attempts, report)


def blunders(report: Report) -> Records[Blunder]:
    return Records("blunders", Blunder, report)


def record_result(attempts: Records[Attempts], puzzle_id: str, result: Result) -> None:
    now = time.time()
    attempts.update(puzzle_id, lambda old: Attempts(max(result, old.best) if old else result, now))


def save_blunder(snapshot: Snapshot, seat: int, report: Report) -> asyncio.Future[str | None]:
    """Add a position to the player's puzzles, unless it is there. See `Records.update`."""
    new, key = Blunder(snapshot, seat, time.time()), position_id(Goal.GET_OUT, snapshot, seat)
    return blunders(report).update(key, lambda old: old or new)
