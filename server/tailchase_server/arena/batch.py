"""A batch of games as a command plays it: with progress, faults shown, and Ctrl+C."""

import shutil
import signal
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from rich import progress
from rich.console import Console

from tailchase_server.arena.fixture import Fixture
from tailchase_server.arena.game import OWN_BUDGET
from tailchase_server.arena.report import plain_console, printable
from tailchase_server.arena.results import FAULTS_KEPT
from tailchase_server.arena.schedule import Schedule
from tailchase_server.arena.summary import Played
from tailchase_server.arena.workers import HANG_SECONDS, play_all
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.rules import check_playable
from tailchase_shared.settings import MAX_SEED, MatchSettings


@dataclass(frozen=True)
class Batch:
    settings: MatchSettings
    bots: Sequence[BotKind]
    schedule: Schedule
    limits: Limits = OWN_BUDGET
    hang_seconds: float = HANG_SECONDS

    @property
    def seats(self) -> int:
        return len(self.schedule[0][1])

    @property
    def names(self) -> list[str]:
        """Fit to print, and numbered where a bot plays itself."""
        names = [printable(bot.name).replace("\n", " ") for bot in self.bots]
        return [
            f"{name}#{names[:index].count(name) + 1}" if names.count(name) > 1 else name
            for index, name in enumerate(names)
        ]

    def check(self) -> None:
        """Raise SettingsError if it cannot be played."""
        check_playable(self.settings, self.seats)
        for bot in self.bots:
            bot.check(self.settings, self.seats)
        if self.schedule[-1][0] > MAX_SEED:
            raise SettingsError(f"The last game's seed would be above {MAX_SEED}.")


def play_batch(batch: Batch, jobs: int, *, trace: Path | None = None) -> list[Played]:
    """The games in the order of the schedule. After Ctrl+C, those that had finished."""
    batch.check()
    games: dict[int, Played] = {}
    with ExitStack() as stack:
        interrupted = stack.enter_context(_deferred_interrupt())
        parts = stack.enter_context(_joined_trace(trace)) if trace else None
        fixtures = (
            Fixture(
                number,
                batch.settings,
                tuple(batch.bots[bot] for bot in lineup),
                seed,
                batch.limits,
                parts.path(number) if parts else None,
            )
            for number, (seed, lineup) in enumerate(batch.schedule)
        )
        bar = stack.enter_context(_progress_bar())
        task = bar.add_task("", total=len(batch.schedule))
        faults = _FaultLog(bar.console, batch.names)
        playing = play_all(fixtures, jobs, batch.hang_seconds, interrupted)
        for fixture, result in stack.enter_context(closing(playing)):
            game = games[fixture.number] = Played(batch.schedule[fixture.number][1], result)
            faults.show_new(game)
            bar.advance(task)
            if parts:
                parts.add(fixture.number)
    return [games[number] for number in sorted(games)]


class _FaultLog:
    """Shows a bot's first few distinct faults, once each."""

    def __init__(self, console: Console, names: Sequence[str]) -> None:
        self._console = console
        self._names = names
        self._seen: defaultdict[int, set[str]] = defaultdict(set)

    def show_new(self, game: Played) -> None:
        for bot, seat in zip(game.lineup, game.result.seats, strict=True):
            for fault in seat.effort.faults:
                seen, kind = self._seen[bot], _kind_of(fault)
                if kind not in seen and len(seen) < FAULTS_KEPT:
                    seen.add(kind)
                    heading = f"{self._names[bot]} failed in the game with seed {game.result.seed}:"
                    self._console.print(heading, style="bold red", soft_wrap=True)
                    self._console.print(printable(fault.rstrip()) + "\n", soft_wrap=True)


def _kind_of(fault: str) -> str:
    """Tracebacks through the same lines are one fault, whatever values their messages hold."""
    frames = [line for line in fault.splitlines() if line.startswith("  File ")]
    return "\n".join(frames) or fault


class _TraceParts:
    """Workers write a file a game. These are joined in order, so any --jobs gives one trace."""

    def __init__(self, folder: Path, whole: BinaryIO) -> None:
        self._folder = folder
        self._whole = whole
        self._finished: set[int] = set()
        self._next = 0

    def path(self, number: int) -> Path:
        return self._folder / str(number)

    def add(self, number: int) -> None:
        self._finished.add(number)
        while self._next in self._finished:
            self._append(self._next)
            self._next += 1

    def add_stragglers(self) -> None:
        for number in sorted(self._finished):
            self._append(number)

    def _append(self, number: int) -> None:
        with self.path(number).open("rb") as part:
            shutil.copyfileobj(part, self._whole)
        self.path(number).unlink()
        self._finished.remove(number)


@contextmanager
def _joined_trace(path: Path) -> Iterator[_TraceParts]:
    try:
        with path.open("wb") as whole, tempfile.TemporaryDirectory(prefix="tailchase-") as folder:
            parts = _TraceParts(Path(folder), whole)
            yield parts
            parts.add_stragglers()
    except OSError as error:
        raise TailchaseError(f"Cannot write the trace to {path}: {error.strerror}.") from None


@contextmanager
def _deferred_interrupt() -> Iterator[Callable[[], bool]]:
    """Turn Ctrl+C into a flag, so that it never lands in the middle of a result or a file."""
    pressed = threading.Event()
    before = signal.signal(signal.SIGINT, lambda number, frame: pressed.set())
    try:
        yield pressed.is_set
    finally:
        signal.signal(signal.SIGINT, before)


def _progress_bar() -> progress.Progress:
    console = plain_console(stderr=True)
    return progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "games",
        progress.TimeElapsedColumn(),
        "left",
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
