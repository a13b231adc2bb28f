"""Whether puzzles get harder by grade, and how long judging takes: `python -m bench.puzzles`.

Target: each solver does worse on the last grade than on the first.
"""

import time
from collections import defaultdict
from statistics import fmean, median

from tailchase_client.storage.puzzle_library import shipped_puzzles
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_server.bots.safety import survivable_moves
from tailchase_server.coach.puzzles.best_play import resume
from tailchase_shared.game.puzzle import PLAYER, Grade

BOTS = "normal", "hard"


def chance_by_guessing(play, node):
    """Of solving it with random moves into open cells."""
    if play.is_finished(node):
        return 1.0
    moves = [move for move, _ in survivable_moves(node.board, PLAYER)] or node.moves[PLAYER]
    return fmean(
        play.works(node, move) and chance_by_guessing(play, play.reply(node, move))
        for move in moves
    )


def solves(name, play, node):
    bot = built_in(name).create(node.board, PLAYER, seed=0)
    while not play.is_finished(node):
        move = bot.decide(node.board, Limits()).move
        if not play.works(node, move):
            return False
        node = play.reply(node, move)
    return True


def main():
    results, seconds = defaultdict(list), []
    for entry in shipped_puzzles():
        started = time.process_time()
        play, root = resume(entry.puzzle)
        play.verdicts(root)
        seconds.append(time.process_time() - started)
        results["guessing", entry.puzzle.grade].append(chance_by_guessing(play, root))
        for name in BOTS:
            results[name, entry.puzzle.grade].append(solves(name, play, root))
    met = True
    for name in ("guessing", *BOTS):
        rates = {grade: fmean(results[name, grade]) for grade in Grade}
        print(f"{name:9}", "  ".join(f"{grade} {rate:.0%}" for grade, rate in rates.items()))
        met &= rates[Grade.EXPERT] < rates[Grade.EASY]
    print(f"Judging the first position: median {median(seconds):.3f} s, most {max(seconds):.2f} s")
    raise SystemExit(not met)


if __name__ == "__main__":
    main()
