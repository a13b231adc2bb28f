"""A batch of games as a command plays it: with progress, faults shown, and Ctrl+C."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from rich import progress
from rich.console import Console

from tailchase_server.arena.fixture import Fixture
from tailchase_server.arena.game import OWN_BUDGET
from tailchase_server.arena.jobs import HANG_SECONDS, play_all
from tailchase_server.arena.record import ReplayFolder
from tailchase_server.arena.report import CompileLog, plain_console
from tailchase_server.arena.results import GameResult
from tailchase_server.arena.schedule import Schedule, Slot
from tailchase_server.arena.summary import CrossTable, Played, Summary
from tailchase_server.arena.trace import joined_trace
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.faults import keep_if_new
from tailchase_server.search.progress import reported_to
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.game.rules import check_playable
from tailchase_shared.game.settings import MAX_SEED, GameSettings
from tailchase_shared.protocol.names import printable

_FAULTS_SHOWN = 3


@dataclass(frozen=True)
class Batch:
    """The games that one command plays, and the files that they should leave."""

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


class Tracker(Protocol):
    """Has a say in each game just before it is played, and hears of it just after."""

    def wants(self, slot: Slot) -> bool:
        """Whether it is still to be played."""

    def replay_path(self, slot: Slot) -> Path | None:
        """Where to record it, if the batch has no folder for that."""

    def finish(self, slot: Slot, result: GameResult) -> None:
        """A TailchaseError ends the batch."""


def play_batch(batch: Batch, jobs: int, tracker: Tracker | None = None) -> list[Played]:
    """The games in the order of the schedule. After Ctrl+C, those that had finished."""
    batch.check()
    games: dict[int, Played] = {}
    try:
        _play_into(games, batch, jobs, tracker)
    except TailchaseError as error:
        if not games:
            raise
        raise CutShortError(str(error), [games[number] for number in sorted(games)]) from None
    return [games[number] for number in sorted(games)]


def _play_into(games: dict[int, Played], batch: Batch, jobs: int, tracker: Tracker | None) -> None:
    with ExitStack() as stack:
        replays = stack.enter_context(closing(ReplayFolder(batch.record))) if batch.record else None
        parts = stack.enter_context(joined_trace(batch.trace)) if batch.trace else None
        bar = stack.enter_context(_progress_bar())
        task = bar.add_task("", total=len(batch.schedule))
        stack.enter_context(reported_to(CompileLog(bar.console).show))
        names = batch.names
        faults = _FaultLog(bar.console, names)

        def keep(fixture: Fixture, result: GameResult) -> None:
            game = games[fixture.number] = Played(batch.schedule[fixture.number][1], result)
            faults.show_new(game)
            bar.advance(task)
            if replays and fixture.replay:
                replays.keep(Path(os.fsdecode(fixture.replay)))
            if parts:
                parts.add(fixture.number)
            if tracker:
                tracker.finish(batch.schedule[fixture.number], result)

        def fixtures() -> Iterator[Fixture]:
            for number, slot in enumerate(batch.schedule):
                if tracker and not tracker.wants(slot):
                    bar.advance(task)
                    continue
                seed, lineup = slot
                replay = tracker.replay_path(slot) if tracker else None
                if replays:
                    replay = replays.reserve([names[bot] for bot in lineup], seed)
                yield _fixture(batch, number, parts.path(number) if parts else None, replay)

        # asyncio lets Ctrl+C in only between steps, so it never lands in a result or a file.
        with suppress(KeyboardInterrupt):
            asyncio.run(play_all(fixtures(), jobs, keep))


def _fixture(batch: Batch, number: int, trace: Path | None, replay: Path | None) -> Fixture:
    seed, lineup = batch.schedule[number]
    return Fixture(
        number,
        batch.settings,
        tuple(batch.bots[bot] for bot in lineup),
        seed,
        batch.limits,
        batch.hang_seconds,
        trace=bytes(trace) if trace else None,
        replay=bytes(replay) if replay else None,
        explain=batch.explain,
    )


class _FaultLog:
    """Shows a bot's first few distinct faults, once each."""

    def __init__(self, console: Console, names: Sequence[str]) -> None:
        self._console = console
        self._names = names
        self._seen: defaultdict[int, list[str]] = defaultdict(list)

    def show_new(self, game: Played) -> None:
        for bot, seat in zip(game.lineup, game.result.seats, strict=True):
            for fault in seat.effort.faults:
                if keep_if_new(self._seen[bot], fault, _FAULTS_SHOWN):
                    heading = f"{self._names[bot]} failed in the game with seed {game.result.seed}:"
                    self._console.print(heading, style="bold red", soft_wrap=True)
                    for line in (*fault.splitlines(), ""):
                        self._console.print(line, soft_wrap=True)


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
