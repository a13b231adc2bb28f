"""How a player who reacts two ticks late fares against a bot: `python -m bench.easy [BOT]`.

Against `easy`, the player must score at least 60% under both rule sets.
"""

import os
from pathlib import Path

import typer

from bench.late_player import LATE_PLAYER
from tailchase_server.arena.batch import Batch, play_batch
from tailchase_server.arena.report import show_results
from tailchase_server.arena.schedule import series
from tailchase_server.bots.specs import resolve
from tailchase_shared.game.settings import GameSettings

TARGET = 0.6


def main(bot: str = typer.Argument("easy"), games: int = 400, seed: int = 10_000, jobs: int = 1):
    # The processes that play the games load the player from this package.
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
    scores = []
    for rules in ("survival", "race"):
        batch = Batch(GameSettings(rules), [LATE_PLAYER, resolve(bot)], series(2, games, seed))
        summary = batch.summary(play_batch(batch, jobs))
        if summary.interrupted:
            raise typer.Abort
        show_results(summary)
        print()
        scores.append(summary.standings()[0].score.value)
    if bot == "easy" and min(scores) < TARGET:
        raise SystemExit(f"Missed: the player must score {TARGET:.0%} under both rule sets.")


if __name__ == "__main__":
    typer.run(main)
