"""`classic` alone from length 1: `python -m bench.classic`.

It must reach a mean length of 59.5 on 8x8, and take at most 0.1 ms a move on 38x18. The time is
this process's CPU over whole games, so it includes the rules' share of each tick.
"""

from collections import Counter
from time import process_time
from typing import Annotated

import typer

from tailchase_server.arena.game import play_game
from tailchase_server.arena.statistics import mean
from tailchase_server.bots.catalog import built_in
from tailchase_shared.game.settings import GameSettings

LENGTH_TARGET = 59.5
MILLISECONDS_TARGET = 0.1
# A confidence interval needs two games.
GameCount = Annotated[int, typer.Option(min=2)]


def measure(width, height, seeds):
    """The mean length, and the CPU milliseconds a move."""
    settings = GameSettings(width=width, height=height, start_length=1)
    started = process_time()
    games = [play_game(settings, [built_in("classic")], seed) for seed in seeds]
    milliseconds = 1000 * (process_time() - started) / sum(game.ticks for game in games)
    length = mean([game.seats[0].length for game in games])
    endings = Counter(game.ending.name.lower() for game in games)
    print(
        f"{settings.size}, {len(games)} games: mean length {length.value:.1f} "
        f"({length.low:.1f} to {length.high:.1f}), {milliseconds:.3f} ms a move, {dict(endings)}"
    )
    return length.value, milliseconds


def main(small_games: GameCount = 1000, large_games: GameCount = 20, seed: int = 10_000):
    length, _ = measure(8, 8, range(seed, seed + small_games))
    _, milliseconds = measure(38, 18, range(seed, seed + large_games))
    if length < LENGTH_TARGET or milliseconds > MILLISECONDS_TARGET:
        raise SystemExit(f"Missed: length {LENGTH_TARGET} on 8x8, {MILLISECONDS_TARGET} ms a move.")


if __name__ == "__main__":
    typer.run(main)
