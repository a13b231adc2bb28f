"""The puzzles that a player can choose from, and how each has gone."""

import asyncio
from collections import Counter
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tailchase_client.model.puzzle_choice import Kind, Wanted
from tailchase_client.storage.puzzle_progress import (
    Blunder,
    PuzzleResult,
    Report,
    blunders,
    puzzle_records,
    record_result,
)
from tailchase_shared.errors import SettingsError
from tailchase_shared.formats.puzzle_set import decode_puzzles
from tailchase_shared.game.puzzle import Grade, Puzzle

SHIPPED = Path(__file__).with_name("puzzles.jsonl")
# With no grade chosen, this many clean solutions lead on to the next one.
_RUN_PER_GRADE = 5


class Entry(NamedTuple):
    id: str
    puzzle: Puzzle
    # Whether it is from one of the player's games.
    is_own: bool = False

    @property
    def kind(self) -> Kind:
        return Kind.BLUNDERS if self.is_own else Kind(self.puzzle.goal)

    def suits(self, wanted: Wanted) -> bool:
        return wanted.kind in (None, self.kind) and wanted.grade in (None, self.puzzle.grade)


@cache
def shipped_puzzles() -> tuple[Entry, ...]:
    return tuple(Entry(one.id, one.puzzle) for one in decode_puzzles(SHIPPED.read_bytes()))


def shipped_puzzle(puzzle_id: str) -> Entry:
    """Raises SettingsError if there is none with that id."""
    for entry in shipped_puzzles():
        if entry.id == puzzle_id.strip().lower():
            return entry
    raise SettingsError(f"There is no puzzle {puzzle_id!r}. Each shows its id under the board.")


class PuzzleLibrary:
    """The shipped puzzles and the player's blunders, with how each has gone. It is empty until it
    is loaded. Results for puzzles that are no longer shipped are kept, but not counted."""

    def __init__(self, report: Report) -> None:
        self._records, self._blunders = puzzle_records(report), blunders(report)
        self._shipped: tuple[Entry, ...] = ()

    async def load(self) -> None:
        self._shipped = await asyncio.to_thread(shipped_puzzles)
        await self._records.load()
        await self._blunders.load()

    def entries(self, wanted: Wanted) -> list[Entry]:
        """The latest blunder comes first."""
        saved = sorted(self._blunders.current.items(), key=lambda item: -item[1].saved)
        own = (Entry(key, one.puzzle, is_own=True) for key, one in saved if one.puzzle)
        return [one for one in (*own, *self._shipped) if one.suits(wanted)]

    def tally(self, wanted: Wanted) -> tuple[int, int]:
        """How many are solved, and how many there are."""
        results = [self.result(entry) for entry in self.entries(wanted)]
        return sum(result in (PuzzleResult.HELPED, PuzzleResult.CLEAN) for result in results), len(
            results
        )

    def result(self, entry: Entry) -> PuzzleResult | None:
        record = self._records.current.get(entry.id)
        return None if record is None else record.best

    def record(self, entry: Entry, result: PuzzleResult) -> None:
        record_result(self._records, entry.id, result)

    def remove_blunder(self, entry: Entry) -> None:
        self._blunders.update(entry.id, lambda old: old and Blunder(None, old.saved))
        self._records.update(entry.id, lambda _: None)

    def next(self, wanted: Wanted, passed: Collection[str] = ()) -> Entry | None:
        """New puzzles come first, then unsolved ones, then the rest, each after its longest rest.

        Those in `passed` come last of all, so that a hard one cannot block the way.
        """
        entries = self.entries(wanted)
        shipped = (one for one in entries if not one.is_own)
        clean = Counter(
            one.puzzle.grade for one in shipped if self.result(one) is PuzzleResult.CLEAN
        )

        def rank(entry: Entry) -> tuple[float, ...]:
            if (record := self._records.current.get(entry.id)) is not None:
                if entry.id in passed:
                    return 2, record.played
                return 1, record.best, record.played
            if entry.is_own:
                return (0,)
            grade = entry.puzzle.grade
            return 0, clean[grade] // _RUN_PER_GRADE, list(Grade).index(grade)

        return min(entries, key=rank, default=None)
