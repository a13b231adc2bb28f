"""A batch of games as a command plays it: with progress, faults shown, and Ctrl+C."""

import signal
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich import progress
from rich.console import Console

from tailchase_server.arena.fixture import Fixture
from tailchase_server.arena.game import OWN_BUDGET
from tailchase_server.arena.record import ReplayFolder
from tailchase_server.arena.report import plain_console
from tailchase_server.arena.results import FAULTS_KEPT
from tailchase_server.arena.schedule import Schedule
from tailchase_server.arena.summary import CrossTable, Played, Summary
from tailchase_server.arena.trace import TraceParts, joined_trace
from tailchase_server.arena.workers import HANG_SECONDS, play_all
from tailchase_server.bots.base import FaultsSeen, Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.game.rules import check_playable
from tailchase_shared.game.settings import MAX_SEED, GameSettings
from tailchase_shared.protocol.names import printable


@dataclass(frozen=True)
class Batch:
    settings: GameSettings
    bots: Sequence[BotKind]
    schedule: Schedule
    limits: Limits = OWN_BUDGET
    hang_seconds: float = HANG_SECONDS
    trace: Path | None = None
    # A folder for replays, and whether they hold the bots' reasoning.
    record: Path | None = None
    explain: bool = False

    @property
    def seats(self) -> int:
        return len(self.schedule[0][1])

    @property
    def names(self) -> list[str]:
        """Fit to print, and numbered where a bot plays itself."""
        names = [printable(bot.name) for bot in self.bots]
        return [
            f"{name}#{names[:index].count(name) + 1}" if names.count(name) > 1 else name
            for index, name in enumerate(names)
        ]

    def summary(self, games: Sequence[Played], *, rated: bool = False) -> Summary:
        cross = CrossTable(len(self.bots), games) if rated else None
        interrupted = len(games) < len(self.schedule)
        return Summary(self.settings, self.names, self.seats, games, interrupted, cross)

    def check(self) -> None:
        """Raise SettingsError if it cannot be played."""
        check_playable(self.settings, self.seats)
        for bot in self.bots:
            bot.check(self.settings, self.seats)
        if self.explain and self.record is None:
            raise SettingsError("--explain stores reasoning in replays, so it needs --record DIR.")
        # `run --trace mybot.py greedy` is an easy slip, and would overwrite the bot.
        if self.trace is not None and self.trace.suffix.lower() == ".py":
            raise SettingsError("--trace needs a file to write, such as games.jsonl, not a bot.")
        if self.schedule[-1][0] > MAX_SEED:
            raise SettingsError(f"The last game's seed would be above {MAX_SEED}.")


class CutShortError(TailchaseError):
    """A fault ended the batch. `games` are those that had finished."""

    def __init__(self, reason: str, games: list[Played]) -> None:
        super().__init__(reason)
        self.games = games


def play_batch(batch: Batch, jobs: int) -> list[Played]:
    """The games in the order of the schedule. After Ctrl+C, those that had finished."""
    batch.check()
    games: dict[int, Played] = {}
    try:
        _play_into(games, batch, jobs)
    except TailchaseError as error:
        if not games:
            raise
        raise CutShortError(str(error), [games[number] for number in sorted(games)]) from None
    return [games[number] for number in sorted(games)]


def _play_into(games: dict[int, Played], batch: Batch, jobs: int) -> None:
    with ExitStack() as stack:
        interrupted = stack.enter_context(_deferred_interrupt())
        replays = stack.enter_context(closing(ReplayFolder(batch.record))) if batch.record else None
        parts = stack.enter_context(joined_trace(batch.trace)) if batch.trace else None
        bar = stack.enter_context(_progress_bar())
        task = bar.add_task("", total=len(batch.schedule))
        faults = _FaultLog(bar.console, batch.names)
        playing = play_all(_fixtures(batch, parts, replays), jobs, batch.hang_seconds, interrupted)
        for fixture, result in stack.enter_context(closing(playing)):
            game = games[fixture.number] = Played(batch.schedule[fixture.number][1], result)
            faults.show_new(game)
            bar.advance(task)
            if replays and fixture.replay:
                replays.keep(fixture.replay)
            if parts:
                parts.add(fixture.number)


def _fixtures(
    batch: Batch, parts: TraceParts | None, replays: ReplayFolder | None
) -> Iterator[Fixture]:
    names = batch.names
    for number, (seed, lineup) in enumerate(batch.schedule):
        yield Fixture(
            number,
            batch.settings,
            tuple(batch.bots[bot] for bot in lineup),
            seed,
            batch.limits,
            trace=parts.path(number) if parts else None,
            replay=replays.reserve([names[bot] for bot in lineup], seed) if replays else None,
            explain=batch.explain,
        )


class _FaultLog:
    """Shows a bot's first few distinct faults, once each."""

    def __init__(self, console: Console, names: Sequence[str]) -> None:
        self._console = console
        self._names = names
        self._seen: defaultdict[int, FaultsSeen] = defaultdict(lambda: FaultsSeen(FAULTS_KEPT))

    def show_new(self, game: Played) -> None:
        for bot, seat in zip(game.lineup, game.result.seats, strict=True):
            for fault in seat.effort.faults:
                if self._seen[bot].admit(fault):
                    heading = f"{self._names[bot]} failed in the game with seed {game.result.seed}:"
                    self._console.print(heading, style="bold red", soft_wrap=True)
                    for line in (*fault.expandtabs().splitlines(), ""):
                        self._console.print(printable(line), soft_wrap=True)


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
        "games in",
        progress.TimeElapsedColumn(),
        "with",
        progress.TimeRemainingColumn(),
        "to go",
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
