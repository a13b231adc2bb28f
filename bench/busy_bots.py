"""Whether bots keep their strength on a busy server: `python -m bench.busy_bots`.

Scripts that chase food duel `hard`, and then `brutal`, at speed 8 on a real server with its default
options. On the idle server there are 5 duels. On the busy one there are 30, beside a duel at speed
60 and a process that spins on a core. The bot's two scores must be within 5 points.
"""

import subprocess
import sys
from contextlib import ExitStack, closing

import typer

from bench.crowd import Client, Crowd
from bench.served import quantile, serving
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions

IDLE_DUELS, BUSY_DUELS = 5, 30
TARGET_POINTS = 5
_SPIN = "import sys, time\nend = time.time() + float(sys.argv[1])\nwhile time.time() < end: pass"


class Duellist(Client):
    """Keeps the bot's score in each round, and counts the matches that were called starved."""

    def __init__(self, port, options):
        super().__init__(port, "script", m.Create(options))
        self.scores, self.starved = [], 0

    def _follow(self, message):
        super()._follow(message)
        if isinstance(message, m.Ticks) and (outcome := self.board.outcome):
            self.scores.append(0.5 if outcome.winner is None else outcome.winner != self._seat)
        self.starved += isinstance(message, m.Notice)


def measure(bot, seconds, *, busy):
    """Print one row of the table, and return the bot's score."""
    with serving(limits=()) as server, closing(Crowd(pinging=False)) as crowd, ExitStack() as stack:

        def duel(speed):
            script = crowd.add(Duellist(server.port, RoomOptions(bots=(bot,), speed=speed)))
            crowd.run_until(lambda: script.board)
            return script

        first = duel(8)
        crowd.run_until(lambda: first.ticks)
        if busy:
            spinner = subprocess.Popen([sys.executable, "-c", _SPIN, str(seconds + 60)])
            stack.callback(spinner.wait)
            stack.callback(spinner.kill)
            fast = duel(60)
            crowd.run_until(lambda: fast.ticks > 60)
        scripts = [first, *(duel(8) for _ in range((BUSY_DUELS if busy else IDLE_DUELS) - 1))]
        crowd.run_for(seconds)
        budget = quantile(server.histogram("bot_budget_seconds"), 0.5)
        late = sum(one.value for one in server.samples("bot_faults_total"))
        slowness = max(one.value for one in server.samples("worker_slowness"))
    scores = [score for script in scripts for score in script.scores]
    moves = sum(script.ticks for script in scripts) + (fast.ticks if busy else 0)
    score = sum(scores) / len(scores)
    print(
        f"| `{bot}` | {'busy' if busy else 'idle'} | {len(scores)} | {score:.1%} "
        f"| ≤ {1000 * budget:g} ms | {slowness:.1f} | {late:.0f} of {moves:,} "
        f"| {sum(script.starved for script in scripts)} |",
        flush=True,
    )
    return score


def main(seconds: float = 60):
    columns = "Bot|Server|Rounds|Bot's score|Median budget|Slowness|Late moves|Starved matches"
    print(f"| {columns.replace('|', ' | ')} |\n|{'---|' * len(columns.split('|'))}")
    gaps = [
        abs(measure(bot, seconds, busy=False) - measure(bot, seconds, busy=True))
        for bot in ("hard", "brutal")
    ]
    if 100 * max(gaps) > TARGET_POINTS:
        raise SystemExit(f"Missed: a score moved by more than {TARGET_POINTS} points.")


if __name__ == "__main__":
    typer.run(main)
