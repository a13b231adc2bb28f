"""A player's best daily runs: as records of progress, and as replays to send to friends."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from tailchase_client.model.daily.run import Run, par_run, play_run, replay_of, run_in
from tailchase_client.model.daily.standing import Standing, Streak, streak_of
from tailchase_client.storage.progress import Records
from tailchase_client.storage.replay_library import kept_folder
from tailchase_shared.files import write_atomically
from tailchase_shared.formats.replay import SUFFIX, ReplayError, open_replay
from tailchase_shared.formats.replay.format import SIGNATURE
from tailchase_shared.game.daily.days import day_at
from tailchase_shared.game.geometry import DIRECTIONS

# One for each direction, in order.
_LETTERS = "URDL"


class _Day(Struct, frozen=True):
    day: date
    # The best run's moves, if any run was seen whole.
    moves: Annotated[str, Meta(pattern=rf"\A[{_LETTERS}]*\Z")] = ""
    # The ticks of the best run that began on the day itself, if there was one.
    on_the_day: int | None = None


def best_file(day: date) -> Path:
    return kept_folder() / f"daily-{day}{SUFFIX}"


def read_run(path: Path, day: date) -> Run:
    """Raises ReplayError, naming the file, unless it holds a finished run of that day."""
    if _is_other_file(path):
        raise ReplayError(f"Cannot race {path}. It is not a Tailchase replay.")
    replay = open_replay(path)
    try:
        return run_in(replay, day)
    except ReplayError as error:
        raise ReplayError(f"Cannot race {path}. {error}") from None


def _is_other_file(path: Path) -> bool:
    """`open_replay` would also try it as a Battlesnake game, which no daily run is."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(SIGNATURE)) != SIGNATURE
    return False


class DailyProgress:
    """Keeps each day's best run, and whether it counts for the streak. Like `Records`, it never
    raises, and tells `report` what could not be saved."""

    def __init__(self, name: str, report: Callable[[str], None]) -> None:
        self.name, self._report = name, report
        self._days = Records("daily", _Day, report)

    async def load(self) -> None:
        await self._days.load()

    @property
    def streak(self) -> Streak:
        return streak_of(self._counted_days(), day_at(time.time()))

    @property
    def finished_today(self) -> bool:
        return day_at(time.time()) in self._counted_days()

    def standing(self, day: date) -> Standing:
        record, best = self._days.current.get(day.isoformat(), _Day(day)), None
        if record.moves:
            moves = (DIRECTIONS[_LETTERS.index(letter)] for letter in record.moves)
            best = play_run(self.name, day, moves)
        counted = record.on_the_day is not None
        practice = best is not None and (record.on_the_day or math.inf) > best.ticks
        return Standing(day_at(time.time()), par_run(day), best, practice, self.streak, counted)

    def count(self, day: date, ticks: int, began: float) -> None:
        """A finished run whose moves are not known keeps the streak, but cannot be the best."""
        self._merge(day, ticks, began, moves="")

    def add(self, run: Run, began: float) -> asyncio.Future[None]:
        """The result is done once the best run's replay is written, and may be ignored."""
        self._merge(run.day, run.ticks, began, "".join(_LETTERS[move] for move in run.moves))
        loop, best = asyncio.get_running_loop(), self.standing(run.day).best or run

        def write() -> None:
            try:
                _keep_replay(best, began)
            except OSError as error:
                problem = f"Cannot write {best_file(run.day)}: {error.strerror}."
                loop.call_soon_threadsafe(self._report, problem)

        return loop.run_in_executor(None, write)

    def _merge(self, day: date, ticks: int, began: float, moves: str) -> None:
        """A run belongs to the day on which it `began`, even if midnight passes before its end."""
        counted = ticks if day_at(began) == day else None

        def merged(old: _Day | None) -> _Day:
            old = old or _Day(day)
            best = min(filter(None, (old.moves, moves)), key=len, default="")
            return _Day(day, best, min(filter(None, (old.on_the_day, counted)), default=None))

        self._days.update(day.isoformat(), merged)

    def _counted_days(self) -> list[date]:
        return [one.day for one in self._days.current.values() if one.on_the_day]


def _keep_replay(run: Run, began: float) -> None:
    """The file may hold a better run than this client knows of."""
    with suppress(ReplayError):
        if read_run(best_file(run.day), run.day).ticks <= run.ticks:
            return
    write_atomically(best_file(run.day), replay_of(run, int(began)))
