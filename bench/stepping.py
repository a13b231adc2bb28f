"""How fast a bot can look ahead with `Board.step` in an 11x11 duel.

The target is 100,000 steps a CPU second, both for steps alone and in a search that reads each
board. The positions are taken from games between `classic` and `greedy`.
"""

import statistics
import sys
from itertools import product
from random import Random
from time import process_time

import tailchase
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.settings import GameSettings

TARGET = 100_000
POSITIONS = 300
TICKS_APART = 5
DEPTH = 2
REPEATS = 7


def positions(rules):
    """The referee's boards, from the opening to the end of each game."""
    boards, seed = [], 0
    while len(boards) < POSITIONS:
        game = Game(GameSettings(rules, 11, 11), 2, seed := seed + 1)
        names = enumerate(("classic", "greedy"))
        bots = [built_in(name).create(game.board, seat, seed) for seat, name in names]
        while game.board.outcome is None:
            if game.board.tick % TICKS_APART == 0:
                boards.append(game.board.copy())
            game.advance([bot.decide(game.board, Limits(1)).move for bot in bots])
    return boards[:POSITIONS]


def referee_steps(boards):
    """The same steps as `steps_alone`, by the rules that play a game."""
    rules, rng, pairs = (
        rule_set(boards[0].settings.rules),
        Random(0),
        list(product(DIRECTIONS, repeat=2)),
    )
    for board, moves in product(boards, pairs):
        board.copy().apply(rules.step(board, moves, rng))
    return len(boards) * len(pairs)


def steps_alone(boards):
    """Every pair of moves, fatal or not, given as words."""
    pairs = list(product(("up", "right", "down", "left"), repeat=2))
    for board in boards:
        for mine, theirs in pairs:
            board.step({0: mine, 1: theirs})
    return len(boards) * len(pairs)


def search(boards):
    """Minimax over safe moves. It asks each board if it is over, and reads both snakes."""
    steps = 0

    def value(board, depth):
        nonlocal steps
        if board.over:
            return 0 if board.winner is None else 1000 if board.winner == 0 else -1000
        me, rival = board.snakes
        if depth == 0:
            (x, y), (rival_x, rival_y) = me.head, rival.head
            return 10 * (me.length - rival.length) - abs(x - rival_x) - abs(y - rival_y)
        best, replies = -1000, board.safe_moves(rival) or [rival.heading]
        for mine in board.safe_moves(me):
            worst = 1000
            for theirs in replies:
                steps += 1
                worst = min(worst, value(board.step({0: mine, 1: theirs}), depth - 1))
            best = max(best, worst)
        return best

    for board in boards:
        value(board, DEPTH)
    return steps


def playouts(boards):
    """Random games of safe moves, which ask the most of each board. They have no target."""
    steps, rng = 0, Random(0)
    for start in boards:
        board = start
        while not board.over:
            steps += 1
            options = [(one.seat, [*board.safe_moves(one)] or ["up"]) for one in board.snakes]
            board = board.step({seat: rng.choice(moves) for seat, moves in options})
    return steps


def rate(work, boards):
    began = process_time()
    return work(boards) / (process_time() - began)


def main():
    slowest = []
    for rules in ("survival", "battlesnake"):
        boards = positions(rules)
        views = [tailchase.Board(board, 0, 0.5) for board in boards]
        length = statistics.mean(snake.length for view in views for snake in view.snakes)
        print(f"{rules}, mean length {length:.1f}: median steps a CPU second, and the range")
        runs = {
            "steps alone": steps_alone,
            "in a search": search,
            "in playouts": playouts,
            "the referee": referee_steps,
        }
        rates = {name: [] for name in runs}
        for _, (name, work) in product(range(REPEATS), runs.items()):
            rates[name].append(rate(work, boards if work is referee_steps else views))
        for name, all_rates in rates.items():
            median = statistics.median(all_rates)
            print(f"  {name}  {median:9,.0f}  ({min(all_rates):,.0f} to {max(all_rates):,.0f})")
        slowest += [statistics.median(rates[name]) for name in ("steps alone", "in a search")]
    if min(slowest) < TARGET:
        sys.exit(f"Below the target of {TARGET:,}.")


if __name__ == "__main__":
    main()
