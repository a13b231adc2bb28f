"""The `tailchase-arena` command."""

import asyncio
import io
import sys
from collections.abc import Callable

import typer

from tailchase_server.arena import export, report, schedule
from tailchase_server.arena.batch import Batch, CutShortError, play_batch
from tailchase_server.arena.jobs import HANG_SECONDS, usable_cores
from tailchase_server.arena.summary import Summary
from tailchase_server.bots.catalog import BUILT_IN
from tailchase_server.bots.specs import resolve
from tailchase_server.cli import arena_options as options
from tailchase_server.cli.analyse import analyse
from tailchase_server.cli.authors import new, serve
from tailchase_server.cli.connect import connect
from tailchase_server.cli.ladder import orders, standings
from tailchase_server.controllers.factory import probe
from tailchase_shared.cli import flags
from tailchase_shared.errors import SettingsError
from tailchase_shared.formats.battlesnake_json import DEFAULT_TIMEOUT_MS

# What a shell reports for a command ended by Ctrl+C.
INTERRUPTED = 130

app = flags.new_command("Play bots against each other without a screen.", no_args_is_help=True)


@app.callback()
def common(version: flags.Version = False) -> None:
    pass


@flags.with_flag_groups
def play(
    context: typer.Context,
    *,
    bots: options.Bots,
    games: options.Games = 20,
    seed: options.FirstSeed = 0,
    game: flags.GameFlags,
    think_nodes: options.ThinkNodes = None,
    think_ms: options.ThinkMs = None,
    timeout_ms: options.TimeoutMs = DEFAULT_TIMEOUT_MS,
    hang_seconds: options.HangSeconds = HANG_SECONDS,
    jobs: options.Jobs = None,
    json: options.Json = False,
    csv: options.Csv = False,
    trace: options.Trace = None,
    record: options.Record = None,
    explain: options.Explain = False,
) -> None:
    """`run` and `tournament` take the same flags, and differ in who meets whom."""
    tournament = context.info_name == "tournament"
    if json and csv:
        raise SettingsError("Give --json or --csv, not both.")
    if tournament and len(bots) < 2:
        raise SettingsError("A tournament needs at least two bots.")
    limits = options.think_limits(think_nodes, think_ms)
    batch = Batch(
        game.settings(alone=len(bots) == 1),
        [asyncio.run(probe(resolve(spec, timeout_ms))) for spec in bots],
        (schedule.round_robin if tournament else schedule.series)(len(bots), games, seed),
        limits,
        # Time that a bot was given is not a hang.
        max(hang_seconds, 2 * max(think_ms or 0, timeout_ms) / 1000),
        trace,
        record,
        explain,
    )
    show = export.print_json if json else export.print_csv if csv else report.show_results
    _play_and_show(batch, jobs or min(usable_cores(), options.MAX_JOBS), tournament, show)


def _play_and_show(batch: Batch, jobs: int, rated: bool, show: Callable[[Summary], None]) -> None:
    """However the batch ends, what was finished is shown."""
    failure: Exception = typer.Exit(INTERRUPTED)
    try:
        games = play_batch(batch, jobs)
    except CutShortError as error:
        games, failure = error.games, error
    summary = batch.summary(games, rated=rated)
    if summary.interrupted:
        print(f"Stopped after {len(games):,} of {len(batch.schedule):,} games.", file=sys.stderr)
    show(summary)
    if summary.interrupted or isinstance(failure, CutShortError):
        raise failure


app.command("run", help="Play one bot alone, or several against each other.")(play)
app.command("tournament", help="Play a round robin of duels, and rate the bots.")(play)
app.command()(analyse)
app.command()(new)
app.command()(serve)
app.command()(standings)
app.add_typer(orders, name="ladder")
app.command()(connect)


@app.command("bots")
def list_bots() -> None:
    """List the built-in bots."""
    report.show_bots(BUILT_IN.values())


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot encode must not cost a finished batch its results.
        sys.stdout.reconfigure(errors="replace")
    flags.run_command(app)
