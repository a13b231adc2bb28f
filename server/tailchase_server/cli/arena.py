"""The `tailchase-arena` command."""

import asyncio
import io
import sys
from dataclasses import replace

import typer

from tailchase_server.arena import report, schedule
from tailchase_server.arena.batch import CutShortError, play_batch
from tailchase_server.arena.naming import named_bot
from tailchase_server.bots.catalog import BUILT_IN
from tailchase_server.cli import arena_options as options
from tailchase_server.cli.analyse import analyse
from tailchase_server.cli.authors import new, serve
from tailchase_server.cli.connect import connect
from tailchase_server.cli.ladder import orders, standings
from tailchase_server.controllers.factory import probe
from tailchase_shared.cli import flags

# What a shell reports for a command ended by Ctrl+C.
INTERRUPTED = 130

app = flags.new_command("Play bots against each other without a screen.", no_args_is_help=True)


@app.callback()
def common(version: flags.Version = False) -> None:
    pass


@app.command()
@flags.with_flag_groups
def run(
    *,
    bots: options.Bots,
    games: options.Games = 20,
    seed: options.FirstSeed = 0,
    game: flags.GameFlags,
    how: options.BatchFlags,
) -> None:
    """Play one bot alone, or several against each other."""
    how.check()
    batch = replace(
        how.template(game.settings(alone=len(bots) == 1)),
        bots=[asyncio.run(probe(named_bot(typed, how.timeout_ms))) for typed in bots],
        schedule=schedule.series(len(bots), games, seed),
    )
    # However the batch ends, what was finished is shown.
    failure: Exception = typer.Exit(INTERRUPTED)
    try:
        played = play_batch(batch, how.job_count)
    except CutShortError as error:
        played, failure = error.games, error
    summary = batch.summary(played)
    if summary.interrupted:
        print(f"Stopped after {len(played):,} of {len(batch.schedule):,} games.", file=sys.stderr)
    how.show(summary)
    if summary.interrupted or isinstance(failure, CutShortError):
        raise failure


@app.command()
@flags.with_flag_groups
def tournament(
    *,
    bots: options.Entries,
    games: options.Games = 20,
    seed: options.FirstSeed = 0,
    out: options.Out = None,
    game: flags.GameFlags,
    how: options.BatchFlags,
) -> None:
    """Play a round robin of duels, and rate the bots.

    A bot that is absent or does not load is reported, and the rest play on. Python files run with
    your permissions, with no sandbox.
    """
    from tailchase_server.cli.tournament import default_out, hold_tournament

    out = out or default_out(bots)
    how.check(records=out is not None)
    if not hold_tournament(bots, game.settings(), how, games=games, seed=seed, out=out):
        raise typer.Exit(INTERRUPTED)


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
