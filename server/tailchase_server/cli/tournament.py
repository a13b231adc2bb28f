"""What `tailchase-arena tournament` does and says, from the entries to the reports."""

import asyncio
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tailchase_server.arena.batch import Batch
from tailchase_server.arena.report import plain_console
from tailchase_server.arena.schedule import series
from tailchase_server.arena.summary import Absence
from tailchase_server.arena.tournament import page, table
from tailchase_server.arena.tournament.entrants import Entrant, class_folder, enter
from tailchase_server.arena.tournament.folder import (
    REPORT_NAME,
    TABLE_NAME,
    ResultsFolder,
    open_results,
)
from tailchase_server.arena.tournament.journal import Conditions
from tailchase_server.arena.tournament.readiness import check_entrants
from tailchase_server.arena.tournament.round_robin import Tournament
from tailchase_server.cli.arena_options import BatchFlags
from tailchase_server.cli.authors import as_typed
from tailchase_shared.cli.flags import warn
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.names import printable
from tailchase_shared.words import counted

MAX_GAMES_IN_ALL = 10_000_000
_PERMISSIONS = (
    "Python files run with your permissions, with no sandbox. "
    "They can read, change and send any file that you can."
)


def default_out(typed: Sequence[str]) -> Path | None:
    """A class's tournament is too long to lose, so it is saved even if nobody asks."""
    folder = next(_class_folders(typed), None)
    return Path(f"{folder.resolve().name}-results") if folder else None


def hold_tournament(
    typed: Sequence[str],
    settings: GameSettings,
    how: BatchFlags,
    *,
    games: int,
    seed: int,
    out: Path | None,
) -> bool:
    """Whether it was played to its end. Raises TailchaseError, but reports first if it began."""
    template, jobs = how.template(settings), how.job_count
    conditions = Conditions(settings, how.timeout_ms, how.think_nodes, how.think_ms)
    if out and out.resolve() in (folder.resolve() for folder in _class_folders(typed)):
        raise SettingsError("The results need a folder of their own. Give --out another.")
    entrants = enter(typed, how.timeout_ms, warn)
    _check(entrants, template, games, seed)
    if out and games % 2:
        warn("With an odd number of --games, one bot of each pair has the first start more often.")
    with ExitStack() as stack:
        folder = stack.enter_context(open_results(out, conditions)) if out else None
        # A program that reads --json or --csv expects games and a rating for every file that it
        # names, as the first release gave. So only a tournament with a folder leaves one out.
        entrants = _try(entrants, settings, jobs, load_files=folder is not None)
        tournament = Tournament(entrants, template, games, seed, folder)
        if not tournament.batch.schedule:
            raise TailchaseError("Fewer than two of the bots can play.")
        if folder:
            _say_what_is_left(tournament, folder)
        try:
            tournament.play(jobs)
        except TailchaseError:
            if tournament.finished:
                _report(tournament, conditions, folder, how)
            raise
        return _report(tournament, conditions, folder, how)


def _class_folders(typed: Sequence[str]) -> Iterator[Path]:
    return filter(None, map(class_folder, typed))


def _check(entrants: Sequence[Entrant], template: Batch, games: int, seed: int) -> None:
    """Refuse a wrong command before any bot is run or any file is written."""
    if len(entrants) < 2:
        raise SettingsError("A tournament needs at least two bots.")
    if games * math.comb(len(entrants), 2) > MAX_GAMES_IN_ALL:
        raise SettingsError(f"That is more than {MAX_GAMES_IN_ALL:,} games. Lower --games.")
    last_duel = series(2, 1, seed + (games - 1) // 2)
    replace(template, bots=[one.kind for one in entrants if one.kind], schedule=last_duel).check()


def _try(
    entrants: Sequence[Entrant], settings: GameSettings, jobs: int, *, load_files: bool
) -> list[Entrant]:
    if files := sum(bool(one.kind and one.kind.file) for one in entrants):
        warn(_PERMISSIONS)
        if load_files:
            _say(f"Loading {counted(files, 'file')}.")
    tried = asyncio.run(check_entrants(entrants, settings, jobs, load_files=load_files))
    for entrant in tried:
        if problem := entrant.problem:
            _say(f"{entrant.name} is {problem.status}, and will not play:", style="bold red")
            _say(f"{problem.text}\n")
    return tried


def _say_what_is_left(tournament: Tournament, folder: ResultsFolder) -> None:
    place, left = printable(str(folder.path)), counted(len(tournament.remaining()), "game")
    if tournament.changed:
        _say(f"Changed, so their games are played again: {', '.join(tournament.changed)}.")
    if not tournament.finished:
        _say(f"Playing {left}, and saving them in {place}.")
        return
    _say(f"Resuming {place}: {tournament.finished:,} played, and {left} to go.")
    if tournament.batch.trace and tournament.remaining():
        warn("--trace will hold only the games that are played now.")


def _report(
    tournament: Tournament,
    conditions: Conditions,
    folder: ResultsFolder | None,
    how: BatchFlags,
) -> bool:
    summary, incomplete = tournament.summary(), tournament.incomplete()
    rows = table.rows(tournament.entrants.values(), summary, incomplete)
    absences = [
        Absence(row.entrant.name, row.status, row.gist) for row in rows if row.entrant.problem
    ]
    if summary.interrupted:
        total = tournament.finished + len(tournament.remaining())
        _say(f"Stopped after {tournament.finished:,} of {total:,} games.")
    try:
        # First, because output may go to a pipe that has closed.
        if folder:
            name = printable(folder.path.resolve().name)
            folder.write(REPORT_NAME, page.as_html(name, rows, summary, conditions))
            folder.write(TABLE_NAME, table.as_csv(rows))
    finally:
        how.show(replace(summary, absences=absences), brief=folder is not None)
    if folder:
        _say(f"\nTable:   {printable(str(folder.path / TABLE_NAME))}")
        _say(f"Report:  {printable(str(folder.path / REPORT_NAME))}")
        replays = as_typed(tournament.batch.record or folder.path)
        _say(f"Replays: tailchase replay {printable(replays)}")
        if incomplete:
            _say("Run the same command to play the remaining games.")
    return not summary.interrupted


def _say(text: str, style: str | None = None) -> None:
    plain_console(stderr=True).print(text, style=style, soft_wrap=True)
