"""The hunter's speed, its signature and how it keeps time: `python -m bench.hunter`.

The signature sums up every search of some seeded games. It is the same on any machine, so a
change that is meant only to be faster must leave it alone.
"""

import zlib
from statistics import fmean, median
from time import process_time

from tailchase_server.bots.base import Limits
from tailchase_server.bots.classic import Classic
from tailchase_server.bots.hunter.bot import Hunter
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings

TARGET_NODES_A_SECOND = 1_000_000
POSITIONS = 60
TICKS_APART = 5
# The settings, the number of snakes, and a budget that takes about 20 ms.
BOARDS = [
    (GameSettings("battlesnake", 11, 11), 2, 40_000),
    (GameSettings("survival", 11, 11), 2, 40_000),
    (GameSettings("survival", 38, 18), 2, 10_000),
    (GameSettings("survival", 38, 18), 8, 10_000),
    (GameSettings("survival", 100, 100), 2, 200),
]
CLOCKS_MS = (2, 20)


def positions(settings, snakes):
    """Boards from games between classic bots, each with a hunter in seat 0."""
    found = 0
    for seed in range(POSITIONS):
        game = Game(settings, snakes, seed)
        board = game.board
        hunter, bots = Hunter(board, 0, 0), [Classic(board, seat, 0) for seat in range(snakes)]
        while board.outcome is None and board.snakes[0].alive:
            if board.tick % TICKS_APART == 0:
                yield board, hunter
                if (found := found + 1) == POSITIONS:
                    return
            moves = {seat: bots[seat].decide(board, Limits()).move for seat in board.living()}
            game.advance([moves.get(seat) for seat in range(snakes)])


def speed(settings, snakes, budget):
    """Nodes a second of CPU time, the mean depth, and what was searched."""
    seconds, searches = 0.0, []
    for board, hunter in positions(settings, snakes):
        started = process_time()
        move = hunter.decide(board, Limits(budget)).move
        seconds += process_time() - started
        searches.append((hunter.nodes, hunter.result.depth, hunter.result.score, int(move)))
    nodes, depths, _, _ = zip(*searches, strict=True)
    return sum(nodes) / seconds, fmean(depths), searches


def times(settings, snakes, limits):
    """Milliseconds of CPU time for each move. No bot can help being kept off the CPU."""
    taken = []
    for board, hunter in positions(settings, snakes):
        started = process_time()
        hunter.decide(board, limits)
        taken.append((process_time() - started) * 1000)
    return taken


def main():
    signature, rates = 0, []
    for settings, snakes, budget in BOARDS:
        rate, depth, searches = speed(settings, snakes, budget)
        rates.append(rate)
        signature = zlib.crc32(repr(searches).encode(), signature)
        own = median(times(settings, snakes, Limits()))
        print(f"{settings.rules} {settings.size}, {snakes} snakes: {rate:,.0f} nodes a second")
        print(f"  depth {depth:.1f} within {budget:,} nodes; own budget {own:.1f} ms a move")
        for ms in CLOCKS_MS:
            taken = times(settings, snakes, Limits(seconds=ms / 1000))
            print(f"  given {ms} ms: median {median(taken):.1f}, longest {max(taken):.1f}")
    print(f"Signature: {signature:08x}")
    if min(rates[:2]) < TARGET_NODES_A_SECOND:
        raise SystemExit(f"Missed: {TARGET_NODES_A_SECOND:,} nodes a second on 11x11.")


if __name__ == "__main__":
    main()
