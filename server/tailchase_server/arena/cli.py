"""The `tailchase-arena` command."""

from collections import Counter
from statistics import mean
from time import process_time
from typing import Annotated

import typer

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_server.play.match import Match
from tailchase_shared import flags

app = flags.new_command("Play bots against each other without a screen.", no_args_is_help=True)


@app.callback()
def options(version: flags.Version = False) -> None:
    pass


@app.command()
def run(
    bots: list[str],
    games: Annotated[int, typer.Option(min=1)] = 10,
    seed: flags.Seed = 0,
    rules: flags.Rules = flags.DEFAULTS.rules,
    size: flags.Size = None,
    start_length: flags.StartLength = flags.DEFAULTS.start_length,
    food: flags.Food = flags.DEFAULTS.food,
    max_ticks: flags.MaxTicks = flags.DEFAULTS.max_ticks,
    think_nodes: int | None = None,
    think_ms: float | None = None,
) -> None:
    """Play one bot alone, or several against each other."""
    settings = flags.match_settings(rules, size, start_length, food, max_ticks)
    kinds = [built_in(name) for name in bots]
    limits = Limits(think_nodes, think_ms and think_ms / 1000)
    outcomes: Counter[str] = Counter()
    lengths, ticks, started = [], 0, process_time()
    for game in range(games):
        match = Match(settings, len(kinds), (seed or 0) + game)
        board = match.board
        players = [k.create(board, seat, match.bot_seed(seat)) for seat, k in enumerate(kinds)]
        while board.outcome is None:
            match.advance(
                [
                    bot.decide(board, limits).move if snake.alive else None
                    for bot, snake in zip(players, board.snakes, strict=True)
                ]
            )
        outcomes[f"{board.outcome.ending.name.lower()}, winner {board.outcome.winner}"] += 1
        lengths.append(board.snakes[0].length)
        ticks += board.tick
    print(dict(outcomes))
    print(f"mean length {mean(lengths):.1f}, mean ticks {ticks / games:.0f}")
    print(f"{(process_time() - started) / ticks * 1000:.3f} ms a tick")


def main() -> None:
    flags.run_command(app)
