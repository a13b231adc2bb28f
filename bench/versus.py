"""This checkout's hunter against the first release's: `python -m bench.versus [ROW]...`.

Each side has a node budget, which is steered so that its mean CPU time a move is the one asked
for. Other work on the machine therefore favours neither.
"""

import math
import os
import pickle
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Annotated, NamedTuple

import msgspec
import typer

from tailchase_server.arena.statistics import share
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings

FIRST_RELEASE = "6272953"
# How strongly one move's CPU time corrects the budget. The first moves correct it more.
LEAST_GAIN, FIRST_MOVES = 0.0005, 20
NODES_A_MS = 1000
# In a race it needs few nodes, and no budget would make it take longer.
MOST_NODES_A_MS = 20 * NODES_A_MS


class Row(NamedTuple):
    settings: GameSettings
    snakes: int = 2
    # Without one it must be no weaker: par must not lie above the 95% interval.
    target: float | None = None


ROWS = {
    "duel": Row(GameSettings("battlesnake", 11, 11), target=0.7),
    "four": Row(GameSettings("battlesnake", 11, 11), 4, target=0.4),
    "survival": Row(GameSettings(), target=0.6),
    "survival-small": Row(GameSettings("survival", 11, 11)),
    "survival-four": Row(GameSettings(), 4),
    "royale": Row(GameSettings("battlesnake-royale", 11, 11)),
    "wrapped": Row(GameSettings("battlesnake-wrapped", 11, 11)),
    "constrictor": Row(GameSettings("battlesnake-constrictor", 11, 11)),
    "race": Row(GameSettings("race")),
}


RowName = StrEnum("RowName", list(ROWS))


class Side:
    """Asks one source tree's bot for moves. With no `ms`, the bot has its own budget."""

    def __init__(self, ask, ms):
        self._ask, self._ms = ask, ms
        self._nodes = NODES_A_MS * ms
        self._moves, self._seconds = 0, 0.0

    @property
    def mean_ms(self):
        return 1000 * self._seconds / self._moves

    def moves(self, game, seats):
        seeds = {seat: game.bot_seed(seat) for seat in seats}
        moves, seconds = self._ask(game.board, seeds, math.ceil(self._nodes) or None)
        self._moves, self._seconds = self._moves + len(seats), self._seconds + seconds
        if self._ms:
            gain = max(1 / (self._moves + FIRST_MOVES), LEAST_GAIN)
            self._nodes *= math.exp(gain * (len(seats) - 1000 * seconds / self._ms))
            self._nodes = min(self._nodes, MOST_NODES_A_MS * self._ms)
        return moves


def current(name):
    bots = {}

    def ask(board, seeds, nodes):
        if board.tick == 0:
            bots.update({seat: built_in(name).create(board, seat, s) for seat, s in seeds.items()})
        started = process_time()
        moves = {seat: bots[seat].decide(board, Limits(nodes)).move for seat in seeds}
        return moves, process_time() - started

    return ask


@contextmanager
def released(name):
    here = Path(__file__).parent
    with TemporaryDirectory() as tree:
        archive = subprocess.check_output(["git", "-C", here.parent, "archive", FIRST_RELEASE])
        subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
        paths = os.pathsep.join(str(Path(tree, folder)) for folder in ("shared", "server"))
        with subprocess.Popen(
            [sys.executable, "-P", here / "released_bot.py"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": paths},
        ) as child:

            def ask(board, seeds, nodes):
                snapshot = msgspec.msgpack.encode(board.snapshot())
                pickle.dump((name, snapshot, seeds, nodes), child.stdin)
                child.stdin.flush()
                return pickle.load(child.stdout)

            yield ask


def play(row, seed, seat, ours, theirs):
    """How the game went for our seat, and its ticks. It stops once that seat is out."""
    game = Game(row.settings, row.snakes, seed)
    board = game.board
    while board.outcome is None and board.snakes[seat].alive:
        rivals = [other for other in board.living() if other != seat]
        moves = ours.moves(game, [seat]) | theirs.moves(game, rivals)
        game.advance([Direction(moves[s]) if s in moves else None for s in range(row.snakes)])
    if board.outcome is not None and board.outcome.winner in (seat, None):
        return "won" if board.outcome.winner == seat else "drawn", board.tick
    return "lost", board.tick


def measure(name, games, seed, ours, theirs):
    """Whether the row meets its target. Against several, only wins count."""
    row, results, ticks = ROWS[name], Counter(), 0
    for number in range(games):
        result, length = play(row, seed + number, number % row.snakes, ours, theirs)
        results[result] += 1
        ticks += length
    score = share(results["won"] + (results["drawn"] / 2 if row.snakes == 2 else 0), games)
    print(
        f"{name}: {results['won']}-{results['drawn']}-{results['lost']},",
        "{:.1%} ({:.1%} to {:.1%}),".format(*score),
        f"{ours.mean_ms:.2f} against {theirs.mean_ms:.2f} ms a move, {ticks // games} ticks a game",
        flush=True,
    )
    return score.high >= 1 / row.snakes if row.target is None else score.value >= row.target


def main(
    rows: Annotated[list[RowName] | None, typer.Argument(help="All by default.")] = None,
    games: int = 200,
    ms: Annotated[float, typer.Option(help="0 gives each bot its own budget.")] = 10,
    seed: int = 1_000_000,
    bot: str = "hunter",
):
    with released(bot) as ask:
        missed = [
            name
            for name in rows or ROWS
            if not measure(name, games, seed, Side(current(bot), ms), Side(ask, ms))
        ]
    if missed:
        raise SystemExit(f"Missed the target in: {', '.join(missed)}.")


if __name__ == "__main__":
    typer.run(main)
