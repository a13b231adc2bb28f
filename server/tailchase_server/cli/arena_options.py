"""The flags that `run` and `tournament` add to those of a game."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from tailchase_server.arena import export, report
from tailchase_server.arena.batch import Batch
from tailchase_server.arena.jobs import HANG_SECONDS, usable_cores
from tailchase_server.arena.summary import Summary
from tailchase_server.bots.base import Limits
from tailchase_server.bots.specs import MAX_TIMEOUT_MS
from tailchase_shared.errors import SettingsError
from tailchase_shared.formats.battlesnake_json import DEFAULT_TIMEOUT_MS
from tailchase_shared.game.settings import MAX_SEED, GameSettings

MAX_GAMES = 1_000_000
# Windows waits on at most 61 processes at once.
MAX_JOBS = 60
Bots = Annotated[
    list[str],
    typer.Argument(
        metavar="BOT", help="Built-in names, Python files or Battlesnake URLs. NAME=BOT names one."
    ),
]
Entries = Annotated[
    list[str],
    typer.Argument(
        metavar="BOT",
        help="Built-in names, Python files, Battlesnake URLs, or folders with a file or a "
        "subfolder for each author. NAME=BOT names one.",
    ),
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="Save the games, a table and a report here, and resume from it.  "
        "[default: FOLDER-results, for a folder of bots]",
    ),
]
Games = Annotated[
    int,
    typer.Option(metavar="N", min=1, max=MAX_GAMES, help="Games to play; in a tournament, a pair."),
]
FirstSeed = Annotated[
    int, typer.Option(metavar="S", min=0, max=MAX_SEED, help="The first game's seed; then S+1...")
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, max=MAX_JOBS, help="Games at once.  [default: one a core]"),
]
ThinkNodes = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, max=10**12, help="Positions a searching bot may see a move."),
]
ThinkMs = Annotated[
    float | None,
    typer.Option(metavar="MS", help="Think by the clock instead. Results then vary between runs."),
]
TimeoutMs = Annotated[
    int,
    typer.Option(
        metavar="MS", min=1, max=MAX_TIMEOUT_MS, help="Time a Python or URL bot has for a move."
    ),
]
HangSeconds = Annotated[
    int,
    typer.Option(metavar="S", min=1, help="Give up on a built-in bot that takes this long a move."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of tables.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print a CSV row a game instead of tables.")]
Trace = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write every tick as JSON Lines, for analysis.")
]
Record = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write a replay of each game into this folder.")
]
Explain = Annotated[bool, typer.Option("--explain", help="Store the bots' reasoning in replays.")]


@dataclass(frozen=True)
class BatchFlags:
    """How games are played and reported, whoever meets whom."""

    think_nodes: ThinkNodes = None
    think_ms: ThinkMs = None
    timeout_ms: TimeoutMs = DEFAULT_TIMEOUT_MS
    hang_seconds: HangSeconds = HANG_SECONDS
    jobs: Jobs = None
    json: Json = False
    csv: Csv = False
    trace: Trace = None
    record: Record = None
    explain: Explain = False

    @property
    def job_count(self) -> int:
        return self.jobs or min(usable_cores(), MAX_JOBS)

    def check(self, *, records: bool = False) -> None:
        """Raises SettingsError. `records` says that replays are kept even without --record."""
        if self.json and self.csv:
            raise SettingsError("Give --json or --csv, not both.")
        if self.explain and self.record is None and not records:
            raise SettingsError("--explain stores reasoning in replays, so it needs --record DIR.")

    def template(self, settings: GameSettings) -> Batch:
        """A batch with no bots and no games yet. Raises SettingsError."""
        limits = think_limits(self.think_nodes, self.think_ms)
        # Time that a bot was given is not a hang.
        hang = max(self.hang_seconds, 2 * max(self.think_ms or 0, self.timeout_ms) / 1000)
        return Batch(settings, [], [], limits, hang, self.trace, self.record, self.explain)

    def show(self, summary: Summary, *, brief: bool = False) -> None:
        if self.json:
            export.print_json(summary)
        elif self.csv:
            export.print_csv(summary)
        else:
            report.show_results(summary, brief=brief)


def think_limits(nodes: int | None, milliseconds: float | None) -> Limits:
    if milliseconds is None:
        return Limits(nodes)
    if nodes is not None:
        raise SettingsError("Give --think-nodes or --think-ms, not both.")
    if not 0 < milliseconds <= MAX_TIMEOUT_MS:
        raise SettingsError(f"--think-ms must be above 0 and at most {MAX_TIMEOUT_MS}.")
    return Limits(seconds=milliseconds / 1000)
